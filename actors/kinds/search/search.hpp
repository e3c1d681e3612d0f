// The search actor of a shard: finds the worlds, profiles and boards there that hold a user's data,
// by reading the store, so that it need not load them. It keeps no state.
#pragma once

#include "actors/protocol/kind_table.hpp"

namespace tenure::actors {

const KindSpec* search_kind();

}  // namespace tenure::actors
