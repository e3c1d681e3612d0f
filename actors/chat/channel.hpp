// One chat channel of one world: chat.send and history, by the rules of game/chat.hpp. Each message
// is a step, so a channel's state is the end of its log.
#pragma once

#include "actors/world/roster.hpp"
#include "cluster-config/config.hpp"

namespace tenure::actors {

std::unique_ptr<Kind> make_channel(const config::Chat& settings, std::shared_ptr<Roster> roster);

}  // namespace tenure::actors
