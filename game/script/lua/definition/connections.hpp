// The `sessions`, `relay` and `queues` of a Lua game.
#pragma once

#include "game/script/lua/definition/table_reader.hpp"

namespace tenure::game::lua {

// From the game's table, once its slots and matchmaking are read.
void read_connections(const TableReader& reader, Definition& game);

// The game's rules with their hooks.
ConnectionRules bind_connections(const Definition& game, const HookCaller& call);

}  // namespace tenure::game::lua
