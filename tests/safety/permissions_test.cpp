// The rules decide which worlds players make, and what becomes of their profiles.
#include <future>

#include "tests/safety/scene.hpp"

namespace tenure::testing {
namespace {

const std::string only_game = R"(return {
  id = "only", matchmaking = "singleton", slots = 64,
  config = { fail = { type = "boolean", optional = true } },
  init = function(world, config) if config.fail then error("no") end end,
})";

const std::string duel_game = R"(return {
  id = "duel",
  config = { goal = { type = "integer", min = 1, max = 99, optional = true } },
  init = function(world, config, creator) world.state = { goal = config.goal, by = creator } end,
})";

const std::string hero_game = R"(return {
  id = "hero", save = "player+chunks",
  on_join = function(world, user, is_new)
    local me = world.players[user]
    if is_new then me.gold = 100 end
    if me.inside then return world:refuse("still_inside") end
    if world.id == "cave" and me.gold < 500 then return world:refuse("too_poor") end
    me.inside = true
  end,
  on_leave = function(world, user)
    world.players[user].inside = nil
    world.state.left = (world.state.left or 0) + 1
  end,
  -- on_profile_delete
  commands = { set = function(world, user, input) world.players[user][input.key] = input.value end },
})";

void set_in_player(const Scene& scene, const UserId& user, const std::string& world,
                   const std::string& key, Value value) {
  const Map input{{"key", key}, {"value", std::move(value)}};
  must(scene.as(user, "world.command", {{"world", world}, {"command", "set"}, {"input", input}}));
}

Array worlds_of(const Scene& scene, const std::string& game) {
  return must(scene.admin("admin.worlds", {{"game", game}}))["worlds"].as<Array>();
}

}  // namespace

TEST_CASE("a singleton gets one public world whatever its first players ask") {
  const Scene scene({{"only", only_game}});
  CHECK(error_of(scene.as("eve", "world.create", {{"game", "only"}})).code == Code::forbidden);
  CHECK(error_of(scene.as("eve", "world.create", {{"game", "only"}, {"key", "k"}})).code ==
        Code::forbidden);
  CHECK(error_of(scene.as("eve", "world.join", fields(R"({"game":"only","config":{"fail":true}})")))
            .code == Code::script_error);

  const Map greedy = fields(R"({"game": "only", "visibility": "private", "join_code": "MINE"})");
  const Value world = must(scene.as("eve", "world.join", greedy))["world"];
  for (const UserId user : {"ada", "bob"}) {
    CHECK(must(scene.as(user, "world.join", {{"game", "only"}}))["world"] == world);
  }
  REQUIRE(worlds_of(scene, "only").size() == 1);
  CHECK(worlds_of(scene, "only")[0]["visibility"] == "public");

  must(scene.admin("admin.close", {{"world", world}}));
  CHECK(must(scene.as("cat", "world.join", {{"game", "only"}}))["world"] != world);
}

TEST_CASE("racing first joins of which some fail make one world of a singleton") {
  const Scene scene({{"only", only_game}}, {}, 3);
  std::vector<std::future<Result<Value>>> joins;
  for (int i = 0; i < 30; ++i) {
    const Map request{{"game", "only"}, {"config", Map{{"fail", i % 2 == 0}}}};
    joins.push_back(std::async(std::launch::async, [&scene, request, i] {
      return scene.cluster.call(scene.cluster.names()[i % 3], "u" + std::to_string(i), "world.join",
                                request);
    }));
  }
  for (auto& join : joins) join.wait();
  must(scene.as("last", "world.join", {{"game", "only"}}));
  CHECK(worlds_of(scene, "only").size() == 1);
}

