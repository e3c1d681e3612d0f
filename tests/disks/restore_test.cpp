// Backups that go through a pipe, and restores that do not reach their end.
#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "tests/disks/kit/files.hpp"
#include "tests/disks/kit/operator.hpp"
#include "tests/disks/kit/vault.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;

constexpr int piped_vaults = 60;

std::string piped_backup() {
  Cluster source(vault_options(1));
  add_vault_game(source);
  source.start();
  open_vaults(source, piped_vaults);
  const TempDir here;
  Program backup(with_config(source, {"backup", "-"}), here.path());
  REQUIRE(backup.wait() == 0);
  CHECK(std::filesystem::is_empty(here.path()));
  return backup.output();
}

void restore_from_pipe(Cluster& cluster, const std::string& backup) {
  add_vault_game(cluster);
  output_of(with_config(cluster, {"restore", "-"}), backup);
  cluster.start();
  for (int i = 0; i < piped_vaults; ++i) {
    REQUIRE(must(notes_in(cluster, vault(i))) == first_notes(vault(i), 1));
  }
}

void require_no_start(const Cluster& cluster) {
  for (const NodeName& name : cluster.names()) {
    CHECK_THAT(failure_of(run_node(cluster, name)), Contains("restore"));
    CHECK_FALSE(std::filesystem::exists(cluster.data(name) / "store"));
  }
}

}  // namespace

TEST_CASE("a backup goes to standard output and is read from standard input") {
  const std::string backup = piped_backup();
  CHECK(backup.starts_with("tenure-backup "));
  CHECK_THAT(output_of(command({"verify", "--backup", "-"}), backup), Contains("is whole"));
  Cluster cluster(vault_options(1));
  restore_from_pipe(cluster, backup);
}

TEST_CASE("no node starts on a restore whose input broke off") {
  const std::string backup = piped_backup();
  Cluster cluster(vault_options(1));
  Program restore(with_config(cluster, {"restore", "-"}), {}, backup.substr(0, backup.size() / 2));
  REQUIRE(restore.wait() == 1);
  CHECK_THAT(restore.errors(), Contains("cut short"));
  require_no_start(cluster);
  restore_from_pipe(cluster, backup);
}

TEST_CASE("no node starts on a restore that was killed and the restore runs again") {
  const std::size_t nodes = GENERATE(1, 3);
  CAPTURE(nodes);
  const std::string backup = piped_backup();
  Cluster cluster({.nodes = nodes, .settings = {{"cluster.shards", "4"}}});
  // The pipe stays open, so the restore waits for the second half.
  Words words = with_config(cluster, {"restore", "-"});
  words.insert(words.begin(), {"sh", "-c", R"({ cat; exec sleep 600; } | "$@")", "sh"});
  Program restore(words, {}, backup.substr(0, backup.size() / 2));
  restore.await_output("Restoring");
  wait_until("the last store has been begun", [&] {
    return std::filesystem::exists(cluster.data(cluster.names().back()) / "store.partial/FORMAT");
  });
  restore.kill();
  require_no_start(cluster);
  restore_from_pipe(cluster, backup);
}

}  // namespace tenure::testing
