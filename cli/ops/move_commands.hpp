// `tenure drain`, `move` and `remove`: each asks for a change of the cluster, and then reports its
// progress until it is done. The change goes on if the command is interrupted.
#pragma once

#include "cli/command.hpp"

namespace tenure::cli {

Command drain_command();
Command move_command();
Command remove_command();

}  // namespace tenure::cli
