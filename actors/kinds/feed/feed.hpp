// One feed of one world: feed.post, list and subscribe, by the rules of
// game/services/chat/feed.hpp.
#pragma once

#include "actors/protocol/kind_table.hpp"

namespace tenure::actors {

const KindSpec* feed_kind();

}  // namespace tenure::actors
