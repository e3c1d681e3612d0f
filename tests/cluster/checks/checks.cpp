#include "tests/cluster/checks/checks.hpp"

namespace tenure::testing {

Map fields(std::string_view text) {
  return json(text).as<Map>();
}

void add_lab_game(const Cluster& cluster) {
  cluster.folder().write("games/lab.lua", R"(return {
  id = "lab", config = { start = { type = "any", optional = true } },
  slots = 2,
  init = function(world, config) world.state.value = config and config.start or 0 end,
  commands = {
    echo = function(world, user, input) return input end,
    store = function(world, user, input) world.state.value = input end,
    add = function(world, user, input)
      world.state.value = world.state.value + input
      return world.state.value
    end,
    debit_and_throw = function(world, user)
      world.state.value = world.state.value - 5
      world.players[user].debited = true
      error("the till is jammed")
    end,
    spin = function() while true do end end,
  },
})");
}

Map lab_command(const std::string& world, const std::string& command, Value input) {
  return {{"world", world}, {"command", command}, {"input", std::move(input)}};
}

Value state_of(const Cluster& cluster, const NodeName& via, const std::string& world) {
  return must(cluster.call(via, "ada", "world.get", {{"world", world}}))["state"];
}

void require_intact(const Value& state, const Ledger& ledger) {
  std::int64_t expected = 0;
  for (const std::int64_t counter : ledger.counters()) {
    if (counter != ++expected)
      FAIL("the counters should be 1 to N, but number " << expected << " is " << counter);
  }
  REQUIRE(state == ledger.replay());
  std::int64_t money = 0;
  for (const Value& balance : state["accounts"].as<Array>()) money += balance.as<std::int64_t>();
  REQUIRE(money == 100000);
}

bool is_unknown_outcome(const Result<Value>& result) {
  return !result &&
         (result.error().code == Code::unavailable || result.error().code == Code::timeout);
}

Result<Value> insist(const Cluster& cluster, const NodeName& via, std::string_view op,
                     const Map& request) {
  Result<Value> result;
  wait_until("node " + via + " settles a request", [&] {
    result = cluster.call(via, "ada", op, request);
    return !is_unknown_outcome(result);
  });
  return result;
}

}  // namespace tenure::testing
