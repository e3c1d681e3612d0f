// Puts other rows in the place of some actors of a stopped single node. These throw as the store
// does.
#pragma once

#include <map>

#include "storage/database.hpp"

namespace tenure::cli {

// By actor, its StateRows, those of its alarms among them. With none, the actor is emptied.
using Replacements = std::map<storage::ActorKey, std::vector<storage::StateRow>>;

// Brings the state up to the end of the log, as a start would.
void apply_log(storage::Database& store);
// Reads the whole store. The alarm index stands for a shard's indexes.
std::set<storage::ActorKey> damaged_actors(const storage::Database& store);
// The profiles that are lent to one of these worlds.
std::set<storage::ActorKey> profiles_lent_to(const storage::Database& store,
                                             const std::set<std::string>& worlds);

// Each actor is one commit, and all are one record of the log. `lent` has what the same source has
// of the profiles that are lent to the replaced worlds: a loan that it does not show is undone.
void replace_actors(storage::Database& store, const Replacements& actors, const Replacements& lent);

}  // namespace tenure::cli
