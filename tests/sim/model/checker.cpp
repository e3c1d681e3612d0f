#include "tests/sim/model/checker.hpp"

#include "tests/sim/model/cluster.hpp"

namespace tenure::sim {

Tally& Tally::operator+=(const Tally& other) {
  writes += other.writes;
  reads += other.reads;
  owners += other.owners;
  messages += other.messages;
  snapshots += other.snapshots;
  wipes += other.wipes;
  rollbacks += other.rollbacks;
  amendments += other.amendments;
  erasures += other.erasures;
  recoveries += other.recoveries;
  rotted_rows += other.rotted_rows;
  rotted_entries += other.rotted_entries;
  refills += other.refills;
  strandings += other.strandings;
  return *this;
}

Index Checker::newest_acknowledged(ShardId shard) const {
  const auto& acknowledged = shards_[shard.value].acknowledged;
  return acknowledged.empty() ? 0 : acknowledged.rbegin()->first;
}

void Checker::inspect(const Node& node, const Replica& replica) {
  const ShardId shard = replica.lease().shard;
  ShardHistory& history = shards_[shard.value];
  const ShardImage& image = node.disk.shown(shard);

  Index& inspected = history.inspected[node.env().boot];
  inspected = std::min(inspected, image.applied());
  for (; inspected < image.applied(); ++inspected) {
    const std::string& row = image.rows[inspected];
    if (inspected == history.applied.size()) history.applied.push_back(row);
    require(history.applied[inspected] == row || row == lost_row, "all copies apply the same log");
  }

  const std::optional<Epoch> epoch = replica.serving();
  if (!epoch) return;
  const auto [owner, is_new] = history.owners.try_emplace(*epoch, node.env().boot);
  require(owner->second == node.env().boot, "an epoch has one owner");
  if (!is_new) return;
  ++tally.owners;
  if (*epoch < history.owners.rbegin()->first) return;
  for (const auto& [index, payload] : history.acknowledged) {
    require(index <= image.applied() && image.holds(index, payload),
            "a new owner's actors load every acknowledged write");
  }
}

void Checker::check_stored(const Lease& lease, Index index, const std::string& payload) const {
  for (const Member& member : lease.record.in_sync) {
    const Node& node = cluster_->node(member.node);
    if (node.disk.id() != member.store || node.rolled_back) continue;
    require(node.disk.synced(lease.shard).holds(index, payload),
            "an acknowledged write is synced on every in-sync copy");
  }
}

void Checker::record_changed(const Lease& lease) const {
  const auto& acknowledged = shards_[lease.shard.value].acknowledged;
  if (acknowledged.empty()) return;
  check_stored(lease, acknowledged.rbegin()->first, acknowledged.rbegin()->second);
}

void Checker::erasing(const Node& node, ShardId shard, bool for_snapshot) {
  const Record& record = cluster_->coordinator.leases()[shard.value].record;
  const ShardImage& image = node.disk.synced(shard);
  if (!for_snapshot) ++tally.erasures;
  if (for_snapshot && image.is_damaged()) ++tally.refills;
  const bool is_empty = image.applied() == 0 && image.entries.empty();
  require(!record.lists(node.env().self) || node.rolled_back || is_empty,
          "no in-sync copy is erased");
  // Rows that an earlier Erase has given up are not the snapshot's to keep.
  if (!for_snapshot || node.is_erasing(shard)) return;
  for (Index index = 1; index <= image.applied(); ++index) {
    const auto has_row = [&](const Node& other) {
      return &other != &node &&
             (other.disk.synced(shard).applied() < index ||
              other.disk.synced(shard).rows[index - 1] != lost_row) &&
             other.disk.synced(shard).holds(index, image.rows[index - 1]);
    };
    require(image.rows[index - 1] == lost_row || std::ranges::any_of(cluster_->nodes, has_row),
            "a snapshot never erases the last readable copy of a row");
  }
}

void Checker::acknowledged(ShardId shard, Index index, const std::string& payload) {
  ++tally.writes;
  require(cluster_->coordinator.leases()[shard.value].record.in_sync.size() >=
              cluster_->shape.settings.min_copies,
          "an acknowledged write has at least min_copies");
  require(shards_[shard.value].acknowledged.emplace(index, payload).second,
          "no two acknowledged writes share an index");
  check_stored(cluster_->coordinator.leases()[shard.value], index, payload);
}

void Checker::read_answered(Index seen, Index must_see) {
  ++tally.reads;
  require(seen >= must_see, "a read sees every write that was acknowledged before it began");
}

void Checker::check_copies_agree() const {
  for (const Lease& lease : cluster_->coordinator.leases()) {
    const ShardHistory& history = shards_[lease.shard.value];
    for (const auto& [index, payload] : history.acknowledged) {
      require(index <= history.applied.size() && history.applied[index - 1] == payload,
              "no acknowledged write is lost");
    }
    for (const Member& member : lease.record.in_sync) {
      const ShardImage& image = cluster_->node(member.node).disk.shown(lease.shard);
      require(image.rows == history.applied, "the copies of a quiet shard are equal");
      std::size_t bytes = 0;
      for (const Entry& entry : image.entries) bytes += entry.weight();
      expect(bytes <= 2 * cluster_->shape.settings.log_bytes, "a quiet shard's log is trimmed");
    }
    for (const Node& node : cluster_->nodes) {
      const ShardImage& image = node.disk.shown(lease.shard);
      expect(lease.record.mentions(node.name()) || (image.rows.empty() && image.entries.empty()),
             "a node that has lost a copy erases it");
    }
  }
}

}  // namespace tenure::sim
