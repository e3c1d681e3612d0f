// Where clients reach the gateways of a cluster. Pure.
#pragma once

#include <vector>

#include "actors/protocol/cluster_view.hpp"
#include "cluster-config/notation.hpp"

namespace tenure::actors {

struct ListedGateway {
  NodeName node;
  config::Url url;
};

// Those of the members. Those of the config on a single node, and until a node has joined.
std::vector<ListedGateway> list_gateways(const config::Config& config, const ClusterView& view);
// Those that clients are told of.
std::vector<ListedGateway> announced_gateways(const config::Config& config,
                                              const ClusterView& view);

}  // namespace tenure::actors
