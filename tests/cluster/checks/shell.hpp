// Runs the `tenure` program to its end, as a person at a shell does.
#pragma once

#include "tests/cluster/harness/cluster.hpp"

namespace tenure::testing {

// These three make command lines.
Words command(Words arguments);
Words with_config(const Cluster& cluster, Words arguments);
Words run_node(const Cluster& cluster, const NodeName& name);

// What a command that must succeed prints.
std::string output_of(const Words& words, std::string_view input = {});
// The one line that a failing command prints.
std::string failure_of(const Words& words);

}  // namespace tenure::testing
