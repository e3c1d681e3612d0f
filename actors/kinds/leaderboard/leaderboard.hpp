// One board: leaderboard.top and leaderboard.rank over the increments that worlds send, by the
// rules of game/services/players/leaderboard.hpp.
#pragma once

#include "actors/durable/kind.hpp"
#include "cluster-config/config.hpp"
#include "game/code/catalog.hpp"

namespace tenure::actors {

std::unique_ptr<Kind> make_leaderboard(const config::Limits& limits, const game::Catalog& games,
                                       const ActorId& actor, OwnRows& rows);

}  // namespace tenure::actors
