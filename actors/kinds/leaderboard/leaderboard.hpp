// One board: leaderboard.top and leaderboard.rank over the increments that worlds send, by the
// rules of game/services/players/leaderboard.hpp.
#pragma once

#include "actors/protocol/kind_table.hpp"

namespace tenure::actors {

const KindSpec* leaderboard_kind();

}  // namespace tenure::actors
