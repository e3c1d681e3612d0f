// The admin operations, answered from what the gateway's own node believes.
#pragma once

#include "actors/protocol/cluster_view.hpp"
#include "cluster-config/config.hpp"
#include "wire/value.hpp"

namespace tenure::actors {

// Every shard has an owner that this node can reach and that can commit.
bool is_ready(const ClusterView& view);

// The caller has checked that the client is an admin.
Result<Value> run_admin(std::string_view op, const Value& input, const config::Config& config,
                        const NodeName& self, const ClusterView& view);

}  // namespace tenure::actors
