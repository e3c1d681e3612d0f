// Damage that a node finds as it starts: to its log, or to the list of its table files.
#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "tests/disks/kit/files.hpp"
#include "tests/disks/kit/operator.hpp"
#include "tests/disks/kit/vault.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;

constexpr int acknowledged = 400;

Transfer nth_transfer(int number) {
  return {1 + (number % 100), 1 + (number * 7 % 97), 1 + (number % 3)};
}

// One at a time, so that the log has many records.
void play_one_bank(Cluster& cluster) {
  cluster.start();
  open_world(cluster, "w", {"ada"});
  auto ada = cluster.connect("a", "ada");
  for (int i = 0; i < acknowledged; ++i) {
    or_throw(ada.call("world.command", nth_transfer(i).request("w"), patience));
  }
}

Value bank_after(std::int64_t transfers) {
  Ledger ledger;
  for (int i = 0; i < transfers; ++i) {
    ledger.record(nth_transfer(i), Map{{"value", Map{{"transfers", i + 1}}}});
  }
  return ledger.replay();
}

// Gives what a salvage says that it would do.
std::string require_refusal(const Cluster& cluster, const std::string& named) {
  const Fingerprints before = fingerprints(cluster.data("a"));
  CHECK_THAT(failure_of(run_node(cluster, "a")), Contains(named) && Contains("tenure salvage"));
  REQUIRE(fingerprints(cluster.data("a")) == before);
  const std::string report = output_of(command({"salvage", "--data", cluster.data("a")}));
  CHECK_THAT(report, Contains(named) && Contains("--keep"));
  REQUIRE(fingerprints(cluster.data("a")) == before);
  return report;
}

// Gives the number of transfers that are left.
std::int64_t salvage_bank(Cluster& cluster) {
  output_of(with_config(cluster, {"salvage", "--keep"}));
  CHECK(std::filesystem::exists(cluster.data("a") / "store.damaged-1"));
  cluster.start();
  output_of(with_config(cluster, {"verify"}));
  const Result<Value> world = cluster.admin("a", "admin.inspect", {{"world", "w"}});
  if (!world && world.error().code == Code::world_not_found) return 0;
  const auto kept = must(world)["state"]["transfers"].as<std::int64_t>();
  REQUIRE((*world)["state"] == bank_after(kept));
  must(
      cluster.call("a", "ada", "world.command", nth_transfer(static_cast<int>(kept)).request("w")));
  REQUIRE(state_of(cluster, "a", "w") == bank_after(kept + 1));
  return kept;
}

}  // namespace

TEST_CASE("a damaged log stops a single node until a salvage keeps what came before") {
  const bool is_killed = GENERATE(true, false);
  Cluster cluster(vault_options(1));
  play_one_bank(cluster);
  if (!is_killed) stop_cleanly(cluster);
  cluster.kill("a");
  const TempDir whole;
  copy_over(cluster.data("a"), whole.path());

  using enum Harm::Kind;
  for (const Harm::Kind kind : {flip_bit, zero_page, cut, remove}) {
    copy_over(whole.path(), cluster.data("a"));
    const Harm harm = harm_to_log(kind, cluster.data("a"));
    CAPTURE(is_killed, harm.describe());
    harm.inflict();
    const std::string report = require_refusal(cluster, harm.file.filename());
    CAPTURE(report);
    const std::int64_t kept = salvage_bank(cluster);
    if (is_killed) {
      CHECK_THAT(report, Contains("Lost:"));
      CHECK(kept >= (kind == remove ? 0 : acknowledged / 4));
    } else {
      CHECK_THAT(report, Contains("Nothing that was acknowledged is lost"));
      CHECK(kept == acknowledged);
    }
    cluster.kill("a");
  }
}

TEST_CASE("a MANIFEST that is cut short is named and a salvage loses nothing") {
  Cluster cluster(vault_options(1));
  play_one_bank(cluster);
  stop_cleanly(cluster);
  const TempDir whole;
  copy_over(cluster.data("a"), whole.path());
  const Path manifest = files_like(cluster.data("a"), "MANIFEST-").back();
  const std::uint64_t size = std::filesystem::file_size(manifest);

  // Its last record names no table file, so a cut within that loses nothing and is let pass.
  for (const std::uint64_t end : {std::uint64_t{0}, size / 4, size / 2}) {
    CAPTURE(end, size);
    copy_over(whole.path(), cluster.data("a"));
    Harm{Harm::Kind::cut, manifest, end}.inflict();
    require_refusal(cluster, "MANIFEST");
    CHECK(salvage_bank(cluster) == acknowledged);
    cluster.kill("a");
  }
}

TEST_CASE("two damaged logs of three serve nothing old and are refilled from the third") {
  using enum Harm::Kind;
  const auto kinds = GENERATE(std::pair(flip_bit, cut), std::pair(zero_page, remove));
  Cluster cluster(vault_options(3, {{"timing.request_timeout", R"("2s")"}}));
  play_one_bank(cluster);
  wait_until("every copy is in sync", [&] { return cluster.is_settled("a"); });
  cluster.kill_all();
  const std::map<NodeName, Harm> harms{{"a", harm_to_log(kinds.first, cluster.data("a"))},
                                       {"b", harm_to_log(kinds.second, cluster.data("b"))}};
  const auto is_set_aside = [&](const NodeName& name) {
    return std::filesystem::exists(cluster.data(name) / "store.damaged-1");
  };
  for (const auto& [name, harm] : harms) {
    harm.inflict();
    cluster.launch(name);
  }
  wait_until("the two have met", [&] {
    return answers(cluster.url("a"), "/healthz") && metric(cluster, "a", "tenure_nodes_up") == 2;
  });
  REQUIRE(is_unknown_outcome(cluster.call("a", "ada", "world.get", {{"world", "w"}})));
  REQUIRE((is_set_aside("a") && is_set_aside("b")));

  cluster.launch("c");
  const Value first_answer = must(insist(cluster, "a", "world.get", {{"world", "w"}}));
  REQUIRE(first_answer["state"] == bank_after(acknowledged));
  cluster.start();
  for (const auto& [name, harm] : harms) {
    wait_until("the damaged store has gone", [&] {
      return !is_set_aside(name) && disk_of(cluster, name, "c")["state"] == Value("sound");
    });
    CHECK_THAT(to_json(disk_of(cluster, name, "c")["last_damage"]), Contains(harm.file.filename()));
    CHECK_THAT(output_of(with_config(cluster, {"status"})),
               Contains("Node " + name + " last found damage"));
  }
  output_of(with_config(cluster, {"verify"}));
  cluster.kill("c");
  REQUIRE(must(insist(cluster, "b", "world.get", {{"world", "w"}})) == first_answer);
}

}  // namespace tenure::testing
