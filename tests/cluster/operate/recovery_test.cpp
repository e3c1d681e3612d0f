// Nodes go away and come back.
#include "tests/cluster/checks/checks.hpp"

namespace tenure::testing {
namespace {

std::map<NodeName, int> shards_owned(const Cluster& cluster, const NodeName& via) {
  std::map<NodeName, int> counts;
  const Value status = must(cluster.admin(via, "admin.status"));
  for (const Value& shard : status["shards"].as<Array>()) {
    if (shard["serving"] == Value(true)) ++counts[shard["owner"].as<std::string>()];
  }
  return counts;
}

bool lists_in_sync(const Cluster& cluster, const std::string& world, const NodeName& name) {
  const Value place = must(cluster.admin("a", "admin.locate", {{"world", world}}));
  return std::ranges::count(place["in_sync"].as<Array>(), Value(name)) == 1;
}

// Node c misses many transfers in many worlds, returns, and then has to serve some of them.
// Gives the number of snapshots that it took.
std::int64_t catch_up(Settings settings) {
  settings["timing.rebalance_after"] = R"("1s")";
  Cluster cluster({.settings = settings});
  cluster.start();
  std::map<std::string, Ledger> worlds;
  for (int i = 0; i < 24; ++i) worlds["w" + std::to_string(i)];
  auto ada = cluster.connect("a", "ada");
  for (auto& [world, ledger] : worlds) {
    open_world(cluster, world, {"ada"});
    make_transfers(ada, world, 5, ledger);
  }

  cluster.kill("c");
  for (auto& [world, ledger] : worlds) make_transfers(ada, world, 200, ledger);
  wait_until("c is out of sync", [&] { return !lists_in_sync(cluster, "w0", "c"); });
  cluster.start();
  for (const auto& [world, ledger] : worlds) REQUIRE(lists_in_sync(cluster, world, "c"));

  wait_until("c has its shards back", [&] { return shards_owned(cluster, "c")["c"] == 21; });
  int served_by_c = 0;
  for (const auto& [world, ledger] : worlds) {
    require_intact(state_of(cluster, "c", world), ledger);
    if (cluster.owner_of(world, "c") == "c") ++served_by_c;
  }
  REQUIRE(served_by_c > 0);
  return must(cluster.admin("c", "admin.status"))["snapshots_received"].as<std::int64_t>();
}

}  // namespace

TEST_CASE("every node is killed and restarted and all acknowledged moves are there") {
  const std::size_t nodes = GENERATE(1, 3);
  CAPTURE(nodes);
  Cluster cluster({.nodes = nodes});
  cluster.start();
  open_world(cluster, "w", {"ada"});
  auto ada = cluster.connect("a", "ada");
  Ledger ledger;
  make_transfers(ada, "w", 100, ledger);

  cluster.kill_all();
  cluster.start();
  for (const NodeName& name : cluster.names()) require_intact(state_of(cluster, name, "w"), ledger);
}

TEST_CASE("the first request after a restart sees the stored state") {
  const std::size_t nodes = GENERATE(1, 3);
  CAPTURE(nodes);
  Cluster cluster({.nodes = nodes});
  add_lab_game(cluster);
  cluster.start();
  open_world(cluster, "w", {"ada"}, "lab");
  must(cluster.call("a", "ada", "world.command", lab_command("w", "store", 7)));

  cluster.kill_all();
  for (const NodeName& name : cluster.names()) cluster.launch(name);
  Map add_one = lab_command("w", "add", 1);
  add_one["key"] = "once";
  REQUIRE(must(insist(cluster, "a", "world.command", add_one))["value"] == Value(8));
}

TEST_CASE("a node that was down catches up from the log") {
  CHECK(catch_up({}) == 0);
}

TEST_CASE("a node that was down for longer than the log catches up from a snapshot") {
  CHECK(catch_up({{"storage.log_bytes", "1024"}}) > 0);
}

TEST_CASE("with two of three nodes down nothing is acknowledged until they return") {
  const bool owner_survives = GENERATE(true, false);
  CAPTURE(owner_survives);
  Cluster cluster({.settings = {{"timing.request_timeout", R"("4s")"}}});
  cluster.start();
  open_world(cluster, "w", {"ada"});
  const NodeName owner = cluster.owner_of("w");
  const NodeName survivor = owner_survives ? owner : cluster.others(owner).front();
  auto ada = cluster.connect(survivor, "ada");
  Ledger ledger;
  make_transfers(ada, "w", 10, ledger);

  for (const NodeName& name : cluster.others(survivor)) cluster.kill(name);
  const Transfer doubtful{.amount = 7};
  must(ada.send("world.command", doubtful.request("w", "k")));
  must(ada.send("world.get", {{"world", "w"}}));
  must(ada.send("chat.send", {{"world", "w"}, {"channel", "all"}, {"body", "anyone?"}}));
  for (int i = 0; i < 3; ++i) {
    const Value reply = must(ada.receive(patience));
    CAPTURE(reply);
    REQUIRE(is_unknown_outcome(client::result_of(reply)));
  }
  REQUIRE(answers(cluster.url(survivor), "/healthz"));
  wait_until("the survivor is not ready",
             [&] { return !answers(cluster.url(survivor), "/readyz"); });

  cluster.start();
  ledger.record(doubtful,
                must(insist(cluster, survivor, "world.command", doubtful.request("w", "k"))));
  // The connection whose requests timed out is still good.
  make_transfers(ada, "w", 10, ledger);
  require_intact(state_of(cluster, survivor, "w"), ledger);
}

TEST_CASE("shards are spread over the nodes and go back to one that returns") {
  Cluster cluster({.settings = {{"timing.rebalance_after", R"("500ms")"}}});
  const auto await_fair_shares = [&] {
    wait_until("each node owns its share of the 64 shards", [&] {
      auto owned = shards_owned(cluster, "a");
      return owned["a"] + owned["b"] + owned["c"] == 64 &&
             std::min({owned["a"], owned["b"], owned["c"]}) >= 16;
    });
  };
  cluster.start();
  await_fair_shares();
  std::string world;
  for (int i = 0; i < 1000 && (world.empty() || cluster.owner_of(world) != "c"); ++i) {
    world = "w" + std::to_string(i);
  }
  REQUIRE(cluster.owner_of(world) == "c");
  open_world(cluster, world, {"ada"});
  Load load(cluster.connect("a", "ada"), {.world = world, .in_flight = 4});

  cluster.kill("c");
  wait_until("a and b own every shard", [&] {
    auto owned = shards_owned(cluster, "a");
    return owned["a"] + owned["b"] == 64;
  });
  cluster.start();
  await_fair_shares();
  wait_until("the world is back on c", [&] { return cluster.owner_of(world) == "c"; });
  load.await_more(100);
  const Ledger& ledger = load.stop();
  require_intact(state_of(cluster, "b", world), ledger);
}

}  // namespace tenure::testing
