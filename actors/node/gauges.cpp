#include "actors/node/gauges.hpp"

#include <algorithm>

#include "support/metrics/metrics.hpp"

namespace tenure::actors {
namespace {

metrics::Gauge& shards_gauge = metrics::gauge("tenure_shards", "The cluster's shards.");
metrics::Gauge& leases_gauge = metrics::gauge("tenure_leases", "Shards that this node owns.");
metrics::Gauge& copies_gauge =
    metrics::gauge("tenure_copies", "Shards of which this node is an in-sync copy.");
metrics::Gauge& least_in_sync_gauge =
    metrics::gauge("tenure_in_sync_least", "The fewest in-sync copies of any shard.");
metrics::Gauge& short_shards_gauge =
    metrics::gauge("tenure_shards_short_of_copies", "Shards that lack an in-sync copy.");
metrics::Gauge& silent_shards_gauge =
    metrics::gauge("tenure_shards_not_serving", "Shards with no serving owner within reach.");
metrics::Gauge& nodes_up_gauge =
    metrics::gauge("tenure_nodes_up", "This node and those that it has a link to.");
metrics::Gauge& lag_entries_gauge = metrics::gauge(
    "tenure_replication_lag_entries", "Entries that some in-sync copy has not yet synced.");
metrics::Gauge& pending_bytes_gauge =
    metrics::gauge("tenure_pending_bytes", "Requests, commits and outputs that wait for the gate.");

}  // namespace

void report_view(const ClusterView& view, const replication::Environment& env) {
  std::size_t leases = 0;
  std::size_t copies = 0;
  std::size_t lacking = 0;
  std::size_t least = SIZE_MAX;
  for (const ShardView& shard : view.shards) {
    const auto& in_sync = shard.record.in_sync;
    leases += shard.record.owner == env.self.node ? 1 : 0;
    copies += std::ranges::count(in_sync, env.self);
    lacking += in_sync.size() < env.settings.copies ? 1 : 0;
    least = std::min(least, in_sync.size());
  }
  shards_gauge.set(view.shards.size());
  leases_gauge.set(leases);
  copies_gauge.set(copies);
  least_in_sync_gauge.set(least);
  short_shards_gauge.set(lacking);
  silent_shards_gauge.set(std::ranges::count(view.shards, false, &ShardView::serving));
  nodes_up_gauge.set(view.up.size());
}

void report_backlog(const storage::ShardSet& shards, std::size_t pending_bytes) {
  std::uint64_t entries = 0;
  for (ShardId shard; shard.value < shards.size(); shard = shard.next()) {
    const replication::Replica& replica = shards.replica(shard);
    if (replica.owns()) entries += replica.log().last().index - replica.log().commit();
  }
  lag_entries_gauge.set(entries);
  pending_bytes_gauge.set(pending_bytes);
}

}  // namespace tenure::actors
