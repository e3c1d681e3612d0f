// A profile and the world that has it on loan must agree, or the player's data is lost or doubled.
// When some actors go back to a backup and the others do not, this makes them agree again.
#pragma once

#include "cli/store/replace_actors.hpp"

namespace tenure::cli {

// What the backup has of those actors. It throws if any of them is damaged there.
using BackupRows = std::function<Replacements(const std::set<storage::ActorKey>& wanted)>;

// The commits of profiles that must follow the replacements. It throws std::runtime_error if the
// backup does not say what a player had.
std::vector<storage::Commit> settle_loans(const storage::Database& store,
                                          const Replacements& actors,
                                          const BackupRows& read_backup);

}  // namespace tenure::cli
