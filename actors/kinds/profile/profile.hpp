// One user's profile in one game: its loans by the rules of game/services/players/profile.hpp,
// profile.get and profile.delete, and the totals of leaderboard.stats.
#pragma once

#include "actors/protocol/kind_table.hpp"

namespace tenure::actors {

// Of Table::snapshot. It holds a game::Profile::State.
inline constexpr std::string_view profile_state_row = "profile";

const KindSpec* profile_kind();

}  // namespace tenure::actors
