// One world of a single node is damaged: what goes on, and the ways to be rid of the damage.
#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "tests/disks/kit/files.hpp"
#include "tests/disks/kit/operator.hpp"
#include "tests/disks/kit/vault.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;

const std::string lost = vault(17);
const std::string spared = vault(2);

// At the backup, ada has one coin and is in the world that will be damaged, and bob is in another.
// After it, she earns a second coin, cyd joins her, and both worlds get a second note.
struct CorruptWorld {
  explicit CorruptWorld(int count = 20) : vaults(count) {
    add_vault_game(cluster);
    cluster.start();
    open_vaults(cluster, vaults);
    must(join_vault(cluster, "ada", lost));
    must(join_vault(cluster, "bob", spared));
    earn_coin(cluster, "ada", lost);
    earn_coin(cluster, "bob", spared);
    output_of(with_config(cluster, {"backup", earlier}));
    earn_coin(cluster, "ada", lost);
    must(join_vault(cluster, "cyd", lost));
    for (const std::string& world : {lost, spared}) add_note(cluster, world, 1);
    await_eviction(cluster);
    stop_cleanly(cluster);
    flip_in_tables(cluster.data("a"), note_of(lost, 1));
    cluster.start();
    REQUIRE(error_of(notes_in(cluster, lost)).code == Code::corrupt);
  }

  void require_others_whole(const Cluster& at) const {
    for (int i = 0; i < vaults; ++i) {
      if (vault(i) == lost) continue;
      REQUIRE(must(notes_in(at, vault(i))) == first_notes(vault(i), vault(i) == spared ? 2 : 1));
    }
  }

  // Those whose profiles were lent to the damaged world play in another.
  void require_recovery(int coins_of_ada) const {
    for (const char* user : {"ada", "cyd"}) must(join_vault(cluster, user, spared));
    CHECK(earn_coin(cluster, "ada", spared) == Value(coins_of_ada + 1));
    CHECK(earn_coin(cluster, "cyd", spared) == Value(1));
    CHECK(earn_coin(cluster, "bob", spared) == Value(2));
    require_others_whole(cluster);
    wait_until("the disk is sound",
               [&] { return disk_of(cluster, "a", "a")["state"] == Value("sound"); });
    output_of(with_config(cluster, {"verify"}));
    output_of(with_config(cluster, {"backup", cluster.folder().path() / "mended"}));
  }

  // Its letters must not be taken for ones that the lobby, the profile and the board have had.
  void require_letters_arrive() const {
    must(join_vault(cluster, "dee", lost));
    earn_coin(cluster, "dee", lost);
    const Value members = must(cluster.admin("a", "world.meta", {{"world", lost}}))["member_count"];
    wait_until("the lobby lists the world as it is", [&] {
      const Value page =
          must(cluster.call("a", "dee", "world.list", fields(R"({"game":"vault"})")));
      const Value& newest = page["worlds"][std::size_t{0}];
      return std::ranges::any_of(page["worlds"].as<Array>(), [&](const Value& listing) {
        return listing["world"] == Value(lost) && listing["member_count"] == members &&
               listing["updated_at"] == newest["updated_at"];
      });
    });
    wait_until("the award is on the board", [&] {
      const Map request{{"game", "vault"}, {"stat", "points"}};
      return must(cluster.call("a", "dee", "leaderboard.rank", request))["value"] == Value(1);
    });
    must(join_vault(cluster, "dee", spared));
    CHECK(earn_coin(cluster, "dee", spared) == Value(2));
  }

  void create_again() const {
    REQUIRE(error_of(notes_in(cluster, lost)).code == Code::world_not_found);
    must(insist(cluster, "a", "world.create", {{"game", "vault"}, {"world", lost}}));
    add_note(cluster, lost, 0);
    REQUIRE(must(notes_in(cluster, lost)) == first_notes(lost, 1));
  }

  int vaults;
  Cluster cluster{vault_options(1)};
  Path earlier = cluster.folder().path() / "earlier";
};

}  // namespace

TEST_CASE("one damaged world is corrupt and the others are served and backed up") {
  CorruptWorld scene(300);
  Cluster& cluster = scene.cluster;
  scene.require_others_whole(cluster);
  CHECK(error_of(join_vault(cluster, "eve", lost)).code == Code::corrupt);
  const Value listed = must(cluster.admin("a", "admin.worlds", {{"limit", 1000}}))["worlds"];
  REQUIRE(listed.as<Array>().size() == 300);
  for (const Value& world : listed.as<Array>()) {
    REQUIRE((world["status"] == Value("corrupt")) == (world["world"] == Value(lost)));
  }
  stop_cleanly(cluster);
  cluster.start();
  CHECK(error_of(notes_in(cluster, lost)).code == Code::corrupt);

  const Path backup = cluster.folder().path() / "later";
  const Finished saved = run_tenure(cluster, {"backup", backup});
  CHECK(saved.exit.code == 1);
  CHECK_THAT(saved.errors, Contains(lost));
  CHECK_THAT(failure_of(command({"verify", "--backup", backup})), Contains(lost));
  Cluster restored(vault_options(1, {{"cluster.shards", "3"}}));
  add_vault_game(restored);
  CHECK_THAT(output_of(with_config(restored, {"restore", backup})), Contains(lost));
  restored.start();
  scene.require_others_whole(restored);
  CHECK(error_of(notes_in(restored, lost)).code == Code::corrupt);

  stop_cleanly(cluster);
  CHECK_THAT(failure_of(with_config(cluster, {"restore", backup, "--damaged"})),
             Contains(lost) && Contains("older backup"));
}

TEST_CASE("a damaged world can be deleted and created again") {
  const bool players_move_first = GENERATE(true, false);
  CAPTURE(players_move_first);
  const CorruptWorld scene;
  output_of(with_config(scene.cluster, {"delete", lost, "--yes"}));
  if (players_move_first) scene.require_recovery(0);
  scene.create_again();
  if (!players_move_first) scene.require_recovery(0);
  scene.require_letters_arrive();
}

TEST_CASE("a damaged world can be taken from an earlier backup") {
  const Words choice = GENERATE(Words{"--world", lost}, Words{"--damaged"});
  CAPTURE(choice);
  CorruptWorld scene;
  Words restore{"restore", scene.earlier};
  restore.insert(restore.end(), choice.begin(), choice.end());
  CHECK_THAT(failure_of(with_config(scene.cluster, restore)), Contains("is running"));
  stop_cleanly(scene.cluster);
  CHECK_THAT(output_of(with_config(scene.cluster, restore)),
             Contains("Restored") && Contains(lost));
  scene.cluster.start();
  REQUIRE(must(notes_in(scene.cluster, lost)) == first_notes(lost, 1));
  scene.require_recovery(1);
  scene.require_letters_arrive();
}

TEST_CASE("a salvage drops a damaged world only when told to") {
  CorruptWorld scene;
  Cluster& cluster = scene.cluster;
  stop_cleanly(cluster);
  CHECK_THAT(output_of(with_config(cluster, {"salvage", "--keep"})), Contains(lost));
  cluster.start();
  REQUIRE(error_of(notes_in(cluster, lost)).code == Code::corrupt);
  stop_cleanly(cluster);
  CHECK_THAT(output_of(with_config(cluster, {"salvage", "--keep", "--drop-damaged"})),
             Contains(lost));
  cluster.start();
  scene.require_recovery(0);
  scene.create_again();
  scene.require_letters_arrive();
}

}  // namespace tenure::testing
