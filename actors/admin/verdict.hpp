// The one verdict on a cluster's health, which `tenure status` and the console both show.
#pragma once

#include "actors/protocol/cluster_view.hpp"
#include "wire/value.hpp"

namespace tenure::actors {

// Sets each shard's `handover_since` in a view that follows `before`.
void note_handovers(ClusterView& view, const ClusterView& before, Millis now);

struct Circumstances {
  // The members of the cluster, and how many copies each shard should have.
  std::vector<NodeName> nodes;
  std::size_t copies = 1;
  bool etcd_down = false;
  // A handover that began before this time is stuck.
  Millis stuck_before{0};
  std::size_t min_copies = 1;
  // On the wall clock.
  Timestamp now = 0;
};

// The shard is not serving, but only for the moment in which it passes between running nodes.
bool is_changing_owner(const ShardView& shard, const Circumstances& circumstances);

// "2 shards are not serving".
std::string shards_that_are(std::ptrdiff_t count, std::string_view state);
// What follows "node a" if it is down, lacks a link to a node that is up, or has a disk that is not
// sound. Otherwise empty.
std::string trouble_of_node(const ClusterView& view, const NodeName& node);

// {state, causes}: "healthy", "degraded" or "not_ready", and a phrase for each thing that is wrong.
Map verdict_on(const ClusterView& view, const Circumstances& circumstances);

}  // namespace tenure::actors
