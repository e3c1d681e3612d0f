// One game's lobby: world.list, lobby.browse and the gateway's picks, by the rules of
// game/services/lobby/lobby.hpp. Each commit writes the rows that it changes, so there is no log to
// fold.
#pragma once

#include "actors/durable/kind.hpp"
#include "game/code/catalog.hpp"

namespace tenure::actors {

std::unique_ptr<Kind> make_lobby(const game::Catalog& games, const ActorId& actor, OwnRows& rows);

}  // namespace tenure::actors
