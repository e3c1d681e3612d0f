#include "game/script/lua/world_methods.hpp"

#include "game/script/lua/changes.hpp"
#include "game/script/lua/values.hpp"

namespace tenure::game::lua {

World& current_world(lua_State* lua) {
  World* world = context(lua).world;
  if (world == nullptr) fail(lua, "randomness comes from a world; draw it inside a handler");
  return *world;
}

World& take_self(lua_State* lua, const std::string& method) {
  push_slot(lua, Slot::world);
  if (lua_gettop(lua) < 2 || lua_rawequal(lua, 1, -1) == 0) {
    fail(lua, "write world:" + method + "(...), with a colon");
  }
  lua_pop(lua, 1);
  lua_remove(lua, 1);
  return current_world(lua);
}

Value argument_at(lua_State* lua, int index) {
  if (lua_isnoneornil(lua, index)) return {};
  Value value = read_emitted(lua, *context(lua).overlay, index);
  meter(lua).spend(weight_of(value));
  return value;
}

std::optional<std::vector<UserId>> users_at(lua_State* lua, int index) {
  Value to = argument_at(lua, index);
  if (to.is_null()) return std::nullopt;
  std::vector<UserId> users;
  if (to == Map{}) return users;
  if (to.kind() != Value::Kind::array) to = Array(1, to);
  for (const Value& user : to.as<Array>()) {
    const auto* id = user.get_if<std::string>();
    if (id == nullptr) fail(lua, "give a user id, or a list of them");
    users.push_back(*id);
  }
  return users;
}

int return_value(lua_State* lua, const Value& value) {
  meter(lua).spend(weight_of(value));
  value.is_null() ? lua_pushnil(lua) : push_value(lua, value);
  return 1;
}

}  // namespace tenure::game::lua
