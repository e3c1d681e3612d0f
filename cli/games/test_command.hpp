// `tenure test`: runs games' own tests with no server, and prints a line for each.
#pragma once

#include "cli/command.hpp"

namespace tenure::cli {

Command test_command();

}  // namespace tenure::cli
