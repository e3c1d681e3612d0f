#include "actors/admin/probes.hpp"

#include <algorithm>

namespace tenure::actors {
namespace {

// With fewer, the loss of one leaves no majority.
constexpr std::ptrdiff_t etcd_members_to_spare_one = 3;

Error probe_obstacle(std::string what) {
  return {Code::unavailable, std::move(what)};
}

Error not_joined_yet() {
  return probe_obstacle("this node has not joined its cluster yet");
}

Status check_members_can_spare_one(const ClusterView& view) {
  std::ptrdiff_t etcd_members = 0;
  for (const replication::NodeEntry& node : view.membership->nodes) {
    if (node.state == replication::NodeEntry::State::removed) continue;
    etcd_members += node.etcd.empty() ? 0 : 1;
    // Its copies are being built elsewhere, and the shards show whether they have been.
    if (node.gone && node.etcd.empty()) continue;
    std::string trouble = trouble_of_node(view, node.name);
    if (std::ranges::count(view.without_etcd, node.name) > 0)
      trouble = "lacks etcd, or its own member of it";
    if (std::ranges::count(view.stopping, node.name) > 0) trouble = "is stopping";
    if (!trouble.empty()) return probe_obstacle("node " + node.name + " " + trouble);
  }
  if (etcd_members == 0 || etcd_members >= etcd_members_to_spare_one) return {};
  return probe_obstacle("the managed etcd has under three members, and can spare none");
}

}  // namespace

Status check_serves(const ClusterView& view) {
  if (view.shards.empty()) return not_joined_yet();
  if (std::ranges::any_of(view.shards, &ShardView::serving)) return {};
  return probe_obstacle("no shard has a serving owner within reach");
}

Status check_caught_up(const ClusterView& view, const NodeName& self) {
  if (Status serves = check_serves(view); !serves || !view.membership) return serves;
  if (const auto own = view.out_of_reach.find(self); own != view.out_of_reach.end())
    return probe_obstacle("node " + own->second.front() + " is running, but out of reach");
  if (std::ranges::count(view.without_etcd, self) > 0)
    return probe_obstacle("this node lacks etcd, or its own member of it");
  std::ptrdiff_t behind = 0;
  for (std::size_t i = 0; i < view.shards.size(); ++i) {
    const ShardView& shard = view.shards[i];
    const bool is_wanted = std::ranges::count(view.membership->plan.at(i), self) > 0;
    const bool is_in_sync =
        std::ranges::count(shard.record.in_sync, self, &replication::Member::node) > 0;
    behind += shard.serving && is_wanted && !is_in_sync ? 1 : 0;
  }
  if (behind == 0) return {};
  return probe_obstacle(shards_that_are(behind, "not yet in sync on this node"));
}

Status check_safe_to_stop(const ClusterView& view, const Circumstances& circumstances) {
  if (view.shards.empty()) return not_joined_yet();
  if (!view.membership) return probe_obstacle("this node runs alone, so nothing serves without it");
  if (circumstances.copies <= circumstances.min_copies) {
    return probe_obstacle(
        "writes need every copy, so no node can be spared; keep cluster.min_copies under "
        "cluster.copies");
  }
  if (Status sound = check_members_can_spare_one(view); !sound) return sound;
  const std::ptrdiff_t silent = std::ranges::count(view.shards, false, &ShardView::serving);
  if (silent > 0) return probe_obstacle(shards_that_are(silent, "not serving"));
  const std::ptrdiff_t lacking = std::ranges::count_if(view.shards, [&](const ShardView& shard) {
    return shard.record.in_sync.size() < circumstances.copies;
  });
  if (lacking > 0) return probe_obstacle(shards_that_are(lacking, "short of copies"));
  return {};
}

}  // namespace tenure::actors
