#include "actors/gateway/gateway_list.hpp"

#include "cluster-config/origins.hpp"

namespace tenure::actors {

std::vector<ListedGateway> list_gateways(const config::Config& config, const ClusterView& view) {
  std::vector<ListedGateway> gateways;
  const auto add = [&](const config::Node& node) {
    if (const auto url = config::gateway_url_of(config, node))
      gateways.push_back({node.name, *url});
  };
  if (!view.membership) {
    for (const config::Node& node : config.nodes) add(node);
    return gateways;
  }
  for (const replication::NodeEntry& member : view.membership->nodes) {
    const std::optional<config::Address> address = config::parse_address(member.gateway);
    if (!address || member.state == replication::NodeEntry::State::removed) continue;
    add({.name = member.name, .gateway = *address, .peer = config::parse_address(member.peer)});
  }
  return gateways;
}

std::vector<ListedGateway> announced_gateways(const config::Config& config,
                                              const ClusterView& view) {
  return config.gateway.announce ? list_gateways(config, view) : std::vector<ListedGateway>();
}

}  // namespace tenure::actors
