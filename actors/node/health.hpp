// What each node says of itself in its heartbeats, and the view of the cluster that follows.
#pragma once

#include <set>

#include "actors/protocol/cluster_view.hpp"
#include "storage/shard_set.hpp"

namespace tenure::actors {

struct NodeStatus {
  bool draining = false;
  // Its disk has hung, so others should take its shards.
  bool stalled = false;
  // For each shard, the epoch at which this node can commit to it, or 0.
  std::vector<Epoch> serving;
  DiskStatus disk;
  // As `lack_of_room` gives it.
  std::string full;
  std::vector<CertificateEnd> certificates;
  // It reaches no etcd that has a majority, or the member that it runs is no part of that.
  bool lacks_etcd = false;
  // The running nodes from which it has no heartbeat, and so no word of the shards they serve.
  std::vector<NodeName> out_of_reach;

  bool operator==(const NodeStatus&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.draining, self.stalled, self.serving, self.disk, self.full,
                    self.certificates, self.lacks_etcd, self.out_of_reach);
  }
};

// Of linked peers.
using PeerStatuses = std::map<NodeName, NodeStatus>;

// `alive` has the nodes with a liveness key, once the coordinator has said.
NodeStatus status_of(const storage::ShardSet& shards, DiskStatus disk, const PeerStatuses& peers,
                     const std::optional<std::set<NodeName>>& alive);
ClusterView view_of(const storage::ShardSet& shards, const NodeStatus& own,
                    const PeerStatuses& peers);
// Whether this node owns a shard that a copy within reach could take from it, or has a
// copy that the shard's owner is about to stop waiting for.
bool can_hand_over(const storage::ShardSet& shards);
// Whether the state has all that this node knows to be committed.
bool has_applied_all(const storage::ShardSet& shards);

}  // namespace tenure::actors
