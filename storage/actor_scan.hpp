// Finds actors by the start of their keys. Like the store's other reads, it is safe from any thread
// and may throw DiskFailure.
#pragma once

#include "storage/database.hpp"

namespace tenure::storage {

// Those that have stored anything. It costs a seek for each, and two for each length of key that
// the shard has.
std::vector<ActorKey> actors_with_prefix(const Database& database, ShardId shard,
                                         std::string_view prefix);

}  // namespace tenure::storage
