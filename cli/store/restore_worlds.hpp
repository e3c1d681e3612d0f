// `tenure restore` with --world or --damaged: a stopped single node keeps its store, and takes some
// actors from a backup.
#pragma once

#include "cli/store/stopped_cluster.hpp"

namespace tenure::cli {

struct RestoreChoice {
  std::vector<std::string> worlds;
  bool damaged = false;

  bool is_partial() const { return damaged || !worlds.empty(); }
};

Status restore_worlds(const StoppedCluster& cluster, const std::filesystem::path& file,
                      const RestoreChoice& choice);

}  // namespace tenure::cli
