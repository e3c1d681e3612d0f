// What a world keeps and does with no client: chunks, wakes and ticks. And an admin's commands.
#include "tests/cluster/follower.hpp"

namespace tenure::testing {
namespace {

const Settings quick_eviction{{"timing.evict_after", R"("200ms")"}};

Timestamp wall_clock_now() {
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<Millis>(since_1970).count();
}

void await_eviction(const Cluster& cluster, const NodeName& owner) {
  wait_until("the world has left memory",
             [&] { return must(cluster.admin(owner, "admin.status"))["active_actors"] == 0; });
}

void add_metronome_game(const Cluster& cluster) {
  cluster.folder().write("games/metronome.lua", R"(return {
  id = "metronome",
  tick_rate = 20,
  init = function(world) world.state.ticks = 0 end,
  on_tick = function(world)
    world.state.ticks = world.state.ticks + 1
    for i = 1, world.state.burst or 0 do world:emit("spark", i) end
    world.state.burst = nil
    world:award("ada", "ticks", 1)
  end,
  commands = { burst = function(world, user, input) world.state.burst = input end },
})");
}

// Read from the game's leaderboard, so that the world hears nothing of it.
std::int64_t score_of(const Cluster& cluster, const NodeName& via, const std::string& game,
                      const std::string& stat) {
  const Value top = must(insist(cluster, via, "leaderboard.top", {{"game", game}, {"stat", stat}}));
  const auto* value = top["entries"][0]["value"].get_if<std::int64_t>();
  return value != nullptr ? *value : 0;
}

}  // namespace

TEST_CASE("chunks outlive eviction and a failover") {
  Cluster cluster({.settings = quick_eviction});
  add_stage_game(cluster);
  cluster.start();
  open_world(cluster, "w", {"ada"}, "stage");
  const NodeName owner = cluster.owner_of("w");
  auto ada = cluster.connect(cluster.others(owner).front(), "ada");

  Array keys;
  for (int x = 0; x < 40; ++x) keys.emplace_back(std::to_string(x) + ",-3");
  Map expected;
  // Some of these steps end up in a snapshot, and the last ones only in the log.
  const auto paint_and_check = [&](int coats) {
    for (const Value& key : keys) {
      const Map paint = lab_command("w", "paint", Map{{"keys", Array{key}}});
      must(ada.call("world.command", paint, patience));
      expected[key.as<std::string>()] = Map{{"coats", coats}};
    }
    REQUIRE(must(ada.call("world.chunks", {{"world", "w"}, {"keys", keys}}))["chunks"] == expected);
  };
  paint_and_check(1);
  paint_and_check(2);
  await_eviction(cluster, owner);
  paint_and_check(3);

  const Value seq = must(ada.call("world.get", {{"world", "w"}}))["seq"];
  REQUIRE(must(ada.call("world.flush", {{"world", "w"}}))["seq"] == seq);
  REQUIRE(must(ada.call("world.get", {{"world", "w"}}))["seq"] == seq);
  must(ada.call("world.command", lab_command("w", "raze", keys.back())));
  cluster.kill_and_wipe(owner);
  const Map razed{{"world", "w"}, {"keys", Array{keys.back()}}};
  REQUIRE(must(ada.call("world.chunks", razed, patience))["chunks"] == Map{});
  expected.erase(keys.back().as<std::string>());
  keys.pop_back();
  paint_and_check(4);
}

TEST_CASE("a wake fires once with no client traffic") {
  const bool owner_dies = GENERATE(false, true);
  CAPTURE(owner_dies);
  Cluster cluster({.nodes = owner_dies ? 3U : 1U, .settings = quick_eviction});
  add_stage_game(cluster);
  cluster.start();
  open_world(cluster, "w", {"ada"}, "stage");
  const NodeName owner = cluster.owner_of("w");
  const NodeName via = owner_dies ? cluster.others(owner).front() : owner;

  const Timestamp asked_at = wall_clock_now();
  must(cluster.call(via, "ada", "world.command", lab_command("w", "remind", 1500)));
  owner_dies ? cluster.kill_and_wipe(owner) : await_eviction(cluster, owner);
  wait_until("the wake has fired", [&] { return score_of(cluster, via, "stage", "wakes") > 0; });
  const Value state = state_of(cluster, via, "w");
  REQUIRE(state["woken"] == 1);
  REQUIRE(state["woken_at"].as<std::int64_t>() >= asked_at + 1500);
}

TEST_CASE("ticks go on under a new owner and stop in an empty world") {
  Cluster cluster;
  add_metronome_game(cluster);
  cluster.start();
  open_world(cluster, "w", {"ada"}, "metronome");
  const NodeName owner = cluster.owner_of("w");
  const NodeName via = cluster.others(owner).front();
  const auto ticks = [&] { return score_of(cluster, via, "metronome", "ticks"); };

  wait_until("the world ticks", [&] { return ticks() > 0; });
  const auto before = state_of(cluster, via, "w")["ticks"].as<std::int64_t>();
  cluster.kill_and_wipe(owner);
  wait_until("the world ticks again", [&] { return ticks() > before + 40; });

  const Map world{{"world", "w"}};
  must(insist(cluster, via, "world.leave", world));
  const Value meta = must(cluster.admin(via, "world.meta", world));
  std::this_thread::sleep_for(Millis(300));
  REQUIRE(must(cluster.admin(via, "world.meta", world)) == meta);
  // All steps but the first two and the last were ticks, and each was awarded once.
  wait_until("every tick is counted", [&] { return Value(ticks() + 2) == meta["seq"]; });
}

