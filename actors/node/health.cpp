#include "actors/node/health.hpp"

#include "actors/protocol/shares.hpp"

namespace tenure::actors {

using replication::Environment;
using replication::Member;
using replication::Record;
using replication::Replica;

NodeStatus status_of(const storage::ShardSet& shards, DiskStatus disk) {
  const Environment& env = shards.env();
  NodeStatus status{env.draining, shards.disk_stall() >= 2 * env.settings.slow_copy_after};
  const auto is_present = [&](const Member& member) {
    const replication::Peer& peer = env.peer(member.node);
    return member == env.self || (peer.linked && peer.store == member.store);
  };
  for (ShardId shard; shard.value < shards.size(); shard = shard.next()) {
    const Replica& replica = shards.replica(shard);
    const bool commits = std::ranges::all_of(replica.lease().record.in_sync, is_present);
    status.serving.push_back(commits ? replica.serving().value_or(Epoch{}) : Epoch{});
  }
  status.disk = std::move(disk);
  status.full = lack_of_room();
  return status;
}

ClusterView view_of(const storage::ShardSet& shards, const NodeStatus& own,
                    const PeerStatuses& peers) {
  const Environment& env = shards.env();
  ClusterView view{{env.self.node}};
  view.membership = env.membership;
  view.disks.emplace(env.self.node, own.disk);
  if (!own.full.empty()) view.full.emplace(env.self.node, own.full);
  for (const auto& [name, status] : peers) {
    view.disks.emplace(name, status.disk);
    if (!status.full.empty()) view.full.emplace(name, status.full);
  }
  for (const auto& [name, peer] : env.peers) {
    if (peer.linked) view.up.push_back(name);
  }
  for (ShardId shard; shard.value < shards.size(); shard = shard.next()) {
    const Record& record = shards.replica(shard).lease().record;
    const replication::Peer& link = env.peer(record.owner);
    const auto remote = peers.find(record.owner);
    const NodeStatus* owner = record.owner == env.self.node ? &own
                              : remote != peers.end()       ? &remote->second
                                                            : nullptr;
    const bool serving = owner != nullptr && shard.value < owner->serving.size() &&
                         owner->serving[shard.value] == record.epoch;
    view.shards.push_back({record, link.linked ? link.link_number : 0, serving});
    std::erase_if(view.shards.back().record.in_sync, [&](const Member& member) {
      return (member.node == env.self.node || env.peer(member.node).linked) && env.lost(member);
    });
  }
  return view;
}

bool has_applied_all(const storage::ShardSet& shards) {
  for (ShardId shard; shard.value < shards.size(); shard = shard.next()) {
    const replication::ShardLog& log = shards.replica(shard).log();
    if (log.readable() < log.commit()) return false;
  }
  return true;
}

bool can_hand_over(const storage::ShardSet& shards) {
  const Environment& env = shards.env();
  for (ShardId shard; shard.value < shards.size(); shard = shard.next()) {
    const Replica& replica = shards.replica(shard);
    const auto is_heir = [&](const Member& member) { return env.fit_to_own(member.node); };
    const Record& record = replica.lease().record;
    if (replica.owns() && std::ranges::any_of(record.in_sync, is_heir)) return true;
    const bool is_spare = record.lists(env.self) && record.in_sync.size() > env.settings.min_copies;
    if (is_spare && env.fit_to_own(record.owner)) return true;
  }
  return false;
}

}  // namespace tenure::actors
