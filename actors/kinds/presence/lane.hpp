// The presence lane of one world: presence.sync, leave, list, residents and subscribe, by the rules
// of game/services/presence/lane.hpp. Who is there is committed before anyone is told. Poses are
// answered and pushed at once, and committed together every `presence.save_interval`.
#pragma once

#include "actors/kinds/world/members/beside_world.hpp"

namespace tenure::actors {

std::unique_ptr<Kind> make_lane(BesideWorld world, const Activation& activation);

}  // namespace tenure::actors
