// The search actor of a shard: finds the worlds, profiles and boards there that hold a user's data,
// by reading the store, so that it need not load them. It keeps no state.
#pragma once

#include "actors/durable/kind.hpp"

namespace tenure::actors {

// `database` and `rows` must outlive it.
std::unique_ptr<Kind> make_search(const storage::Database& database, ShardId shard, OwnRows& rows);

}  // namespace tenure::actors
