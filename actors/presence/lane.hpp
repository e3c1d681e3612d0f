// The presence lane of one world: presence.sync, list and leave, by the rules of game/presence.hpp.
// Who is there is committed before the reply. Poses are answered at once, and committed together
// every `presence.save_interval`.
#pragma once

#include "actors/world/roster.hpp"
#include "cluster-config/config.hpp"

namespace tenure::actors {

std::unique_ptr<Kind> make_lane(const config::Presence& settings, std::shared_ptr<Roster> roster);

}  // namespace tenure::actors
