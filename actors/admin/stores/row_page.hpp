// One page of a frozen shard, for a backup or a check. Equal shards give equal pages. Reading
// one blocks, and may throw storage::DiskFailure.
#pragma once

#include "storage/frozen_shard.hpp"
#include "wire/value.hpp"

namespace tenure::actors {

// The row's actor, if the row is lost or fails its own checksum. The alarm index stands for the
// shard's indexes.
std::optional<std::string_view> damaged_by(const storage::StateRow& row);
std::set<storage::ActorKey> damaged_in(const std::vector<storage::StateRow>& rows);

// Each gives {count, checksum, damaged, damaged_actor?, next?} for the rows from the key `from` on.
// `damaged` counts those actors, and `next` is the
// `from` of the next page.

// About 1 MiB, with `rows`: a packed vector of StateRow.
Map read_rows(const storage::FrozenShard& shard, std::string_view from);
// The same page, without its rows.
Map digest_rows(const storage::FrozenShard& shard, std::string_view from);

}  // namespace tenure::actors
