// The `presence`, `chat` and `feeds` of a Lua game.
#pragma once

#include "game/script/lua/definition/table_reader.hpp"

namespace tenure::game::lua {

// From the game's table.
void read_social(const TableReader& reader, Definition& game);

// The game's rules with their hooks. A hook that returns the wrong thing gives `script_error`.
SocialRules bind_social(const Definition& game, const HookCaller& call);

}  // namespace tenure::game::lua
