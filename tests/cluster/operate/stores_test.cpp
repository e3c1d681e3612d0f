// The comparison of copies, and the list of all worlds.
#include "actors/kinds/addresses.hpp"
#include "storage/disk/disk_writer.hpp"
#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "wire/record.hpp"

namespace tenure::testing {
namespace {

constexpr std::size_t compared_shards = 8;

// Changes a row of the world's first step on a node's disk, once the node has applied that.
void tamper_with(Cluster& cluster, const NodeName& name, const std::string& world, bool reseal) {
  const storage::ActorKey actor = actors::world_actor(world).key();
  const ShardId shard = actors::shard_of(world, compared_shards);
  const std::string row = "l" + std::string(8, '\0');
  wait_until("the row is on the disk", [&] {
    cluster.start();
    REQUIRE(cluster.terminate(name) == 0);
    const auto store =
        must(storage::Database::open({cluster.data(name) / "store", name, compared_shards}));
    std::optional<std::string> value = store->get(shard, actor, row);
    if (!value) return false;
    value->at(3) ^= 1;
    if (reseal) value = store->get(shard, actor, "a");
    const std::vector<storage::StateRow> rows{{storage::state_key(actor) + row, value.value()}};
    storage::DiskWriter(*store).run(
        {{0, shard, replication::WriteRows{std::make_shared<std::string>(pack(rows))}}});
    return true;
  });
  cluster.start();
}

std::vector<std::string> page_through(const Cluster& cluster, Map query) {
  std::vector<std::string> ids;
  for (int pages = 0; pages < 100; ++pages) {
    const Value page = must(cluster.admin("b", "admin.worlds", query));
    for (const Value& world : page["worlds"].as<Array>())
      ids.push_back(world["world"].as<std::string>());
    if (page["next"].is_null()) break;
    query["after"] = page["next"];
  }
  return ids;
}

}  // namespace

TEST_CASE("verify names a damaged copy and one that differs and a wipe repairs them") {
  Cluster cluster(
      {.settings = {{"cluster.shards", std::to_string(compared_shards)}}, .external_etcd = true});
  cluster.start();
  open_world(cluster, "rotten", {"ada"});
  open_world(cluster, "astray", {"ada"});
  output_of(with_config(cluster, {"verify"}));
  tamper_with(cluster, "c", "rotten", false);
  tamper_with(cluster, "c", "astray", true);

  Program verify(with_config(cluster, {"verify"}));
  REQUIRE(verify.wait() == 1);
  const auto line = [](const std::string& world, const std::string& fault) {
    return Catch::Contains("shard " +
                           std::to_string(actors::shard_of(world, compared_shards).value) +
                           ": node c " + fault + " in the world \"" + world + "\"\n");
  };
  CHECK_THAT(verify.output(), line("rotten", "has a damaged row"));
  CHECK_THAT(verify.output(), line("astray", "differs from nodes a b"));
  cluster.kill_and_wipe("c");
  cluster.start();
  output_of(with_config(cluster, {"verify"}));
}

TEST_CASE("all worlds are listed in pages and none is woken") {
  Cluster cluster({.settings = {{"timing.evict_after", R"("200ms")"}}, .external_etcd = true});
  add_lab_game(cluster);
  cluster.start();
  open_world(cluster, "another", {"ada"}, "lab");
  std::vector<std::string> banks;
  for (int i = 0; i < 25; ++i) {
    must(cluster.call("a", "ada", "world.create",
                      {{"game", "bank"},
                       {"world", banks.emplace_back("w" + std::to_string(i))},
                       {"label", i == 12 ? "Friday Night" : "day"},
                       {"visibility", i % 2 == 0 ? "private" : "public"}}));
  }
  open_world(cluster, "busy", {"ada", "bob"});
  banks.emplace_back("busy");
  auto ada = cluster.connect("a", "ada");
  Ledger ledger;
  make_transfers(ada, "busy", 120, ledger);
  must(cluster.admin("a", "admin.close", {{"world", "busy"}}));
  const Value listed = must(cluster.admin("c", "admin.worlds", {{"search", "busy"}}))["worlds"][0];
  const Value meta = must(cluster.admin("c", "world.meta", {{"world", "busy"}}));
  for (const char* key : {"game", "status", "member_count", "seq", "updated_at", "slots"}) {
    REQUIRE(listed[key] == meta[key]);
  }
  REQUIRE(listed["owner"] == Value(cluster.owner_of("busy")));

  const auto none_is_active = [&] {
    return std::ranges::all_of(cluster.names(), [&](const NodeName& name) {
      return must(cluster.admin(name, "admin.status"))["active_actors"] == Value(0);
    });
  };
  wait_until("every actor has left memory", none_is_active);
  REQUIRE(page_through(cluster, {{"game", "bank"}, {"limit", 4}}) == banks);
  REQUIRE(page_through(cluster, {{"limit", 7}}).size() == banks.size() + 1);
  REQUIRE(page_through(cluster, {{"search", "fRiDaY"}}) == std::vector<std::string>{"w12"});
  REQUIRE(none_is_active());
  REQUIRE(error_of(cluster.call("a", "ada", "admin.worlds", {})).code == Code::forbidden);
  REQUIRE(error_of(cluster.admin("a", "admin.worlds", {{"limit", 0}})).code == Code::bad_request);
  CHECK_THAT(output_of(with_config(cluster, {"worlds", "--after", "w23", "--limit", "1"})),
             Catch::Contains("w24") && Catch::Contains("private") && !Catch::Contains("busy"));
}

}  // namespace tenure::testing
