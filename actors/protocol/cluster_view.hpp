// What a node believes about its cluster. It may be a moment out of date.
#pragma once

#include <memory>
#include <optional>

#include "actors/protocol/certificate_end.hpp"
#include "actors/protocol/disk_status.hpp"
#include "storage/replication/membership.hpp"

namespace tenure::actors {

struct ShardView {
  // Without the in-sync copies that are known to have lost their disks.
  replication::Record record;
  // Of the link to the owner: 0 if there is none, or if the owner is this node. When it or the
  // epoch changes, requests in flight may have been lost.
  std::uint64_t link_number = 0;
  // The owner is within reach, and has the copies that it needs to commit.
  bool serving = false;
  // Since when, on the steady clock, it has not been serving only because it is being handed over.
  // The gateway fills it in.
  std::optional<Millis> handover_since;
};

struct NodeFigures {
  std::size_t active_actors = 0;
  // Since the node started.
  std::size_t snapshots_received = 0;
};

struct ClusterView {
  // This node, and those that it has a link to.
  std::vector<NodeName> up;
  std::vector<ShardView> shards;
  NodeFigures figures;
  // Of the nodes in `up` that have said.
  std::map<NodeName, DiskStatus> disks;
  // Null on a single node.
  std::shared_ptr<const replication::Membership> membership;
  // The nodes that are refusing users for lack of room, each with the setting that it has reached.
  std::map<NodeName, std::string> full;
  // Of the nodes in `up` that have said.
  std::map<NodeName, std::vector<CertificateEnd>> certificates;
  // Those in `up` that have been told to stop, and those that lack etcd or their own member of it.
  std::vector<NodeName> stopping;
  std::vector<NodeName> without_etcd;
  // For each node in `up` that lacks a link: the members that are running, as far as etcd knows,
  // and that it cannot reach.
  std::map<NodeName, std::vector<NodeName>> out_of_reach;

  bool is_up(const NodeName& node) const { return std::ranges::find(up, node) != up.end(); }
};

}  // namespace tenure::actors
