// `tenure bench`: puts a load on a cluster, and prints its rate and latencies.
#pragma once

#include "cli/command.hpp"

namespace tenure::cli {

Command bench_command();

}  // namespace tenure::cli
