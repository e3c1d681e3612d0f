// One chat channel of one world: chat.send, history and subscribe, by the rules of
// game/services/chat/channel.hpp.
#pragma once

#include "actors/kinds/world/members/beside_world.hpp"

namespace tenure::actors {

std::unique_ptr<Kind> make_channel(BesideWorld world, const Activation& activation, OwnRows& rows);

}  // namespace tenure::actors
