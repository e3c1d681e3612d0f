// The world actor: the operations of docs/clients/protocol.md, the loans of profiles and the alarm,
// by the rules of game/world/model.hpp.
#pragma once

#include "actors/kinds/world/members/roster.hpp"
#include "actors/kinds/world/world_clock.hpp"
#include "cluster-config/config.hpp"
#include "game/code/catalog.hpp"

namespace tenure::actors {

class Lifecycle;

game::Limits game_limits(const config::Config& config);

// `config`, `games`, `rows`, `clocks` and any `lifecycle` must outlive it.
Result<std::unique_ptr<Kind>> make_world(const config::Config& config, const game::Catalog& games,
                                         const std::string& world, std::shared_ptr<Roster> roster,
                                         OwnRows& rows, const Clocks& clocks = no_clocks,
                                         Lifecycle* lifecycle = nullptr, NodeName node = {});

}  // namespace tenure::actors
