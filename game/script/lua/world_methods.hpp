// What the files that add methods to `world` share.
#pragma once

#include "game/script/lua/context.hpp"

namespace tenure::game::lua {

World& current_world(lua_State* lua);
// Removes `self` from the arguments.
World& take_self(lua_State* lua, const std::string& method);
// A copy. Nil is null.
Value argument_at(lua_State* lua, int index);
// A user id or a list of them. Nothing for nil.
std::optional<std::vector<UserId>> users_at(lua_State* lua, int index);
// Null is nil.
int return_value(lua_State* lua, const Value& value);

// Each adds to the table of methods on top of the stack.
void add_play_methods(lua_State* lua);
void add_real_time_methods(lua_State* lua);
void add_seat_methods(lua_State* lua);

}  // namespace tenure::game::lua
