#include "tests/storage/fragile_disk.hpp"
#include "tests/storage/local_shards.hpp"

namespace tenure::storage {
namespace {

using testing::FragileDisk;
using testing::LocalShards;

constexpr ShardId first_shard{0};

// Sets the actor's row "x".
Commit step(const ActorKey& actor, Epoch epoch, std::uint64_t seq, const std::string& value) {
  return {actor,
          epoch,
          seq == 0 ? std::nullopt : std::optional(Seq{seq - 1}),
          Seq{seq},
          {{Write::Kind::put, "x", value}}};
}

std::string stored(const LocalShards& node, const ActorKey& actor) {
  std::string found;
  node.database->scan(first_shard, actor, "a", "z", [&](auto /*row*/, auto value) {
    found += value;
    return true;
  });
  return found;
}

}  // namespace

TEST_CASE("a commit passes its barrier only once it is synced") {
  LocalShards node;
  const auto barrier = must(node.shards->commit(first_shard, step("w", node.epoch(), 0, "one")));
  CHECK_FALSE(node.shards->replica(first_shard).passed(barrier));
  CHECK(node.database->actors_with_prefix(first_shard, "w") == std::vector<ActorKey>{"w"});
  must(node.settle());
  CHECK(node.shards->replica(first_shard).passed(barrier));
  CHECK(stored(node, "w") == "one");
}

TEST_CASE("a commit with a stale epoch is refused") {
  LocalShards node;
  const Epoch stale = node.epoch();
  node.close();
  node.open();
  REQUIRE(node.epoch() == stale.next());

  const Error error = error_of(node.shards->commit(first_shard, step("w", stale, 0, "late")));
  CHECK_THAT(error.message, Catch::Contains("epoch 1 is not a lease that this node holds"));
  must(node.settle());
  CHECK_FALSE(node.database->seq_of(first_shard, "w"));
}

TEST_CASE("a commit under a lease that has passed to another node is refused") {
  LocalShards node;
  const Epoch held = node.epoch();
  node.set_record(first_shard, {held.next(), "b", {{"b", {7}}}, {"b"}});
  CHECK(error_of(node.shards->commit(first_shard, step("w", held, 0, "late"))).code ==
        Code::unavailable);
}

TEST_CASE("a commit with a wrong seq is refused whether or not the last one has been applied") {
  LocalShards node;
  must(node.shards->commit(first_shard, step("w", node.epoch(), 0, "zero")));
  must(node.shards->commit(first_shard, step("w", node.epoch(), 1, "one")));
  if (GENERATE(false, true)) {
    must(node.settle());
    node.close();
    node.open();
  }
  for (const std::uint64_t wrong : {0, 1, 3}) {
    const Error error =
        error_of(node.shards->commit(first_shard, step("w", node.epoch(), wrong, "no")));
    CHECK_THAT(error.message, Catch::Contains("the store has seq 1"));
  }
  CHECK_FALSE(node.shards->commit(first_shard, {"w", node.epoch(), Seq{1}, Seq{0}}).ok());
  must(node.shards->commit(first_shard, step("w", node.epoch(), 2, "two")));
  must(node.settle());
  CHECK(stored(node, "w") == "two");
}

TEST_CASE("the commits of all actors and shards share one sync") {
  FragileDisk disk;
  LocalShards node(8, disk.sync_call());
  disk.syncs = 0;
  for (std::uint16_t i = 0; i < 200; ++i) {
    const ShardId shard{static_cast<std::uint16_t>(i % 8)};
    must(node.shards->commit(shard, step(std::to_string(i), node.epoch(), 0, "v")));
  }
  must(node.settle());
  // One for the log, and one for applying it.
  CHECK(disk.syncs == 2);
}

TEST_CASE("a failed sync is never acknowledged and a power cut loses nothing that was") {
  FragileDisk disk;
  LocalShards node(1, disk.sync_call());
  must(node.shards->commit(first_shard, step("w", node.epoch(), 0, "kept")));
  must(node.settle());

  disk.failing = true;
  const auto barrier = must(node.shards->commit(first_shard, step("w", node.epoch(), 1, "lost")));
  CHECK_THAT(error_of(node.settle()).message, Catch::Contains("cannot sync"));
  CHECK_FALSE(node.shards->replica(first_shard).passed(barrier));

  node.close();
  disk.lose_unsynced_data();
  node.open();
  CHECK(stored(node, "w") == "kept");
  CHECK(node.database->seq_of(first_shard, "w") == Seq{0});
}

TEST_CASE("a shard's log is trimmed and its state stays whole") {
  LocalShards node;
  const std::string large(std::size_t{200} << 10, 'v');
  for (std::uint64_t seq = 0; seq < 60; ++seq) {
    must(node.shards->commit(first_shard,
                             step("w", node.epoch(), seq, large + std::to_string(seq))));
    must(node.settle());
  }
  node.close();
  node.open();
  const replication::StoredShard log = node.database->load(first_shard);
  CHECK(log.base.index > 25);
  CHECK(log.applied.size() > 20);
  CHECK(stored(node, "w") == large + "59");
}

}  // namespace tenure::storage
