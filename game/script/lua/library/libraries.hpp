// Lua's standard library, less what reaches outside the VM. What is left is changed where it could
// differ from run to run, or run on past the Meter.
#pragma once

#include "game/script/lua/context.hpp"

namespace tenure::game::lua {

// Sets every global.
void open_libraries(lua_State* lua);

// Its parts. The first two change the library table on top of the stack.
void patch_table_library(lua_State* lua);
void patch_string_library(lua_State* lua);
// Makes the `world` that handlers are given, and `math.random`, which is the world's.
void open_world(lua_State* lua);
// Goes through integer keys from 1 up, then other numbers, strings by their bytes, and booleans.
int ordered_next(lua_State* lua);

}  // namespace tenure::game::lua
