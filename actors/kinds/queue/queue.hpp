// The actor that holds one game's queues: the operations of docs/services/matchmaking.md, by the
// rules of game/services/queue/queues.hpp.
#pragma once

#include "actors/durable/kind.hpp"
#include "game/code/catalog.hpp"

namespace tenure::actors {

// `games` must outlive it.
std::unique_ptr<Kind> make_queue(const game::Catalog& games, const ActorId& actor);

}  // namespace tenure::actors
