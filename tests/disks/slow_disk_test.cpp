// One node's syncs take 900 ms, and later are quick again.
#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "tests/disks/kit/operator.hpp"
#include "tests/disks/kit/vault.hpp"

namespace tenure::testing {
namespace {

struct Duties {
  std::size_t owns = 0;
  std::size_t in_sync = 0;
};

Duties duties_of(const Cluster& cluster, const NodeName& name) {
  const Value status = must(cluster.admin("a", "admin.status"));
  Duties duties;
  for (const Value& shard : status["shards"].as<Array>()) {
    duties.owns += shard["owner"] == Value(name) ? 1 : 0;
    duties.in_sync += std::ranges::count(shard["in_sync"].as<Array>(), Value(name));
  }
  return duties;
}

}  // namespace

TEST_CASE("a node with a slow disk gives up its shards and copies until the disk is quick again") {
  Cluster cluster(vault_options(3, {{"timing.rebalance_after", R"("1s")"}}));
  const auto sign = cluster.folder().path() / "slow";
  cluster.launch_through("c", preloading("slow_while", "SLOW_WHILE=" + sign.string()));
  cluster.start();
  wait_until("node c owns a shard", [&] { return duties_of(cluster, "c").owns > 0; });
  std::string world = "w";
  while (cluster.owner_of(world) != "c") world += "w";
  open_world(cluster, world, {"ada"});
  Load load(cluster.connect("a", "ada"), {.world = world, .in_flight = 2});
  load.await_more(20);

  cluster.folder().write("slow", "");
  wait_until("node c has stepped aside", [&] {
    const Duties duties = duties_of(cluster, "c");
    return duties.owns == 0 && duties.in_sync == 0 &&
           disk_of(cluster, "c", "a")["state"] == Value("slow");
  });
  CHECK(metric(cluster, "c", "tenure_disk_slow") == 1);
  CHECK_THAT(run_tenure(cluster, {"status"}).output,
             Catch::Contains("degraded") && Catch::Contains("node c has a slow disk"));
  const Map move{{"world", world}, {"node", "c"}};
  CHECK_THAT(error_of(cluster.admin("a", "admin.move", move)).message,
             Catch::Contains("slow disk"));
  // At the pace of its disk these would outlast the harness's patience.
  load.await_more(500);
  CHECK(duties_of(cluster, "c").in_sync == 0);

  std::filesystem::remove(sign);
  wait_until("node c is back", [&] {
    return cluster.is_settled("a") && duties_of(cluster, "c").owns > 0 &&
           disk_of(cluster, "c", "a")["state"] == Value("sound");
  });
  const Ledger& ledger = load.stop();
  require_intact(state_of(cluster, "c", world), ledger);
  output_of(with_config(cluster, {"verify"}));
}

}  // namespace tenure::testing