TEST_CASE("players give a new world only the config that its game declares") {
  const Scene scene({{"duel", duel_game}});
  for (const char* op : {"world.create", "world.join", "lobby.quick_match"}) {
    for (const char* config : {R"({"goal": "x"})", R"({"goal": 0})", R"({"gold": 5})"}) {
      const Error error =
          error_of(scene.as("eve", op, {{"game", "duel"}, {"config", json(config)}}));
      CHECK(error.code == Code::bad_request);
      CHECK_THAT(error.message, Contains("config.go"));
    }
  }
  CHECK_THAT(
      error_of(scene.as("eve", "world.create", fields(R"({"game":"bank","config":{"a":1}})")))
          .message,
      Contains("declare"));
  CHECK(worlds_of(scene, "duel").empty());

  const Map asked = fields(R"({"game": "duel", "config": {"goal": 3}, "founder": "somebody"})");
  const auto state_after = [&](const Result<Value>& made) {
    return scene.inspect(must(made)["world"].as<std::string>())["state"];
  };
  CHECK(state_after(scene.as("ada", "world.join", asked)) == json(R"({"goal": 3, "by": "ada"})"));
  CHECK(state_after(scene.as("bob", "world.create", asked)) == json(R"({"goal": 3, "by": "bob"})"));
  CHECK(state_after(scene.admin("admin.create", fields(R"({"game": "duel", "world": "w",
    "config": {"goal": 1000}})"))) == json(R"({"goal": 1000})"));
}

TEST_CASE("a game whose server makes its worlds owns their ids") {
  const Scene scene(
      {{"acct", R"(return { id = "acct", create = "server" })"}, {"duel", duel_game}});
  for (const char* game : {"acct", "duel"}) {
    CHECK(error_of(scene.as("eve", "world.create", {{"game", game}, {"world", "acct:newbie"}}))
              .code == Code::forbidden);
  }
  CHECK(error_of(scene.as("eve", "world.join", {{"game", "acct"}})).code == Code::world_not_found);
  must(scene.as("eve", "world.create", {{"game", "duel"}, {"world", "bank:mine"}}));
  scene.create("acct", "acct:newbie");
  CHECK(must(scene.as("newbie", "world.join", {{"game", "acct"}}))["world"] == "acct:newbie");
}

TEST_CASE("one user can make only so many worlds and an admin any number") {
  const Scene scene({{"duel", duel_game}, {"solo", R"(return { id = "solo", slots = 1 })"}});
  auto eve = scene.cluster.connect("a", "eve");
  for (int i = 0; i < 300; ++i) std::ignore = eve.call("world.create", {{"game", "nope"}});
  int made = 0;
  while (eve.call("world.create", {{"game", "duel"}}).ok()) REQUIRE(++made < 300);
  CHECK(made >= 200);
  CHECK(error_of(eve.call("world.create", {{"game", "duel"}, {"key", "k"}})).code ==
        Code::too_fast);
  CHECK(error_of(eve.call("world.join", {{"game", "solo"}})).code == Code::too_fast);
  must(eve.call("world.join", {{"game", "duel"}}));
  must(scene.as("ada", "world.join", {{"game", "solo"}}));
  for (int i = 0; i < 220; ++i) scene.create("duel", "w" + std::to_string(i));
}

TEST_CASE("a player deletes their profile only if the game agrees") {
  const Scene scene(
      {{"hero", hero_game},
       {"kind", edited(edited(hero_game, R"("hero")", R"("kind")"), "-- on_profile_delete",
                       R"(on_profile_delete = function(user, data)
                                          if data.banned then return "banned" end
                                          return user ~= "stuck"
                                        end,)")}});
  scene.create("hero", "town");
  must(scene.join("eve", "hero", "town"));
  CHECK(error_of(scene.as("eve", "profile.delete", {{"game", "hero"}})).code == Code::forbidden);
  CHECK(scene.inspect("town")["members"] == json(R"(["eve"])"));

  scene.create("kind", "village");
  for (const UserId user : {"eve", "ada", "stuck"}) must(scene.join(user, "kind", "village"));
  set_in_player(scene, "eve", "village", "banned", true);
  const Map profile{{"game", "kind"}};
  CHECK(error_of(scene.as("eve", "profile.delete", profile)).reason == "banned");
  CHECK(must(scene.as("eve", "profile.get", profile))["data"]["banned"] == Value(true));
  CHECK(error_of(scene.as("stuck", "profile.delete", profile)).code == Code::refused);
  must(scene.as("ada", "profile.delete", profile));
  CHECK(must(scene.as("ada", "profile.get", profile))["data"].is_null());
}

TEST_CASE("a join that is refused leaves a saved player where they were") {
  const Scene scene({{"hero", hero_game}}, {}, 3);
  scene.create("hero", "town");
  scene.create("hero", "cave");
  must(scene.join("ada", "hero", "town"));
  set_in_player(scene, "ada", "town", "session", "a visit");
  const Value before = scene.inspect("town");
  CHECK(error_of(scene.join("ada", "hero", "cave")).reason == "too_poor");
  CHECK(scene.inspect("town") == before);

  set_in_player(scene, "ada", "town", "gold", 500);
  must(scene.join("ada", "hero", "cave"));
  CHECK(scene.inspect("town")["state"]["left"] == 1);
  CHECK(scene.inspect("cave")["players"]["ada"] == json(R"({"gold": 500, "inside": true})"));
}

TEST_CASE("a game that begins to save players loses none of their data") {
  const Scene scene({{"hero", edited(hero_game, "player+chunks", "chunks")}});
  for (const auto& [world, gold] : {std::pair("town", 5000), {"farm", 70}}) {
    scene.create("hero", world);
    must(scene.join("ada", "hero", world));
    set_in_player(scene, "ada", world, "gold", gold);
    must(scene.as("ada", "world.leave", {{"world", world}}));
  }
  CHECK_THAT(error_of(scene.deploy(edited(hero_game, "player+chunks", "player"))).message,
             Contains("delete the chunks"));
  const Value hash = must(scene.deploy(hero_game))["hash"];
  wait_until("the deploy has arrived",
             [&] { return scene.inspect("town")["meta"]["code"] == hash; });

  CHECK(must(scene.join("ada", "hero", "town"))["is_new"] == Value(false));
  must(scene.join("ada", "hero", "farm"));
  CHECK(must(scene.as("ada", "profile.get", {{"game", "hero"}}))["data"]["gold"] == 5000);
  const Value kept = scene.await_failures(1)[0];
  CHECK(kept["kind"] == "player");
  CHECK(kept["data"]["gold"] == 70);
  must(scene.deploy(edited(hero_game, "player+chunks", "player"), true));
}

TEST_CASE("only a forced deploy makes a world drop the chunks that it has kept") {
  const std::string saving = R"(return {
    id = "land", save = "chunks",
    init = function(world) world.chunks["0,0"] = { house = true } end,
  })";
  const std::string forgetful = edited(saving, R"("chunks")", R"("none")");
  Scene scene({{"land", saving}});
  scene.create("land", "w");
  const auto keeps_house = [&](const std::string& source, bool force) {
    const Value hash = source.empty() ? Value() : must(scene.deploy(source, force))["hash"];
    wait_until("the world runs it", [&] {
      must(scene.join("ada", "land", "w"));
      return hash.is_null() || scene.inspect("w")["meta"]["code"] == hash;
    });
    must(scene.as("ada", "world.leave", {{"world", "w"}}));
    return scene.inspect("w")["chunks"] != Value(Map{});
  };
  scene.cluster.kill_all();
  scene.cluster.folder().write("games/land.lua", forgetful);
  scene.cluster.start();
  CHECK(keeps_house("", false));
  CHECK(keeps_house(forgetful + "-- one", false));
  CHECK(!keeps_house(forgetful + "-- two", true));
}

TEST_CASE("a profile keeps any number of stats") {
  const std::string many = R"(return { id = "many", commands = { win = function(world, user, input)
    for i = 1, 100 do world:award("ada", "s" .. (100 * input + i), 1, { scope = "profile" }) end
  end } })";
  const Scene scene({{"many", many}});
  scene.create("many", "w");
  for (int hundred = 0; hundred < 11; ++hundred) must(scene.run("w", "win", hundred));
  wait_until("all have come", [&] {
    return must(scene.as("ada", "leaderboard.stats", {{"game", "many"}}))["stats"]
               .as<Map>()
               .size() == 1100;
  });
}

}  // namespace tenure::testing
