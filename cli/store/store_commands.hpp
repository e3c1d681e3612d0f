// The subcommands that work on all of a cluster's data. docs/operate/backup.md describes them.
#pragma once

#include "cli/command.hpp"

namespace tenure::cli {

// Of a running cluster.
Command worlds_command();
Command backup_command();
Command verify_command();
// Of a stopped one.
Command restore_command();
Command recover_command();
Command salvage_command();

}  // namespace tenure::cli
