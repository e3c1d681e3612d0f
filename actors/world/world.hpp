// The world actor: world.create, join, leave, command, get and meta, by the rules of
// game/world_model.hpp.
#pragma once

#include "actors/world/roster.hpp"
#include "cluster-config/config.hpp"
#include "game/catalog.hpp"

namespace tenure::actors {

game::Limits game_limits(const config::Config& config);

// `config` and `games` must outlive it.
std::unique_ptr<Kind> make_world(const config::Config& config, const game::Catalog& games,
                                 std::shared_ptr<Roster> roster);

}  // namespace tenure::actors
