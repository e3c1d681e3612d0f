#include "tests/game/script/lua/script.hpp"

namespace tenure::testing {

TEST_CASE("a Lua game's session hooks may move the end of a window") {
  Script script(R"(return { id = "g",
    sessions = {
      reconnect = "manual", unique = "replace", per_user = 2,
      on_disconnect = function(world, user) world:hold_seat(user, world:now() + 50) end,
      on_reconnect = function(world, user) world.state.away = world:is_away(user) end,
    },
    relay = true,
    queues = { duel = { size = 2, rank_stat = "elo", allow_incomplete = true } },
    commands = { run = function(world, user) world:release_seat(user) end },
  })");
  const game::ConnectionRules& rules = script.game->connections();
  CHECK(rules.sessions.value().per_user == 2);
  CHECK(rules.relay.has_value());
  CHECK(rules.queues.at("duel").rank_stat == "elo");
  const auto expiry = [&] { return script.model.tree()["public"]["away"]["ada"]["expires_at"]; };
  script.model.disconnect(*script.game, "ada", 190);
  CHECK(expiry() == 240);
  must(script.call());
  CHECK(expiry() == 200);
  script.model.reconnect(*script.game, "ada", 200);
  CHECK(script.state()["away"] == Value(false));
}

TEST_CASE("a wrong setting of sessions or relay or queues is named with its line") {
  const auto [setting, complaint] = GENERATE(table<std::string, std::string>({
      {"sessions = 5", "must be a table"},
      {"sessions = { reconect = 5 }", R"(did you mean "reconnect")"},
      {"sessions = { reconnect = 'soon' }", R"(or "manual")"},
      {"sessions = { unique = 'yes' }", R"("reject" or "replace")"},
      {"sessions = { per_user = 2 }", R"(without "unique")"},
      {"sessions = { on_disconnect = function() end }", "neither hook runs"},
      {"relay = { reconnect = 40001 }", "from 0 to 40000"},
      {"sessions = true, relay = { reconnect = 5 }", "set it there"},
      {"queues = { size = 2 }", "must be like"},
      {"queues = { q = { size = 17 } }", "from 1 to 16"},
      {"queues = { q = { team_size = 3 } }", "must divide"},
      {"queues = { q = {} }, matchmaking = 'singleton'", "singleton game none"},
  }));
  const TempDir folder;
  const auto file = folder.write("g.lua", "return { id = 'g',\n" + setting + " }");
  const Error error = error_of(game::lua::loader(patient_limits, {})(file, {}));
  CHECK_THAT(error.message, Catch::Contains("g.lua:2: ") && Catch::Contains(complaint));
}

}  // namespace tenure::testing
