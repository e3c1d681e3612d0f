// Stores and backups of format 2, under this build.
#include <csignal>

#include "storage/database.hpp"
#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/recorded.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "tests/disks/kit/files.hpp"
#include "tests/disks/kit/operator.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;

// Its README says what it holds.
const Path three_killed = source_path("tests/disks/fixtures/format-2-cluster");

// `tenure dev` on a copy of the single node of format 2.
struct OldSingleNode {
  void renew() const {
    copy_over(fixture / "data", data);
    // Every store that has run has it.
    folder.write("data/store/LOCK", "");
  }

  Words start(Words before = {}) const {
    const Words words =
        command({"dev", fixture / "games", "--data", data, "--port", std::to_string(url.port)});
    before.insert(before.end(), words.begin(), words.end());
    return before;
  }

  Path fixture = source_path("tests/cluster/fixtures/format-2");
  TempDir folder;
  Path data = folder.path() / "data";
  client::Url url{"127.0.0.1", free_port()};
};

// The harm's file is named from within the store.
void require_old_store_refused(Harm harm) {
  CAPTURE(harm.describe());
  const OldSingleNode old;
  old.renew();
  harm.file = old.data / "store" / harm.file;
  harm.inflict();
  const Fingerprints before = fingerprints(old.data);
  Program node(old.start());
  REQUIRE_FALSE(becomes_ready(node, old.url));
  CHECK(node.exit()->code == 1);
  CHECK_THAT(node.errors(), Contains(old.data / "store") && Contains("damaged"));
  CHECK(fingerprints(old.data) == before);
}

void unpack_old_cluster(const Cluster& cluster) {
  output_of({"tar", "-xzf", three_killed / "data.tar.gz", "-C", cluster.folder().path()});
  cluster.folder().write("games/tally.lua", read_file(three_killed / "tally.lua"));
}

// Each busy world was sent the numbers from 1 on, and keeps their count and a hash of their order.
void require_tallies(const Cluster& cluster, const Value& bounds) {
  REQUIRE(bounds.as<Map>().size() == 6);
  for (const auto& [world, bound] : bounds.as<Map>()) {
    const Value state = state_of(cluster, "a", world);
    CAPTURE(world, state, bound);
    const auto count = state["count"].as<std::int64_t>();
    CHECK(count >= bound["acknowledged"].as<std::int64_t>());
    CHECK(count <= bound["sent"].as<std::int64_t>());
    std::int64_t hash = 0;
    for (std::int64_t number = 1; number <= count; ++number) hash = (hash * 31 + number) % 1000003;
    CHECK(state["hash"] == Value(hash));
    const Map add{{"world", world}, {"command", "add"}, {"input", count + 1}};
    CHECK(must(cluster.call("a", "ada", "world.command", add))["value"] == Value(count + 1));
  }
}

void require_old_cluster_whole(const Cluster& cluster, const char* moment) {
  CHECK(check_recorded_answers(cluster.url("a"), three_killed / "answers.jsonl", admin_token) == 5);
  require_tallies(cluster, json(read_file(three_killed / "tallies.json"))[moment]);
  CHECK(error_of(cluster.admin("a", "admin.inspect", {{"world", "gone"}})).code ==
        Code::world_not_found);
  // Listing worlds wakes none of them. The timer was set by step 2.
  wait_until("the timer that was waiting has fired", [&] {
    const Value page = must(cluster.admin("a", "admin.worlds", {{"search", "timer"}}));
    return page["worlds"][std::size_t{0}]["seq"] != Value(2);
  });
  CHECK(state_of(cluster, "a", "timer")["rings"] == Value(1));
  output_of(with_config(cluster, {"verify"}));
}

}  // namespace

TEST_CASE("three stores of format 2 that were killed under load migrate and lose nothing") {
  Cluster cluster({.settings = {{"cluster.shards", "4"}}, .external_etcd = true});
  unpack_old_cluster(cluster);
  CHECK_THAT(output_of(with_config(cluster, {"recover"})),
             Contains("nothing that was acknowledged is lost"));
  for (const NodeName& name : cluster.names()) {
    const Path store = cluster.data(name) / "store";
    CHECK(read_file(store / "FORMAT") == "3\n");
    CHECK_FALSE(std::filesystem::exists(store / "CURRENT"));
    const auto migrated = must(storage::Database::open({store, name, 4, false}));
    std::size_t unapplied = 0;
    for (ShardId shard; shard.value < 4; shard = shard.next()) {
      unapplied += migrated->load(shard).tail.size();
    }
    CHECK(unapplied > 0);
  }
  cluster.start();
  require_old_cluster_whole(cluster, "kill");
}

TEST_CASE("a backup of format 2 restores") {
  Cluster cluster({.nodes = 1, .settings = {{"cluster.shards", "3"}}});
  cluster.folder().write("games/tally.lua", read_file(three_killed / "tally.lua"));
  const Path backup = three_killed / "cluster.backup";
  CHECK_THAT(output_of(command({"verify", "--backup", backup})), Contains("is whole"));
  output_of(with_config(cluster, {"restore", backup}));
  cluster.start();
  require_old_cluster_whole(cluster, "backup");
}

TEST_CASE("a node that is killed at any sync or rename or deletion of a migration loses nothing") {
  const OldSingleNode old;
  int unfinished = 0;
  for (int call = 1;; ++call) {
    CAPTURE(call);
    REQUIRE(call < 1000);
    old.renew();
    Program doomed(old.start(preloading("kill_at_call", "KILL_AT_CALL=" + std::to_string(call))));
    if (becomes_ready(doomed, old.url)) break;
    REQUIRE(doomed.exit()->code == 128 + SIGKILL);
    unfinished += read_file(old.data / "store/FORMAT") == "2\n" ? 1 : 0;

    Program node(old.start());
    const bool is_ready = becomes_ready(node, old.url);
    INFO(node.errors());
    REQUIRE(is_ready);
    REQUIRE(check_recorded_answers(old.url, old.fixture / "answers.jsonl") == 14);
    CHECK_FALSE(std::filesystem::exists(old.data / "store/CURRENT"));
  }
  CHECK(unfinished >= 10);
}

TEST_CASE("a damaged store of format 2 is refused and left as it is") {
  using enum Harm::Kind;
  require_old_store_refused(
      GENERATE(Harm{flip_bit, "000013.sst", 5000}, Harm{zero_page, "000014.sst", 0},
               Harm{cut, "000014.sst", 3000}, Harm{remove, "000012.sst"}, Harm{remove, "CURRENT"},
               Harm{flip_bit, "MANIFEST-000016", 200}, Harm{cut, "MANIFEST-000016", 200},
               Harm{cut, "MANIFEST-000016", 400}, Harm{cut, "MANIFEST-000016", 540}));
}

TEST_CASE("a format 2 store whose log is damaged before its end is refused and left as it is") {
  using enum Harm::Kind;
  require_old_store_refused(GENERATE(Harm{flip_bit, "000015.log", 2000},
                                     Harm{flip_bit, "000015.log", 6, 3},
                                     Harm{zero_page, "000015.log", 0}, Harm{remove, "000015.log"}));
}

}  // namespace tenure::testing
