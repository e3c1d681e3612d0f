// Whether a config is a cluster's, or that of a node that runs alone.
#pragma once

#include "cluster-config/config.hpp"

namespace tenure::config {

// A single node has no peers, no etcd and no second copy.
inline bool is_cluster(const Config& config) {
  return config.nodes.size() > 1;
}

}  // namespace tenure::config
