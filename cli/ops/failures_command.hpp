// `tenure failures`.
#pragma once

#include "cli/command.hpp"

namespace tenure::cli {

Command failures_command();

}  // namespace tenure::cli
