// The actor that holds one game's queues: the operations of docs/services/matchmaking.md, by the
// rules of game/queue.hpp.
#pragma once

#include "actors/runtime/kind.hpp"
#include "game/catalog.hpp"

namespace tenure::actors {

// `games` must outlive it.
std::unique_ptr<Kind> make_queue(const game::Catalog& games, const ActorId& actor);

}  // namespace tenure::actors
