// `tenure reset`: deletes one game's worlds from a running `tenure dev`.
#pragma once

#include "cli/command.hpp"

namespace tenure::cli {

Command reset_command();

}  // namespace tenure::cli
