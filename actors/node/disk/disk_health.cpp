#include "actors/node/disk/disk_health.hpp"

#include <spdlog/spdlog.h>

#include "actors/protocol/clocks.hpp"
#include "support/metrics/metrics.hpp"

namespace tenure::actors {
namespace {

constexpr std::size_t most_corrupt_named = 20;

metrics::Gauge& disk_slow_gauge =
    metrics::gauge("tenure_disk_slow", "1 while this node keeps out of commits for its slow disk.");

}  // namespace

DiskHealth::DiskHealth(storage::ShardSet& shards, const KindTable& kinds)
    : shards_(&shards), kinds_(&kinds) {
  status_.refilling = !shards.database().replaced_stores().empty();
}

void DiskHealth::look(const PeerStatuses& peers) {
  judge_speed(peers);
  for (const storage::Findings::Event& event : shards_->take_events()) tell(event);
  const auto damaged = shards_->database().findings().all();
  status_.damaged_shards = damaged.size();
  status_.corrupt.clear();
  for (const auto& [shard, actors] : damaged) {
    for (const storage::ActorKey& actor : actors) {
      if (status_.corrupt.size() == most_corrupt_named) break;
      status_.corrupt.push_back(kinds_->describe(actor));
    }
  }
  if (status_.refilling && is_cluster_whole(peers)) {
    status_.refilling = false;
    shards_->disk().delete_replaced_stores();
  }
}

void DiskHealth::judge_speed(const PeerStatuses& peers) {
  std::vector<std::uint64_t> others;
  for (const auto& [name, peer] : peers) {
    if (!peer.stalled) others.push_back(peer.disk.sync_ms);
  }
  judge_.judge(shards_->env().now, others, shards_->env().settings);
  status_.sync_ms = judge_.sync_ms();
  if (std::exchange(status_.slow, judge_.is_slow()) == judge_.is_slow()) return;
  shards_->change_env().slow = status_.slow;
  disk_slow_gauge.set(status_.slow);
  if (!status_.slow) return spdlog::info("this node's disk keeps up again");
  spdlog::warn(
      "this node's disk takes {} ms to sync, far longer than the others; it gives up its "
      "shards, and commits no longer wait for it",
      status_.sync_ms);
}

void DiskHealth::tell(const storage::Findings::Event& event) {
  if (!event.is_damage) {
    ++status_.repairs;
    return event.shard ? spdlog::info("mended: shard {} {}", event.shard->value, event.what)
                       : spdlog::info("mended: {}", event.what);
  }
  status_.last_damage =
      event.shard ? fmt::format("{} in shard {} is damaged: {}", kinds_->describe(event.actor),
                                event.shard->value, event.what)
                  : event.what;
  status_.last_damage_at = wall_now();
  spdlog::error("{}", status_.last_damage);
}

// Then the set-aside store has nothing that the cluster lacks.
bool DiskHealth::is_cluster_whole(const PeerStatuses& peers) const {
  const replication::Environment& env = shards_->env();
  const auto is_damaged = [](const auto& peer) { return peer.second.disk.damaged_shards > 0; };
  if (status_.damaged_shards > 0 || std::ranges::any_of(peers, is_damaged)) return false;
  for (ShardId shard; shard.value < shards_->size(); shard = shard.next()) {
    const replication::Record& record = shards_->replica(shard).lease().record;
    const auto has_copy = [&](const NodeName& node) {
      return record.lists({node, node == env.self.node ? env.self.store : env.peer(node).store});
    };
    if (record.wanted.empty() || !std::ranges::all_of(record.wanted, has_copy)) return false;
  }
  return true;
}

}  // namespace tenure::actors
