// A node's log: standard error, one line for each message, as text or JSON.
#pragma once

#include "cluster-config/config.hpp"

namespace tenure::cli {

// Whatever a message holds, it stays one line, and the config's secrets are taken out of it.
void start_logging(const config::Config& config, const NodeName& node);

}  // namespace tenure::cli
