// One feed of one world: feed.post, list and subscribe, by the rules of
// game/services/chat/feed.hpp.
#pragma once

#include "actors/kinds/world/members/beside_world.hpp"

namespace tenure::actors {

std::unique_ptr<Kind> make_feed(BesideWorld world, const Activation& activation, OwnRows& rows);

}  // namespace tenure::actors
