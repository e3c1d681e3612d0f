// Members who have gone do not keep a world busy, full or waiting.
#include "tests/safety/scene.hpp"

namespace tenure::testing {
namespace {

const std::string clock_game = R"(return {
  id = "clock", tick_rate = 50, -- more
  init = function(world) world.state = { ticks = 0, longest = 0 } end,
  on_tick = function(world, dt) world.state.ticks = world.state.ticks + 1 end,
})";

const Settings soon_absent{{"timing.absent_after", R"("300ms")"},
                           {"timing.unseat_after", R"("600ms")"}};

std::int64_t ticks_of(const Scene& scene, const std::string& world) {
  return scene.inspect(world)["state"]["ticks"].as<std::int64_t>();
}

// A world that always ticks is the clock by which the others are watched.
void let_ticks_pass(const Scene& scene, std::int64_t count) {
  const std::int64_t goal = ticks_of(scene, "always") + count;
  wait_until("time has passed", [&] { return ticks_of(scene, "always") >= goal; });
}

Scene with_clock(std::map<std::string, std::string> games) {
  games["always"] =
      edited(edited(clock_game, R"("clock")", R"("always")"), "-- more", "count_absent = true,");
  return Scene(games, soon_absent);
}

void start_clock(const Scene& scene) {
  scene.create("always", "always");
  must(scene.join("ghost", "always", "always"));
}

bool stands_still(const Scene& scene, const std::string& world) {
  const std::int64_t before = ticks_of(scene, world);
  let_ticks_pass(scene, 25);
  return ticks_of(scene, world) == before;
}

}  // namespace

TEST_CASE("a world ticks only while a member is there") {
  Scene scene = with_clock({{"clock", clock_game}});
  start_clock(scene);
  scene.create("clock", "w");
  must(scene.join("ada", "clock", "w"));
  {
    auto ada = scene.cluster.connect("a", "ada");
    must(ada.call("world.subscribe", {{"world", "w"}}));
    let_ticks_pass(scene, 40);
    CHECK_FALSE(stands_still(scene, "w"));
  }
  wait_until("it stops", [&] { return stands_still(scene, "w"); });
  let_ticks_pass(scene, 75);

  const std::int64_t ticks = ticks_of(scene, "w");
  scene.cluster.kill_all();
  scene.cluster.start();
  CHECK(stands_still(scene, "w"));
  CHECK(ticks_of(scene, "w") == ticks);
  wait_until("a request sets it going", [&] {
    must(scene.as("ada", "world.get", {{"world", "w"}}));
    return ticks_of(scene, "w") > ticks;
  });
}

TEST_CASE("a full singleton frees the seats of those long absent and keeps their data") {
  const Scene scene = with_clock({{"hall", R"(return {
    id = "hall", matchmaking = "singleton", slots = 3,
    on_join = function(world, user) local me = world.players[user]; me.visits = (me.visits or 0) + 1 end,
  })"}});
  start_clock(scene);
  const Map hall{{"game", "hall"}};
  const auto world = must(scene.as("gone", "world.join", hall))["world"].as<std::string>();
  auto ada = scene.cluster.connect("a", "ada");
  must(ada.call("world.join", hall));
  must(ada.call("world.subscribe", {{"world", world}}));
  let_ticks_pass(scene, 50);
  CHECK(scene.inspect(world)["members"] == json(R"(["gone", "ada"])"));

  for (const UserId user : {"bob", "cat", "dan", "gone"}) {
    wait_until("there is a seat", [&] { return scene.as(user, "world.join", hall).ok(); });
  }
  const Value after = scene.inspect(world);
  CHECK(after["members"][0] == "ada");
  CHECK(after["players"]["gone"]["visits"] == 2);
}

TEST_CASE("a match starts only with players who are there") {
  const Scene scene({{"pair", R"(return { id = "pair", match = { seats = 3 } })"}}, soon_absent);
  scene.create("pair", "w");
  std::map<UserId, client::Client> players;
  const auto sit = [&](const UserId& user) {
    auto& player = players.emplace(user, scene.cluster.connect("a", user)).first->second;
    must(player.send("world.join", {{"game", "pair"}, {"world", "w"}}));
    must(player.call("world.subscribe", {{"world", "w"}}));
  };
  sit("ada");
  sit("gone");
  players.erase("gone");
  wait_until("the seat is free",
             [&] { return scene.inspect("w")["members"] == json(R"(["ada"])"); });
  sit("bob");
  sit("cat");
  CHECK(scene.inspect("w")["public"]["match"]["seats"] == json(R"(["ada", "bob", "cat"])"));
}

}  // namespace tenure::testing
