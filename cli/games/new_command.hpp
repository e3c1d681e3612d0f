// `tenure new`: a game to start from, copied from share/template.
#pragma once

#include "cli/command.hpp"

namespace tenure::cli {

Command new_command();

}  // namespace tenure::cli
