// What a node loads when it starts again.
#include "tests/cluster/checks/checks.hpp"
#include "tests/disks/kit/operator.hpp"
#include "tests/disks/kit/vault.hpp"

namespace tenure::testing {

TEST_CASE("a restart loads none of the worlds that were idle in memory") {
  constexpr int idle = 300;
  const bool is_killed = GENERATE(true, false);
  CAPTURE(is_killed);
  Cluster cluster(vault_options(1, {{"cluster.shards", "1"}, {"timing.evict_after", R"("1h")"}}));
  add_vault_game(cluster);
  cluster.start();
  open_vaults(cluster, idle);
  await_rest(cluster);
  REQUIRE(metric(cluster, "a", "tenure_actors") >= idle);
  // The shard's alarms ring in order, so this one shows that the node has seen to all before it.
  const Map remind{{"world", "v0"}, {"command", "remind"}, {"input", 1000}};
  const Value seq = must(cluster.admin("a", "admin.command", remind))["seq"];
  if (!is_killed) stop_cleanly(cluster);
  cluster.kill("a");

  cluster.start();
  wait_until("the timer has fired", [&] {
    const Value page = must(cluster.admin("a", "admin.worlds", {{"limit", 1}}));
    return page["worlds"][std::size_t{0}]["seq"] != seq;
  });
  // The world with the timer, the lobby that it may write to, and the deployed code.
  CHECK(metric(cluster, "a", "tenure_activations_total") <= 3);
  CHECK(must(notes_in(cluster, vault(idle - 1))) == first_notes(vault(idle - 1), 1));
}

}  // namespace tenure::testing