TEST_CASE("a thousand events of one tick all arrive in order") {
  Cluster cluster({.nodes = 1});
  add_metronome_game(cluster);
  cluster.start();
  open_world(cluster, "w", {"ada"}, "metronome");
  Follower ada(cluster.connect("a", "ada"), "world.subscribe", {{"world", "w"}});
  must(cluster.call("a", "ada", "world.command", lab_command("w", "burst", 1000)));

  while (ada.next()["event"] != "event") {
  }
  const Value seq = ada.frames().back()["seq"];
  ada.reach(seq.as<std::int64_t>());
  Array sparks;
  for (int i = 1; i <= 1000; ++i) sparks.emplace_back(i);
  REQUIRE(ada.column("event", "data") == sparks);
  REQUIRE(ada.column("event", "seq") == Array(1000, seq));
}

TEST_CASE("an idle world pushes and writes nothing") {
  Cluster cluster({.nodes = 1, .settings = quick_eviction});
  add_stage_game(cluster);
  cluster.start();
  open_world(cluster, "w", {"ada"}, "stage");
  Follower ada(cluster.connect("a", "ada"), "world.subscribe", {{"world", "w"}});
  const auto logged_bytes = [&] {
    std::uintmax_t bytes = 0;
    for (const auto& file : std::filesystem::recursive_directory_iterator(cluster.data("a"))) {
      if (file.path().extension() == ".log") bytes += file.file_size();
    }
    return bytes;
  };
  wait_until("nothing is written for a second", [&] {
    const std::uintmax_t before = logged_bytes();
    std::this_thread::sleep_for(Millis(1000));
    return before > 0 && logged_bytes() == before;
  });
  ada.reach(must(cluster.call("a", "ada", "world.command", lab_command("w", "set", 1)))["seq"]
                .as<std::int64_t>());
  REQUIRE(ada.frames().size() == 2);
}

TEST_CASE("a world returns a profile when it is recalled and keeps it when another refuses") {
  Cluster cluster({.nodes = 1});
  cluster.folder().write("games/inn.lua", R"(return {
  id = "inn", config = { shut = { type = "boolean", optional = true } },
  save = "player",
  init = function(world, config) world.state.shut = config.shut end,
  on_join = function(world, user)
    world.players[user].nights = (world.players[user].nights or 0) + 1
    world:award(user, "nights", 1, { scope = "profile" })
    if world.state.shut then return world:refuse("shut") end
  end,
})");
  cluster.start();
  auto ada = cluster.connect("a", "ada");
  const auto join = [&](const char* world) {
    return ada.call("world.join", {{"game", "inn"}, {"world", world}}, patience);
  };
  must(ada.call("world.create", fields(R"({"game": "inn", "world": "open"})")));
  must(ada.call("world.create",
                fields(R"({"game": "inn", "world": "shut", "config": {"shut": true}})")));
  REQUIRE(must(join("open"))["is_new"] == Value(true));
  Follower guest(cluster.connect("a", "ada"), "world.subscribe", {{"world", "open"}});
  REQUIRE(guest.next()["view"]["player"]["nights"] == 1);

  REQUIRE(error_of(join("shut")).reason == "shut");
  must(ada.call("presence.list", {{"world", "open"}}));
  must(ada.call("world.create", fields(R"({"game": "inn", "world": "next"})")));
  must(join("next"));
  REQUIRE(guest.next()["code"] == "not_member");
  REQUIRE(error_of(ada.call("presence.list", {{"world", "open"}})).code == Code::not_member);
  cluster.kill("a");
  cluster.start();
  ada = cluster.connect("a", "ada");
  REQUIRE(must(ada.call("profile.get", {{"game", "inn"}}))["data"]["nights"] == 2);
  REQUIRE(must(join("open"))["is_new"] == Value(false));
  wait_until("all three nights are counted", [&] {
    return must(ada.call("leaderboard.stats", {{"game", "inn"}}))["stats"]["nights"] == 3;
  });
}

TEST_CASE("only an admin runs commands as another or with a scope") {
  Cluster cluster({.nodes = 1});
  add_stage_game(cluster);
  cluster.start();
  open_world(cluster, "w", {"ada"}, "stage");

  must(cluster.admin("a", "admin.command", lab_command("w", "set", 1)));
  Map hide = lab_command("w", "hide", "a gift");
  hide["user"] = "ada";
  must(cluster.admin("a", "admin.command", hide));
  const Value view = must(cluster.call("a", "ada", "world.get", {{"world", "w"}}));
  REQUIRE(view["state"]["value"] == 1);
  REQUIRE(view["player"]["secret"] == "a gift");

  Map paint = lab_command("w", "paint", Map{{"keys", Array{"1,1"}}});
  paint["scope"] = Map{{"chunk_keys", Array{"0,0"}}};
  REQUIRE(error_of(cluster.admin("a", "admin.command", paint)).code == Code::scope_escape);
  paint["scope"] = Map{{"chunk_keys", Array{"1,1"}}};
  for (const char* op : {"world.command", "admin.command", "admin.close"}) {
    REQUIRE(error_of(cluster.call("a", "ada", op, paint)).code == Code::forbidden);
  }
  must(cluster.admin("a", "admin.command", paint));
  REQUIRE(must(cluster.admin(
              "a", "world.chunks",
              fields(R"({"world": "w", "keys": ["1,1"]})")))["chunks"]["1,1"]["coats"] == 1);
}

}  // namespace tenure::testing
