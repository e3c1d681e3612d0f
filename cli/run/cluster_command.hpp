// `tenure cluster`: every node of a config file as a child of this process. For the main thread.
#pragma once

#include <filesystem>

#include "cli/command.hpp"
#include "wire/error.hpp"

namespace tenure::cli {

// Returns once SIGINT or SIGTERM has stopped the nodes. It is an error if one ends before all are
// ready, or if none is left.
Status run_cluster(const std::filesystem::path& config);

Command cluster_command();

}  // namespace tenure::cli
