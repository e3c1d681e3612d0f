// One game's lobby: world.list, lobby.browse and the gateway's picks, by the rules of
// game/services/lobby/lobby.hpp. Each commit writes the rows that it changes, so there is no log to
// fold.
#pragma once

#include "actors/protocol/kind_table.hpp"

namespace tenure::actors {

const KindSpec* lobby_kind();

}  // namespace tenure::actors
