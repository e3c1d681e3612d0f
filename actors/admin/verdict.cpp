#include "actors/admin/verdict.hpp"

#include <spdlog/fmt/fmt.h>

namespace tenure::actors {
namespace {

bool has_all_within_reach(const ClusterView& view, const replication::Record& record) {
  return view.is_up(record.owner) &&
         std::ranges::all_of(record.in_sync, [&](const replication::Member& copy) {
           return view.is_up(copy.node);
         });
}

}  // namespace

std::string shards_that_are(std::ptrdiff_t count, std::string_view state) {
  return fmt::format("{} {} {}", count, count == 1 ? "shard is" : "shards are", state);
}

std::string trouble_of_node(const ClusterView& view, const NodeName& node) {
  if (!view.is_up(node)) return "is down";
  if (const auto lacking = view.out_of_reach.find(node); lacking != view.out_of_reach.end()) {
    for (const NodeName& peer : lacking->second) {
      if (view.is_up(peer)) return "cannot reach node " + peer;
    }
  }
  const auto known = view.disks.find(node);
  if (known == view.disks.end()) return "";
  const DiskStatus& disk = known->second;
  if (disk.damaged_shards > 0) {
    return fmt::format("has damage in {} of its shards", disk.damaged_shards);
  }
  if (disk.refilling) return "had a damaged store, and is being refilled";
  if (!disk.slow) return "";
  return fmt::format("has a slow disk ({} ms a sync), and keeps out of commits", disk.sync_ms);
}

// A shard that stops serving while all its nodes are there is being handed over. Once one of them
// has been missed it is a failure, and stays one until the shard serves again.
void note_handovers(ClusterView& view, const ClusterView& before, Millis now) {
  for (std::size_t i = 0; i < std::min(view.shards.size(), before.shards.size()); ++i) {
    ShardView& shard = view.shards[i];
    if (shard.serving || !has_all_within_reach(view, shard.record)) continue;
    shard.handover_since = before.shards[i].serving ? now : before.shards[i].handover_since;
  }
}

bool is_changing_owner(const ShardView& shard, const Circumstances& circumstances) {
  return !circumstances.etcd_down && shard.handover_since &&
         *shard.handover_since >= circumstances.stuck_before;
}

Map verdict_on(const ClusterView& view, const Circumstances& circumstances) {
  const std::ptrdiff_t silent = std::ranges::count_if(view.shards, [&](const ShardView& shard) {
    return !shard.serving && !is_changing_owner(shard, circumstances);
  });
  const std::ptrdiff_t lacking = std::ranges::count_if(view.shards, [&](const ShardView& shard) {
    return shard.record.in_sync.size() < circumstances.copies;
  });
  Array causes;
  if (silent > 0) causes.emplace_back(shards_that_are(silent, "not serving"));
  if (circumstances.etcd_down)
    causes.emplace_back("etcd is unavailable, so no shard can fail over");
  for (const NodeName& node : circumstances.nodes) {
    const std::string trouble = trouble_of_node(view, node);
    if (!trouble.empty()) causes.emplace_back(fmt::format("node {} {}", node, trouble));
  }
  for (const auto& [node, setting] : view.full) {
    causes.emplace_back(
        fmt::format("node {} is refusing requests for lack of room ({})", node, setting));
  }
  if (lacking > 0) causes.emplace_back(shards_that_are(lacking, "short of copies"));
  for (const auto& [node, certificates] : view.certificates) {
    for (const CertificateEnd& certificate : certificates) {
      if (circumstances.now < certificate.alert_at) continue;
      causes.emplace_back(fmt::format("node {} has a certificate that {}", node,
                                      describe_end(certificate, circumstances.now)));
    }
  }

  const char* state = causes.empty() ? "healthy" : "degraded";
  if (silent > 0) state = "not_ready";
  return {{"state", state}, {"causes", std::move(causes)}};
}

}  // namespace tenure::actors
