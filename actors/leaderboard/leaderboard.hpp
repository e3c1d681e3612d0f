// One board: leaderboard.top and leaderboard.rank over the increments that worlds send, by the
// rules of game/leaderboard.hpp.
#pragma once

#include "actors/runtime/kind.hpp"
#include "cluster-config/config.hpp"
#include "game/catalog.hpp"

namespace tenure::actors {

std::unique_ptr<Kind> make_leaderboard(const config::Limits& limits, const game::Catalog& games,
                                       const ActorId& actor, OwnRows& rows);

}  // namespace tenure::actors
