// The `world` that handlers are given. A VM has one, which stands for the world of the current
// call.
#include <cmath>

#include "game/chunk_key.hpp"
#include "game/script/lua/library/libraries.hpp"
#include "game/script/lua/overlay.hpp"
#include "game/script/lua/values.hpp"
#include "game/script/lua/world_methods.hpp"
#include "game/world/host.hpp"
#include "wire/text.hpp"

namespace tenure::game::lua {
namespace {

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
  raising_faults(lua, [&] { world.refuse(text_at(lua, 1), text_at(lua, 2)); });
  return 0;
}

int world_chunk_key(lua_State* lua) {
  const World& world = take_self(lua, "chunk_key");
  const double x = luaL_checknumber(lua, 1);
  const double z = luaL_checknumber(lua, 2);
  push_text(lua, raising_faults(lua, [&] { return world.chunk_key(x, z); }));
  return 1;
}

int world_chunk_keys_in_radius(lua_State* lua) {
  const World& world = take_self(lua, "chunk_keys_in_radius");
  const double x = luaL_checknumber(lua, 1);
  const double z = luaL_checknumber(lua, 2);
  const double radius = luaL_checknumber(lua, 3);
  const auto keys = raising_faults(lua, [&] { return world.chunk_keys_in_radius(x, z, radius); });
  meter(lua).spend(keys.size());
  push_value(lua, Array(keys.begin(), keys.end()));
  return 1;
}

int world_parse_chunk_key(lua_State* lua) {
  take_self(lua, "parse_chunk_key");
  const std::optional<ChunkCell> cell =
      lua_type(lua, 1) == LUA_TSTRING ? parse_chunk_key(text_at(lua, 1)) : std::nullopt;
  if (!cell) {
    lua_pushnil(lua);
    return 1;
  }
  lua_pushinteger(lua, cell->cx);
  lua_pushinteger(lua, cell->cz);
  return 2;
}

int world_emit(lua_State* lua) {
  World& world = take_self(lua, "emit");
  if (lua_type(lua, 1) != LUA_TSTRING) {
    fail(lua, R"(emit takes a name, data and optional users: world:emit("boom", { x = 1 }))");
  }
  Value data = argument_at(lua, 2);
  auto to = users_at(lua, 3);
  raising_faults(lua, [&] { world.emit(text_at(lua, 1), std::move(data), std::move(to)); });
  return 0;
}

std::optional<AwardOptions> award_options(const Value& given) {
  AwardOptions options;
  if (given.is_null()) return options;
  if (given.kind() != Value::Kind::map) return std::nullopt;
  for (const auto& [key, value] : given.as<Map>()) {
    const auto* text = value.get_if<std::string>();
    if (text == nullptr || (key != "scope" && key != "world")) return std::nullopt;
    (key == "scope" ? options.scope : options.world) = *text;
  }
  return options;
}

int world_award(lua_State* lua) {
  World& world = take_self(lua, "award");
  const auto text = [&](int index) {
    return lua_type(lua, index) == LUA_TSTRING ? text_at(lua, index) : "";
  };
  const PlayRules* play = Host::transaction(world).policy().play;
  if (play != nullptr && play->round && lua_type(lua, 3) == LUA_TNUMBER &&
      lua_isinteger(lua, 3) == 0) {
    lua_pushnumber(lua, std::floor(lua_tonumber(lua, 3)));
    lua_replace(lua, 3);
  }
  const std::optional<lua_Integer> amount = integer_at(lua, 3);
  std::optional<AwardOptions> options = award_options(argument_at(lua, 4));
  if (!amount) {
    fail(lua, "cannot award " + quote(text(2)) +
                  ": the amount must be an integer; use // or math.floor");
  }
  if (!options) fail(lua, "the options of an award are scope and world, as strings");
  raising_faults(lua, [&] { world.award(text(1), text(2), *amount, std::move(*options)); });
  return 0;
}

int world_wake_at(lua_State* lua) {
  World& world = take_self(lua, "wake_at");
  const double time = lua_type(lua, 1) == LUA_TNUMBER ? std::ceil(lua_tonumber(lua, 1)) : HUGE_VAL;
  if (std::isnan(time) || std::abs(time) > 0x1p53 || lua_type(lua, 2) != LUA_TSTRING) {
    fail(lua, R"(wake_at takes a time and a name: world:wake_at(world:now() + 1000, "dawn"))");
  }
  raising_faults(lua, [&] { world.wake_at(static_cast<Timestamp>(time), text_at(lua, 2)); });
  return 0;
}

// The upvalue is the table of methods.
int world_index(lua_State* lua) {
  const std::string_view key = lua_type(lua, 2) == LUA_TSTRING ? text_at(lua, 2) : "";
  if (key == "state" || key == "players" || key == "members" || key == "chunks") {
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
    fail(lua,
         "cannot set " + quote(push_display(lua, 2)) +
             " of the world; keep data in world.state, world.players[user] or world.chunks[key]");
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
                      {"is_member", world_is_member},
                      {"chunk_key", world_chunk_key},
                      {"chunk_keys_in_radius", world_chunk_keys_in_radius},
                      {"parse_chunk_key", world_parse_chunk_key},
                      {"emit", world_emit},
                      {"award", world_award},
                      {"wake_at", world_wake_at}});
  add_play_methods(lua);
  add_real_time_methods(lua);
  add_seat_methods(lua);
  lua_pushcclosure(lua, world_index, 1);
  lua_setfield(lua, -2, "__index");
  lua_setmetatable(lua, -2);
  set_slot(lua, Slot::world);

  lua_getglobal(lua, LUA_MATHLIBNAME);
  set_functions(lua, {{"random", draw}, {"randomseed", nullptr}});
  lua_pop(lua, 1);
}

}  // namespace tenure::game::lua
