// One feed of one world: feed.post, list and subscribe, by the rules of game/feed.hpp.
#pragma once

#include "actors/world/beside_world.hpp"

namespace tenure::actors {

std::unique_ptr<Kind> make_feed(BesideWorld world, const Activation& activation, OwnRows& rows);

}  // namespace tenure::actors
