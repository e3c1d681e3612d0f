// What is checked before a node opens any port or its data directory.
#pragma once

#include "cluster-config/config.hpp"

namespace tenure::actors {

// The keys, certificates and plugins that it names.
Status check_node_config(const config::Config& config);

// Whether the host names in a node's own addresses lead to this host yet. A new container's may be
// unknown for a while, or lead to the one before it. May block on a name server.
Status check_own_names(const config::Node& self);

}  // namespace tenure::actors
