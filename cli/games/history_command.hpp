// `tenure history` and `tenure replay`: a world's steps, and its state after any of them.
#pragma once

#include "cli/command.hpp"

namespace tenure::cli {

Command history_command();
Command replay_command();

}  // namespace tenure::cli
