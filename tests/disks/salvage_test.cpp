// Damage that takes whole pages of a table file, and what salvage, restore and recover make of it.
#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "tests/disks/kit/files.hpp"
#include "tests/disks/kit/operator.hpp"
#include "tests/disks/kit/vault.hpp"

namespace tenure::testing {
namespace {

constexpr int salvaged_vaults = 400;

// A restored store has all its state in one table file, which starts with the first shard's
// directory.
Path restore_many_vaults(Cluster& into) {
  Cluster source(vault_options(1));
  add_vault_game(source);
  source.start();
  open_vaults(source, salvaged_vaults);
  await_rest(source);
  const Path backup = into.folder().path() / "backup";
  output_of(with_config(source, {"backup", backup}));
  add_vault_game(into);
  output_of(with_config(into, {"restore", backup}));
  return backup;
}

Path largest_table(const Cluster& cluster) {
  return std::ranges::max(files_like(cluster.data("a"), "", ".sst"), {},
                          [](const Path& file) { return std::filesystem::file_size(file); });
}

int vaults_with(const Cluster& cluster, int notes) {
  int count = 0;
  for (int i = 0; i < salvaged_vaults; ++i) {
    const Result<Value> found = notes_in(cluster, vault(i));
    count += found && *found == first_notes(vault(i), notes) ? 1 : 0;
  }
  return count;
}

}  // namespace

TEST_CASE("a zeroed page costs only the worlds in it and a backup brings those back") {
  const bool is_killed = GENERATE(false, true);
  CAPTURE(is_killed);
  Cluster cluster(vault_options(1));
  const Path backup = restore_many_vaults(cluster);
  const Path table = largest_table(cluster);
  if (is_killed) {
    cluster.start();
    for (int i = 0; i < salvaged_vaults; ++i) add_note(cluster, vault(i), 1);
    cluster.kill_all();
  }
  Harm{Harm::Kind::zero_page, table, 0}.inflict();
  output_of(with_config(cluster, {"salvage", "--keep"}));
  cluster.start();
  const int kept = vaults_with(cluster, is_killed ? 2 : 1);
  CHECK(kept < salvaged_vaults);
  CHECK(kept >= salvaged_vaults - 12);

  stop_cleanly(cluster);
  output_of(with_config(cluster, {"restore", backup, "--damaged"}));
  cluster.start();
  CHECK(vaults_with(cluster, 1) == salvaged_vaults - (is_killed ? kept : 0));
  CHECK(vaults_with(cluster, 2) == (is_killed ? kept : 0));
}

TEST_CASE("a salvage says so when all that a restore gave is unreadable") {
  Cluster cluster(vault_options(1));
  restore_many_vaults(cluster);
  const Path table = largest_table(cluster);
  Harm{Harm::Kind::cut, table, std::filesystem::file_size(table) - 100}.inflict();
  CHECK_THAT(output_of(with_config(cluster, {"salvage"})), Catch::Contains("shard 3 has lost"));
}

TEST_CASE("a recovery takes whole copies over a salvaged one that has lost its state") {
  Cluster cluster({.nodes = 3, .settings = {{"cluster.shards", "4"}}});
  restore_many_vaults(cluster);
  cluster.start();
  for (const NodeName& name : cluster.names()) stop_cleanly(cluster, name);
  for (const Path& table : files_like(cluster.data("a") / "store", "", ".sst")) {
    std::filesystem::remove(table);
  }
  for (const NodeName& name : cluster.names()) {
    if (name != "a") std::filesystem::remove(cluster.data(name) / "store/SYNCED");
    output_of(command({"salvage", "--data", cluster.data(name), "--keep"}));
    std::filesystem::remove_all(cluster.data(name) / "etcd");
  }
  output_of(with_config(cluster, {"recover"}));
  cluster.start();
  CHECK(vaults_with(cluster, 1) == salvaged_vaults);
}

TEST_CASE("a world that is taken from a backup loses and doubles no player's data") {
  Cluster cluster(vault_options(1));
  add_vault_game(cluster);
  cluster.start();
  open_vaults(cluster, 2);
  const std::string town = vault(0);
  const std::string cave = vault(1);
  const auto visit = [&](const UserId& user, const std::string& world) {
    must(join_vault(cluster, user, world));
    return earn_coin(cluster, user, world);
  };
  visit("comes", town);
  visit("returns", cave);
  visit("goes", cave);
  await_rest(cluster);
  const Path backup = cluster.folder().path() / "backup";
  output_of(with_config(cluster, {"backup", backup}));
  visit("comes", cave);
  visit("returns", town);
  visit("returns", cave);
  visit("goes", town);
  await_rest(cluster);
  stop_cleanly(cluster);

  output_of(with_config(cluster, {"restore", backup, "--world", cave}));
  cluster.start();
  wait_until("the player who has gone is no longer in the cave too", [&] {
    return must(cluster.admin("a", "admin.inspect", {{"world", cave}}))["members"] ==
           json(R"(["returns"])");
  });
  CHECK(visit("comes", town) == Value(2));
  CHECK(visit("returns", town) == Value(2));
  CHECK(visit("goes", cave) == Value(3));
}

TEST_CASE("a bit that is flipped in FORMAT does not pass for a newer format") {
  Cluster cluster(vault_options(1));
  cluster.start();
  stop_cleanly(cluster);
  cluster.folder().write("data/a/store/FORMAT", "7\n");
  cluster.start();
  CHECK(read_file(cluster.data("a") / "store/FORMAT") == "3\n");
}

}  // namespace tenure::testing
