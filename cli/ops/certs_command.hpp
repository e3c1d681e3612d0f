// `tenure certs`: makes the certificates and secrets that a config file names.
#pragma once

#include "cli/command.hpp"

namespace tenure::cli {

Command certs_command();

}  // namespace tenure::cli
