// A world holds the maps of those who have left in its store, and the rules cannot tell.
#include <random>

#include "tests/disks/kit/operator.hpp"
#include "tests/safety/scene.hpp"

namespace tenure::testing {
namespace {

const std::string inn_game = R"(return {
  id = "inn",
  slots = 4,
  on_join = function(world, user, is_new)
    local guest = world.players[user]
    guest.visits = is_new and 1 or guest.visits + 1
  end,
  commands = {
    pack = function(world, user, input) world.players[user].bag = input end,
    tip = function(world, user, input)
      local guest = world.players[input.to]
      if guest then guest.visits = guest.visits + 100 end
      if input.refuse then return world:refuse("as_asked") end
      return guest and guest.visits
    end,
    strike = function(world, user, input)
      if world.players[input.to] then world.players[input.to] = nil end
      if input.fail then world.state.wall = string.rep("x", 5000) end
      return world.players[input.to] == nil
    end,
    census = function(world)
      local visits = {}
      for user, guest in pairs(world.players) do visits[user] = guest.visits end
      return visits
    end,
  },
})";

}  // namespace

TEST_CASE("the rules see former players as they were left across snapshots and restarts") {
  Scene scene({{"inn", inn_game}},
              {{"storage.snapshot_every", "5"}, {"scripts.state_bytes", "4096"}});
  scene.create("inn", "w");
  std::mt19937 random(1);
  Map visits;
  for (int step = 1; step <= 400; ++step) {
    const UserId user = "u" + std::to_string(random() % 12);
    const bool is_known = visits.contains(user);
    const auto count = [&](int more) { visits[user] = visits[user].number().value_or(0) + more; };
    CAPTURE(step, user);
    if (const auto action = random() % 8; action < 3) {
      REQUIRE(must(scene.join(user, "inn", "w"))["is_new"] == Value(!is_known));
      must(scene.as(user, "world.leave", {{"world", "w"}}));
      count(1);
    } else if (action < 5) {
      if (is_known) count(100);
      const Value tipped = must(scene.run("w", "tip", Map{{"to", user}}))["value"];
      REQUIRE(tipped.number() == (is_known ? visits[user].number() : std::nullopt));
    } else if (action < 6) {
      REQUIRE(!scene.run("w", "strike", Map{{"to", user}, {"fail", true}}));
    } else if (action < 7) {
      REQUIRE(!scene.run("w", "tip", Map{{"to", user}, {"refuse", true}}));
    } else {
      REQUIRE(must(scene.run("w", "strike", Map{{"to", user}}))["value"] == Value(true));
      visits.erase(user);
    }
    if (step % 100 != 0) continue;
    const Value census = must(scene.run("w", "census"))["value"];
    REQUIRE(census.as<Map>().size() == visits.size());
    for (const auto& [name, total] : visits) REQUIRE(census[name].number() == total.number());
    scene.cluster.kill_all();
    scene.cluster.start();
  }
}

#ifndef TENURE_SANITIZED
TEST_CASE("a world is loaded without its former players") {
  Scene scene({{"inn", inn_game}}, {{"storage.cache_bytes", R"("8MiB")"}});
  scene.create("inn", "w");
  // Each takes several megabytes in memory, and a hundredth of that on the disk.
  const Array bag(30'000, Map{{"n", 1}});
  for (int i = 0; i < 40; ++i) {
    const UserId user = "u" + std::to_string(i);
    must(scene.join(user, "inn", "w"));
    must(scene.as(user, "world.command", {{"world", "w"}, {"command", "pack"}, {"input", bag}}));
    must(scene.as(user, "world.leave", {{"world", "w"}}));
  }
  must(scene.admin("world.flush", {{"world", "w"}}));
  stop_cleanly(scene.cluster);
  scene.cluster.start();
  const auto memory = [&] { return metric(scene.cluster, "a", "process_resident_memory_bytes"); };
  const std::int64_t before = memory();
  CHECK(must(scene.run("w", "tip", Map{{"to", "u7"}}))["value"] == 101);
  CHECK(memory() - before < std::int64_t{60} << 20);
}
#endif

}  // namespace tenure::testing
