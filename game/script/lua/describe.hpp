// Turns the table that a game's file returns into the description that all languages share.
#pragma once

#include "game/script/lua/context.hpp"

namespace tenure::game::lua {

// Of the value on top of the stack. Its functions go into Slot::handlers.
script::Description describe_top(lua_State* lua, int depth = 0);

}  // namespace tenure::game::lua
