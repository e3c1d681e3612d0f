// Runs the files of a game, from the Sources of the VM's Context.
#pragma once

#include "game/script/lua/context.hpp"

namespace tenure::game::lua {

// Pushes the file's result, or raises a Lua error.
void run_file(lua_State* lua, const std::string& name);
// `require`.
int require_module(lua_State* lua);
// As script::Language wants it.
int line_of_key(std::string_view source, std::string_view key);

}  // namespace tenure::game::lua
