// The methods of `world` for messages, finishing, rounds and matches.
#include <cmath>

#include "game/script/lua/world_methods.hpp"

namespace tenure::game::lua {
namespace {

std::string user_argument(lua_State* lua, int index) {
  if (lua_type(lua, index) != LUA_TSTRING) fail(lua, "a user id must be a string");
  return std::string(text_at(lua, index));
}

std::optional<Millis> timeout_argument(lua_State* lua, int index) {
  if (lua_isnoneornil(lua, index)) return std::nullopt;
  const double timeout = std::ceil(luaL_checknumber(lua, index));
  if (std::isnan(timeout) || std::abs(timeout) > 0x1p53)
    fail(lua, "a timeout must be milliseconds");
  return Millis(static_cast<std::int64_t>(timeout));
}

int world_send(lua_State* lua) {
  World& world = take_self(lua, "send");
  if (lua_type(lua, 1) != LUA_TSTRING || lua_type(lua, 2) != LUA_TSTRING) {
    fail(lua,
         R"(send takes a world's id, a name and data: world:send("hall", "won", { by = user }))");
  }
  Value data = argument_at(lua, 3);
  raising_faults(lua, [&] { world.send(text_at(lua, 1), text_at(lua, 2), std::move(data)); });
  return 0;
}

int world_finish(lua_State* lua) {
  World& world = take_self(lua, "finish");
  Value result = argument_at(lua, 1);
  raising_faults(lua, [&] { world.finish(std::move(result)); });
  return 0;
}

int world_is_finished(lua_State* lua) {
  return return_value(lua, take_self(lua, "is_finished").is_finished());
}

int world_round(lua_State* lua) {
  const World& world = take_self(lua, "round");
  return return_value(lua, raising_faults(lua, [&] { return world.round().to_value(); }));
}

int world_balance(lua_State* lua) {
  const World& world = take_self(lua, "balance");
  const std::string user = user_argument(lua, 1);
  const std::string_view stat = check_text(lua, 2);
  return return_value(lua, raising_faults(lua, [&] { return world.balance(user, stat); }));
}

int world_match(lua_State* lua) {
  World& world = take_self(lua, "match");
  return return_value(lua, raising_faults(lua, [&] { return world.match().to_value(); }));
}

int world_end_turn(lua_State* lua) {
  World& world = take_self(lua, "end_turn");
  const std::string user = lua_isnoneornil(lua, 1) ? "" : user_argument(lua, 1);
  raising_faults(lua, [&] { world.end_turn(user); });
  return 0;
}

int world_start_turn(lua_State* lua) {
  World& world = take_self(lua, "start_turn");
  const std::string user = user_argument(lua, 1);
  const std::optional<Millis> timeout = timeout_argument(lua, 2);
  raising_faults(lua, [&] { world.start_turn(user, timeout); });
  return 0;
}

int world_await(lua_State* lua) {
  World& world = take_self(lua, "await");
  std::optional<std::vector<UserId>> users = users_at(lua, 1);
  if (!users) fail(lua, "await takes a user id, or a list of them, and an optional timeout");
  const std::optional<Millis> timeout = timeout_argument(lua, 2);
  raising_faults(lua, [&] { world.await(*std::move(users), timeout); });
  return 0;
}

int world_eliminate(lua_State* lua) {
  World& world = take_self(lua, "eliminate");
  const std::string user = user_argument(lua, 1);
  raising_faults(lua, [&] { world.eliminate(user); });
  return 0;
}

}  // namespace

void add_play_methods(lua_State* lua) {
  set_functions(lua, {{"send", world_send},
                      {"finish", world_finish},
                      {"is_finished", world_is_finished},
                      {"round", world_round},
                      {"balance", world_balance},
                      {"match", world_match},
                      {"end_turn", world_end_turn},
                      {"start_turn", world_start_turn},
                      {"await", world_await},
                      {"eliminate", world_eliminate}});
}

}  // namespace tenure::game::lua
