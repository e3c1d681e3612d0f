// One user's profile in one game: its loans by the rules of game/profile.hpp, profile.get and
// profile.delete, and the totals of leaderboard.stats.
#pragma once

#include "actors/runtime/kind.hpp"
#include "game/catalog.hpp"

namespace tenure::actors {

std::unique_ptr<Kind> make_profile(const game::Catalog& games, ActorId actor);

}  // namespace tenure::actors
