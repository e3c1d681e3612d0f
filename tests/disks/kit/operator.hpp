// What an operator runs and watches. All of it fails by throwing.
#pragma once

#include "tests/cluster/harness/cluster.hpp"

namespace tenure::testing {

struct Finished {
  process::Exit exit;
  std::string output;
  std::string errors;
};

// Runs `tenure` with these arguments and the cluster's config file, whatever the outcome.
Finished run_tenure(const Cluster& cluster, Words arguments);

// Waits until a program that was just started is ready at that address, or has ended.
bool becomes_ready(Program& node, const client::Url& url);
// By SIGTERM. The node must exit with 0.
void stop_cleanly(Cluster& cluster, const NodeName& name = "a");

// A counter or a gauge.
std::int64_t metric(const Cluster& cluster, const NodeName& name, std::string_view metric);
// The `disk` of a node in the status that `via` gives.
Value disk_of(const Cluster& cluster, const NodeName& name, const NodeName& via);

// The scrub makes one pass after each start.
void await_first_scrub(const Cluster& cluster, const NodeName& name);
// Until all letters are delivered and no timer is near. Then a start has no actor to load.
void await_rest(const Cluster& cluster);
// The same, and until the actors have left memory. It needs a short `timing.evict_after`.
void await_eviction(const Cluster& cluster);

// The words that preload a library of tests/disks/preload, with its one setting.
Words preloading(const std::string& library, const std::string& setting);

}  // namespace tenure::testing
