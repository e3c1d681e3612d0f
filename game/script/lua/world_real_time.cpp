// The methods of `world` for ticks, inputs and rewinding, and those of a player's inputs. The
// object that `world:inputs` gives holds only the user's id.
#include "game/script/lua/world_methods.hpp"

namespace tenure::game::lua {
namespace {

constexpr const char* inputs_type = "inputs";

PlayerInputs inputs_of_self(lua_State* lua) {
  if (luaL_testudata(lua, 1, inputs_type) == nullptr) {
    fail(lua, "call the methods of inputs with a colon: world:inputs(user):next()");
  }
  lua_getiuservalue(lua, 1, 1);
  const std::string user(text_at(lua, -1));
  lua_pop(lua, 1);
  return raising_faults(lua, [&] { return current_world(lua).inputs(user); });
}

// A method that returns what `read` gives for the inputs.
template <auto read>
int inputs_method(lua_State* lua) {
  PlayerInputs inputs = inputs_of_self(lua);
  return return_value(lua,
                      raising_faults(lua, [&]() -> Value { return std::invoke(read, inputs); }));
}

Value idle_argument(lua_State* lua, int index) {
  Value idle = argument_at(lua, index);
  if (idle.is_null() || idle.kind() == Value::Kind::boolean || idle.kind() == Value::Kind::map)
    return idle;
  fail(lua, "the idle frame must be true, false or a table of values");
}

int inputs_next(lua_State* lua) {
  PlayerInputs inputs = inputs_of_self(lua);
  const Value idle = idle_argument(lua, 2);
  return return_value(lua, raising_faults(lua, [&] { return inputs.next(idle); }));
}

// As a `for` calls it: with the inputs, and the frame before. Only the first may be an idle one.
int inputs_step(lua_State* lua) {
  const bool is_first = lua_isnoneornil(lua, 2);
  lua_settop(lua, 1);
  is_first ? lua_pushvalue(lua, lua_upvalueindex(1)) : lua_pushboolean(lua, 0);
  return inputs_next(lua);
}

int inputs_consume(lua_State* lua) {
  inputs_of_self(lua);
  lua_settop(lua, 2);
  lua_pushcclosure(lua, inputs_step, 1);
  lua_insert(lua, 1);
  return 2;
}

int inputs_drain(lua_State* lua) {
  PlayerInputs inputs = inputs_of_self(lua);
  const Value idle = idle_argument(lua, 2);
  return return_value(lua, raising_faults(lua, [&] { return inputs.drain(idle); }));
}

int inputs_take(lua_State* lua) {
  PlayerInputs inputs = inputs_of_self(lua);
  const auto most = static_cast<std::size_t>(std::max<lua_Integer>(luaL_checkinteger(lua, 2), 0));
  return return_value(lua, raising_faults(lua, [&] { return inputs.take(most); }));
}

int inputs_at(lua_State* lua) {
  const PlayerInputs inputs = inputs_of_self(lua);
  return return_value(lua, inputs.at(luaL_checkinteger(lua, 2)));
}

int inputs_clear(lua_State* lua) {
  PlayerInputs inputs = inputs_of_self(lua);
  raising_faults(lua, [&] { inputs.clear(); });
  return 0;
}

int world_inputs(lua_State* lua) {
  World& world = take_self(lua, "inputs");
  if (lua_type(lua, 1) != LUA_TSTRING) fail(lua, "inputs takes a user id: world:inputs(user)");
  raising_faults(lua, [&] { world.inputs(text_at(lua, 1)); });
  lua_newuserdatauv(lua, 0, 1);
  lua_pushvalue(lua, 1);
  lua_setiuservalue(lua, -2, 1);
  luaL_setmetatable(lua, inputs_type);
  return 1;
}

int world_tick(lua_State* lua) {
  const World& world = take_self(lua, "tick");
  return return_value(lua, raising_faults(lua, [&] { return world.tick(); }));
}

int world_rewind(lua_State* lua) {
  const World& world = take_self(lua, "rewind");
  const int when = lua_type(lua, 1);
  const bool has_id = !lua_isnoneornil(lua, 3);
  if ((when != LUA_TSTRING && when != LUA_TNUMBER) || lua_type(lua, 2) != LUA_TSTRING ||
      (has_id && lua_type(lua, 3) != LUA_TSTRING)) {
    fail(
        lua,
        R"(rewind takes a user or a time, a group and an optional id: world:rewind(user, "ships"))");
  }
  const auto id = has_id ? std::optional(text_at(lua, 3)) : std::nullopt;
  return return_value(lua, raising_faults(lua, [&] {
                        return when == LUA_TSTRING
                                   ? world.rewind_for(text_at(lua, 1), text_at(lua, 2), id)
                                   : world.rewind(lua_tonumber(lua, 1), text_at(lua, 2), id);
                      }));
}

}  // namespace

void add_real_time_methods(lua_State* lua) {
  set_functions(lua, {{"tick", world_tick}, {"inputs", world_inputs}, {"rewind", world_rewind}});
  luaL_newmetatable(lua, inputs_type);
  lua_newtable(lua);
  set_functions(lua, {{"next", inputs_next},
                      {"consume", inputs_consume},
                      {"drain", inputs_drain},
                      {"take", inputs_take},
                      {"at", inputs_at},
                      {"clear", inputs_clear},
                      {"peek", inputs_method<&PlayerInputs::peek>},
                      {"latest", inputs_method<&PlayerInputs::latest>},
                      {"consumed", inputs_method<&PlayerInputs::consumed>},
                      {"was_idle", inputs_method<&PlayerInputs::was_idle>},
                      {"render_time", inputs_method<&PlayerInputs::render_time>},
                      {"reckon_time", inputs_method<&PlayerInputs::reckon_time>}});
  lua_setfield(lua, -2, "__index");
  lua_pop(lua, 1);
}

}  // namespace tenure::game::lua
