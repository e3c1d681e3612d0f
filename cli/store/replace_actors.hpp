// Puts other rows in the place of some actors of a stopped single node. These throw as the store
// does.
#pragma once

#include <map>

#include "storage/database.hpp"
#include "wire/record.hpp"

namespace tenure::cli {

// By actor, its StateRows, those of its alarms among them. With none, the actor is emptied.
using Replacements = std::map<storage::ActorKey, std::vector<storage::StateRow>>;

template <class T>
T or_damage(Result<T> read) {
  if (!read) throw storage::Damage(read.error().message);
  return *std::move(read);
}

// Its default if there is no row.
template <class T>
T record_in(std::optional<std::string_view> row) {
  return row ? or_damage(unpack<T>(*row)) : T{};
}

// Without its checksum. `name` starts with its table's letter.
std::optional<std::string_view> row_among(const std::vector<storage::StateRow>& rows,
                                          const std::string& name);
ShardId shard_in(const storage::Database& store, std::string_view actor);

// Brings the state up to the end of the log, as a start would.
void apply_log(storage::Database& store);

struct DamagedActors {
  // The alarm index stands for a shard's indexes.
  std::set<storage::ActorKey> unusable;
  // Worlds that have lost old steps, which does not stop them.
  std::set<storage::ActorKey> in_history;
};
// Reads the whole store.
DamagedActors damaged_actors(const storage::Database& store);

// Each actor is one commit. With the commits that are to follow them, all are one record of the
// log.
void replace_actors(storage::Database& store, const Replacements& actors,
                    std::vector<storage::Commit> then);

}  // namespace tenure::cli
