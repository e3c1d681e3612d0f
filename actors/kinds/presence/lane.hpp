// The presence lane of one world: presence.sync, leave, list, residents and subscribe, by the rules
// of game/services/presence/lane.hpp. Who is there is committed before anyone is told. Poses are
// answered and pushed at once, and committed together every `presence.save_interval`.
#pragma once

#include "actors/protocol/kind_table.hpp"

namespace tenure::actors {

const KindSpec* presence_kind();

}  // namespace tenure::actors
