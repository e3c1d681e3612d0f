// `tenure deploy`: stores games in a cluster, and waits until the nodes that are up run them.
#pragma once

#include "cli/command.hpp"

namespace tenure::cli {

Command deploy_command();

}  // namespace tenure::cli
