// Damage to one of several table files: who finds it, and how a cluster mends it.
#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "tests/disks/kit/files.hpp"
#include "tests/disks/kit/operator.hpp"
#include "tests/disks/kit/vault.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;

constexpr int table_vaults = 8;
constexpr int table_rounds = 3;
const std::string struck = vault(3);

// Each round gives every world a note, and one of them ten players, and ends with a clean stop of
// that node, which writes a table file. The node is left stopped.
void write_table_files(Cluster& cluster, const NodeName& name) {
  add_vault_game(cluster);
  for (int round = 0; round < table_rounds; ++round) {
    cluster.start();
    if (round == 0) open_vaults(cluster, table_vaults);
    for (int i = 0; i < 10; ++i) {
      must(join_vault(cluster, "u" + std::to_string((10 * round) + i), struck));
    }
    for (int i = 0; round > 0 && i < table_vaults; ++i) add_note(cluster, vault(i), round);
    await_eviction(cluster);
    stop_cleanly(cluster, name);
  }
  REQUIRE(files_like(cluster.data(name), "", ".sst").size() >= table_rounds);
}

void flip_later_table(const Cluster& cluster, const NodeName& name) {
  const std::vector<Path> harmed = flip_in_tables(cluster.data(name), note_of(struck, 1));
  REQUIRE(harmed.front() != files_like(cluster.data(name), "", ".sst").front());
}

void require_whole_vaults(const Cluster& cluster, const NodeName& via) {
  for (int i = 0; i < table_vaults; ++i) {
    REQUIRE(must(notes_in(cluster, vault(i), via)) == first_notes(vault(i), table_rounds));
  }
  const Value world = must(cluster.admin(via, "admin.inspect", {{"world", struck}}));
  REQUIRE(world["players"].as<Map>().size() == std::size_t{10} * table_rounds);
}

void give_struck_world_to(const Cluster& cluster, const NodeName& name) {
  must(cluster.admin("a", "admin.move", {{"world", struck}, {"node", name}}));
  wait_until("node " + name + " owns the world",
             [&] { return cluster.owner_of(struck, name) == name && cluster.is_settled(name); });
  must(cluster.admin("a", "admin.move", {{"world", struck}, {"undo", true}}));
}

// Only a request, a backup or a copy that is being filled can find it: the scrub has passed.
void damage_owner_unnoticed(Cluster& cluster) {
  write_table_files(cluster, "b");
  cluster.start();
  give_struck_world_to(cluster, "b");
  await_first_scrub(cluster, "b");
  flip_later_table(cluster, "b");
  REQUIRE(metric(cluster, "b", "tenure_damage_found_total") == 0);
}

void require_refill_of_b(const Cluster& cluster) {
  wait_until("node b is mended", [&] {
    const Value disk = disk_of(cluster, "b", "a");
    return disk["repairs"].number() > 0 && disk["state"] == Value("sound") &&
           cluster.is_settled("a") && cluster.is_settled("b");
  });
  CHECK_THAT(output_of(with_config(cluster, {"status"})),
             Contains("Node b last found damage") && Contains(struck));
  CHECK(metric(cluster, "b", "tenure_repairs_total") > 0);
  output_of(with_config(cluster, {"verify"}));
  give_struck_world_to(cluster, "b");
  require_whole_vaults(cluster, "b");
}

}  // namespace

