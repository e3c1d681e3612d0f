// The `world` that handlers are given. A VM has one, which stands for the world of the current
// call.
#include "game/lua/libraries.hpp"
#include "game/lua/overlay.hpp"
#include "game/lua/values.hpp"
#include "wire/text.hpp"

namespace tenure::game::lua {
namespace {

World& current_world(lua_State* lua) {
  World* world = context(lua).world;
  if (world == nullptr) fail(lua, "randomness comes from a world; draw it inside a handler");
  return *world;
}

// Removes `self` from the arguments.
World& take_self(lua_State* lua, const std::string& method) {
  push_slot(lua, Slot::world);
  if (lua_gettop(lua) < 2 || lua_rawequal(lua, 1, -1) == 0) {
    fail(lua, "write world:" + method + "(...), with a colon");
  }
  lua_pop(lua, 1);
  lua_remove(lua, 1);
  return current_world(lua);
}

int draw(lua_State* lua) {
  World& world = current_world(lua);
  const int count = lua_gettop(lua);
  if (count == 0) {
    lua_pushnumber(lua, world.random());
    return 1;
  }
  if (count > 2) fail(lua, "random takes at most two numbers");
  lua_Integer least = count == 2 ? luaL_checkinteger(lua, 1) : 1;
  lua_Integer most = luaL_checkinteger(lua, count);
  if (count == 1 && most == 0) {
    least = LUA_MININTEGER;
    most = LUA_MAXINTEGER;
  }
  if (least > most) fail(lua, "random was given an empty range");
  lua_pushinteger(lua, world.random(least, most));
  return 1;
}

int world_random(lua_State* lua) {
  take_self(lua, "random");
  return draw(lua);
}

int world_now(lua_State* lua) {
  lua_pushinteger(lua, take_self(lua, "now").now());
  return 1;
}

int world_is_member(lua_State* lua) {
  const World& world = take_self(lua, "is_member");
  const bool found = lua_type(lua, 1) == LUA_TSTRING && world.is_member(text_at(lua, 1));
  lua_pushboolean(lua, static_cast<int>(found));
  return 1;
}

int world_refuse(lua_State* lua) {
  World& world = take_self(lua, "refuse");
  if (lua_type(lua, 1) != LUA_TSTRING || (!lua_isnoneornil(lua, 2) && lua_isstring(lua, 2) == 0)) {
    fail(lua, R"(refuse takes a reason and an optional message: world:refuse("too_poor"))");
  }
  try {
    world.refuse(text_at(lua, 1), text_at(lua, 2));
  } catch (const Fault& fault) {
    fail(lua, fault.what());
  }
  return 0;
}

// The upvalue is the table of methods.
int world_index(lua_State* lua) {
  const std::string_view key = lua_type(lua, 2) == LUA_TSTRING ? text_at(lua, 2) : "";
  if (key == "state" || key == "players" || key == "members") {
    Overlay& overlay = *context(lua).overlay;
    overlay.push_key(overlay.root(), key);
  } else if (key == "id") {
    push_text(lua, current_world(lua).id());
  } else {
    lua_rawget(lua, lua_upvalueindex(1));
  }
  return 1;
}

int world_assign(lua_State* lua) {
  if (lua_type(lua, 2) != LUA_TSTRING || text_at(lua, 2) != "state") {
    fail(lua, "cannot set " + quote(push_display(lua, 2)) +
                  " of the world; keep data in world.state or world.players[user]");
  }
  if (!lua_istable(lua, 3)) fail(lua, "world.state must be a table");
  Overlay& overlay = *context(lua).overlay;
  overlay.set_key(overlay.root(), "state");
  return 0;
}

}  // namespace

void open_world(lua_State* lua) {
  lua_newuserdatauv(lua, 0, 0);
  lua_newtable(lua);
  set_functions(lua, {{"__newindex", world_assign}});
  lua_newtable(lua);
  set_functions(lua, {{"now", world_now},
                      {"random", world_random},
                      {"refuse", world_refuse},
                      {"is_member", world_is_member}});
  lua_pushcclosure(lua, world_index, 1);
  lua_setfield(lua, -2, "__index");
  lua_setmetatable(lua, -2);
  set_slot(lua, Slot::world);

  lua_getglobal(lua, LUA_MATHLIBNAME);
  set_functions(lua, {{"random", draw}, {"randomseed", nullptr}});
  lua_pop(lua, 1);
}

}  // namespace tenure::game::lua
