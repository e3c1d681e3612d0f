// The actor that holds one game's queues: the operations of docs/services/matchmaking.md, by the
// rules of game/services/queue/queues.hpp.
#pragma once

#include "actors/protocol/kind_table.hpp"

namespace tenure::actors {

const KindSpec* queue_kind();

}  // namespace tenure::actors