TEST_CASE("a damaged table file is found by a load and a backup and verify and the scrub") {
  Cluster whole(vault_options(1));
  write_table_files(whole, "a");
  // With a quick eviction, each poll of the bans would count as an activation.
  Cluster cluster(vault_options(1, {{"timing.evict_after", R"("600s")"}}));
  add_vault_game(cluster);

  for (const std::string finder : {"load", "backup", "verify", "scrub"}) {
    CAPTURE(finder);
    copy_over(whole.data("a"), cluster.data("a"));
    if (finder == "scrub") flip_later_table(cluster, "a");
    cluster.start();
    await_first_scrub(cluster, "a");
    if (finder != "scrub") {
      REQUIRE(metric(cluster, "a", "tenure_damage_found_total") == 0);
      flip_later_table(cluster, "a");
    }
    if (finder == "load") {
      REQUIRE(error_of(notes_in(cluster, struck)).code == Code::corrupt);
    } else if (finder == "backup") {
      CHECK_THAT(failure_of(with_config(cluster, {"backup", cluster.folder().path() / "backup"})),
                 Contains(struck));
    } else if (finder == "verify") {
      CHECK_THAT(failure_of(with_config(cluster, {"verify"})), Contains(struck));
    }
    wait_until("the status names the world", [&] {
      return to_json(disk_of(cluster, "a", "a")["corrupt"]).find(struck) != std::string::npos;
    });
    CHECK(disk_of(cluster, "a", "a")["state"] == Value("damaged"));
    // The deployed code and the bans are always loaded.
    if (finder != "load") CHECK(metric(cluster, "a", "tenure_activations_total") <= 2);
    CHECK_THAT(run_tenure(cluster, {"status"}).output, Contains("degraded") && Contains(struck));
    cluster.kill("a");
  }
}

// That is where a scan of RocksDB skips rows and reports no error.
TEST_CASE("a flipped bit in the first block of a later table file hides no row") {
  Cluster cluster(vault_options(1));
  write_table_files(cluster, "a");
  const TempDir whole;
  copy_over(cluster.data("a"), whole.path());
  const Path backup = cluster.folder().path() / "backup";
  cluster.start();
  output_of(with_config(cluster, {"backup", backup}));
  const auto all_rows = rows_of_backup(backup);
  cluster.kill("a");
  copy_over(whole.path(), cluster.data("a"));
  const std::vector<Path> tables = files_like(cluster.data("a"), "", ".sst");

  for (std::size_t i = 1; i < tables.size(); ++i) {
    CAPTURE(tables[i]);
    copy_over(whole.path(), cluster.data("a"));
    Harm{Harm::Kind::flip_bit, tables[i], 8}.inflict();
    cluster.start();
    await_first_scrub(cluster, "a");
    // A table file starts with the shards' roots, of which its end has a second copy.
    std::filesystem::remove(backup);
    output_of(with_config(cluster, {"backup", backup}));
    REQUIRE((rows_of_backup(backup) == all_rows));
    require_whole_vaults(cluster, "a");
    cluster.kill("a");
  }
}

TEST_CASE("the scrub finds a damaged copy and the cluster refills it") {
  Cluster cluster(vault_options(3));
  write_table_files(cluster, "b");
  flip_later_table(cluster, "b");
  cluster.start();
  require_refill_of_b(cluster);
}

TEST_CASE("a client of a damaged owner gets the right answer from another copy") {
  Cluster cluster(vault_options(3));
  damage_owner_unnoticed(cluster);
  require_whole_vaults(cluster, "b");
  require_refill_of_b(cluster);
}

TEST_CASE("a backup takes what is damaged at the owner from another copy") {
  Cluster cluster(vault_options(3));
  damage_owner_unnoticed(cluster);
  const Path backup = cluster.folder().path() / "backup";
  output_of(with_config(cluster, {"backup", backup}));
  require_refill_of_b(cluster);

  Cluster restored(vault_options(1));
  add_vault_game(restored);
  output_of(with_config(restored, {"restore", backup}));
  restored.start();
  require_whole_vaults(restored, "a");
}

TEST_CASE("a wiped node gets no snapshot with a gap from a damaged owner") {
  Cluster cluster(vault_options(3, {{"storage.log_bytes", "1024"}}));
  damage_owner_unnoticed(cluster);
  cluster.kill_and_wipe("c");
  cluster.start();
  CHECK(must(cluster.admin("c", "admin.status"))["snapshots_received"].number() > 0);
  give_struck_world_to(cluster, "c");
  require_whole_vaults(cluster, "c");
  CAPTURE(cluster.log("b"), cluster.log("c"));
  CHECK(metric(cluster, "c", "tenure_damage_found_total") == 0);
  require_refill_of_b(cluster);
}

}  // namespace tenure::testing
