// A node whose wall clock jumps, and messages between worlds.
#include "tests/cluster/follower.hpp"

namespace tenure::testing {
namespace {

void add_timekeeper_game(const Cluster& cluster) {
  cluster.folder().write("games/keeper.lua", R"(return {
  id = "keeper",
  tick_rate = 20,
  init = function(world) world.state = { time = 0, rang = 0, got = array() } end,
  on_tick = function(world) world.state.time = world:now() end,
  on_wake = function(world) world.state.rang = world.state.rang + 1 end,
  on_message = function(world, from, name, data) table.insert(world.state.got, data) end,
  commands = {
    remind = function(world) world:wake_at(world:now() + 100, "bell") return world:now() end,
    post = function(world, _, input) world:send(input.to, "count", input.n) end,
  },
})");
}

void open_keeper_world(const Cluster& cluster, const std::string& world) {
  for (const char* op : {"world.create", "world.join"}) {
    must(cluster.call("a", "ada", op, {{"game", "keeper"}, {"world", world}}));
  }
}

}  // namespace

TEST_CASE("a wall clock that jumps either way stops nothing and turns no world's time back") {
  Cluster cluster({.settings = {{"timing.suspect_after", R"("30s")"},
                                {"timing.slow_copy_after", R"("30s")"},
                                {"chat.min_interval", R"("1ms")"}}});
  add_timekeeper_game(cluster);
  for (const NodeName& name : cluster.names()) cluster.shift_clock(name, std::chrono::seconds(0));
  cluster.start();
  open_keeper_world(cluster, "w");
  const NodeName owner = cluster.owner_of("w");
  const NodeName via = cluster.others(owner).front();
  const Value lease = must(cluster.admin(via, "admin.locate", {{"world", "w"}}));
  Follower follower(cluster.connect(via, "ada"), "world.subscribe", {{"world", "w"}});
  follower.next();

  std::int64_t time = 0;
  std::int64_t bells = 0;
  const auto play_on = [&](const NodeName& gateway) {
    const Value reply =
        must(cluster.call(gateway, "ada", "world.command", lab_command("w", "remind")));
    const auto set_at = reply["value"].as<std::int64_t>();
    REQUIRE(set_at >= time);
    // In far less than the 50 seconds for which a clock that had stopped would stand still.
    for (++bells; follower.view()["state"]["rang"] != bells || time < set_at + 100;) {
      follower.next();
      const auto ticked_at = follower.view()["state"]["time"].as<std::int64_t>();
      REQUIRE(ticked_at >= std::exchange(time, ticked_at));
    }
    must(cluster.call(gateway, "ada", "presence.sync", {{"world", "w"}}));
    must(cluster.call(gateway, "ada", "chat.send",
                      {{"world", "w"}, {"channel", "all"}, {"body", "hi"}}));
  };
  for (const int shift : {0, -50, 0, 50}) {
    CAPTURE(shift);
    cluster.shift_clock(owner, std::chrono::seconds(shift));
    play_on(owner);
    play_on(via);
  }
  const auto real =
      std::chrono::duration_cast<Millis>(std::chrono::system_clock::now().time_since_epoch())
          .count();
  REQUIRE(time > real);
  for (const NodeName& name : cluster.names()) {
    REQUIRE(must(cluster.admin(name, "admin.locate", {{"world", "w"}}))["epoch"] == lease["epoch"]);
  }
  // The next owner's clock is far behind the world's.
  cluster.kill(owner);
  play_on(via);
}

TEST_CASE("messages between worlds arrive once and in order though the receiver's owner dies") {
  Cluster cluster;
  add_timekeeper_game(cluster);
  cluster.start();
  for (const char* world : {"mine", "hall"}) open_keeper_world(cluster, world);
  const NodeName owner = cluster.owner_of("hall");
  const NodeName via = cluster.others(owner).front();
  const auto post = [&](const char* to, int number) {
    must(cluster.call(via, "ada", "world.command",
                      lab_command("mine", "post", Map{{"to", to}, {"n", number}})));
  };
  post("nowhere", 0);
  Array sent;
  for (int number = 1; number <= 20; ++number) {
    post("hall", number);
    sent.emplace_back(number);
    if (number == 10) cluster.kill_and_wipe(owner);
  }
  wait_until("all have come", [&] {
    return state_of(cluster, via, "hall")["got"].as<Array>().size() >= sent.size();
  });
  REQUIRE(state_of(cluster, via, "hall")["got"] == sent);
}

}  // namespace tenure::testing
