#include "actors/node/health.hpp"

#include "actors/protocol/shares.hpp"
#include "storage/lease/etcd_gauge.hpp"

namespace tenure::actors {

using replication::Environment;
using replication::Member;
using replication::Record;
using replication::Replica;

namespace {

bool is_without_etcd(const Environment& env) {
  const replication::NodeEntry* self =
      env.membership ? env.membership->find(env.self.node) : nullptr;
  if (self == nullptr) return false;
  return lease::etcd_up_gauge().value() == 0 ||
         (!self->etcd.empty() && lease::etcd_member_up_gauge().value() == 0);
}

void add_node_status(ClusterView& view, const NodeName& node, const NodeStatus& status) {
  view.disks.emplace(node, status.disk);
  if (!status.full.empty()) view.full.emplace(node, status.full);
  view.certificates.emplace(node, status.certificates);
  if (status.draining) view.stopping.push_back(node);
  if (status.lacks_etcd) view.without_etcd.push_back(node);
  if (!status.out_of_reach.empty()) view.out_of_reach.emplace(node, status.out_of_reach);
}

}  // namespace

NodeStatus status_of(const storage::ShardSet& shards, DiskStatus disk, const PeerStatuses& peers,
                     const std::optional<std::set<NodeName>>& alive) {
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
  status.lacks_etcd = is_without_etcd(env);
  for (const NodeName& name : env.nodes) {
    const bool is_heard = name == env.self.node || peers.contains(name);
    if (!is_heard && (!alive || alive->contains(name))) status.out_of_reach.push_back(name);
  }
  return status;
}

ClusterView view_of(const storage::ShardSet& shards, const NodeStatus& own,
                    const PeerStatuses& peers) {
  const Environment& env = shards.env();
  ClusterView view{{env.self.node}};
  view.membership = env.membership;
  add_node_status(view, env.self.node, own);
  for (const auto& [name, status] : peers) add_node_status(view, name, status);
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
