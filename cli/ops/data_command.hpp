// `tenure export` and `tenure delete`: the data of one world or one user.
#pragma once

#include "cli/command.hpp"

namespace tenure::cli {

Command export_command();
Command delete_command();

}  // namespace tenure::cli
