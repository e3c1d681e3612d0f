// One chat channel of one world: chat.send, history and subscribe, by the rules of
// game/services/chat/channel.hpp.
#pragma once

#include "actors/protocol/kind_table.hpp"

namespace tenure::actors {

const KindSpec* chat_kind();

}  // namespace tenure::actors
