// The views, round, match and real-time parts of a Lua game.
#pragma once

#include "game/script/lua/definition/table_reader.hpp"

namespace tenure::game::lua {

// The keys of a game's table that `read_play` reads.
std::vector<std::string> play_keys();
// From the game's table, after its other parts.
void read_play(const TableReader& reader, Definition& game);

// The game's rules with their hooks. `act` keeps a handler's writes, and `ask` drops them.
PlayRules bind_play(const Definition& game, const HookCaller& act, const HookCaller& ask);

}  // namespace tenure::game::lua
