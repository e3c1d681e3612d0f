#include "storage/replication/takeover.hpp"
#include "tests/sim/model/chaos.hpp"
#include "tests/support/printing.hpp"

namespace tenure::sim {
namespace {

constexpr ShardId shard{0};

// Three nodes and one shard, which "a" owns.
struct Story : Cluster {
  explicit Story(const Settings& settings = {.rebalance_after = Millis{600000}})
      : Cluster(1, {.settings = settings}) {
    heal();
    await_whole();
  }

  void wait(int millis) { timeline.run_for(Millis{millis}); }
  const Record& record() const { return coordinator.leases()[0].record; }
  std::string in_sync() const {
    std::string names;
    for (const Member& member : record().in_sync) names += member.node;
    std::ranges::sort(names);
    return names;
  }
  // How many of `count` writes the node acknowledges within 100 ms of the last.
  std::uint64_t writes(Node& node, int count = 1) {
    const std::uint64_t before = checker.tally.writes;
    for (int i = 0; i < count; ++i, wait(5)) node.write(shard);
    wait(100);
    return checker.tally.writes - before;
  }

  Node& a = node("a");
  Node& b = node("b");
  Node& c = node("c");
};

}  // namespace

TEST_CASE_METHOD(Story, "a write waits for every in-sync copy until the slow one is dropped") {
  c.disk_stalled = true;
  CHECK(writes(a) == 0);
  wait(2100);
  CHECK(in_sync() == "ab");
  CHECK(checker.tally.writes == 1);

  c.disk_stalled = false;
  await_whole();
  CHECK(in_sync() == "abc");
}

TEST_CASE_METHOD(Story, "a dead copy is waited for until the coordinator confirms its removal") {
  coordinator.down = true;
  CHECK(writes(a) == 1);
  c.crash();
  wait(5000);
  CHECK(writes(a) == 0);
  coordinator.down = false;
  wait(500);
  CHECK(checker.tally.writes == 2);
}

TEST_CASE("a shard returns to its preferred owner only once every node can reach that one") {
  Story story({.rebalance_after = Millis{300}});
  story.a.crash();
  story.wait(1200);
  REQUIRE(story.record().owner == "b");
  story.cut(story.a, story.c);
  story.a.start();
  story.wait(5000);
  CHECK(story.in_sync() == "abc");
  CHECK(story.record().owner == "b");

  story.mend_network();
  story.wait(2000);
  CHECK(story.record().owner == "a");
}

TEST_CASE_METHOD(Story, "the next copy takes over from an owner that has lost its disk") {
  CHECK(writes(a, 10) == 10);
  wipe(a);
  wait(1200);
  CHECK(record().owner == "b");
  CHECK(record().epoch == Epoch{2});
  CHECK(writes(b) == 1);

  a.start();
  await_whole();
  wait(100);
  check_copies_agree();
}

TEST_CASE_METHOD(Story, "an owner that is cut off acknowledges neither writes nor reads") {
  wait(1000);
  isolate(a);
  a.cut_from_coordinator = true;
  wait(1000);
  CHECK(writes(b) == 1);

  REQUIRE(a.read(shard));
  CHECK(writes(a) == 0);
  mend_network();
  wait(500);
  CHECK_FALSE(a.replica(shard).owns());
  CHECK(checker.tally.writes == 1);
  CHECK(checker.tally.reads == 0);
}

TEST_CASE_METHOD(Story, "a node on its own neither shrinks the set nor acknowledges") {
  b.crash();
  c.crash();
  wait(5000);
  CHECK(writes(a) == 0);
  CHECK(in_sync() == "abc");
}

TEST_CASE_METHOD(Story, "a copy that is not in sync never takes over") {
  c.crash();
  wait(1200);
  CHECK(writes(a) == 1);
  a.crash();
  b.crash();
  wipe(a);
  a.start();
  c.start();
  wait(5000);
  CHECK(record().epoch == Epoch{1});

  b.start();
  await_whole();
  CHECK(record().owner == "b");
}

TEST_CASE_METHOD(Story, "an owner that comes back with an old directory yields") {
  const FakeDisk old_copy = a.disk;
  CHECK(writes(a, 5) == 5);
  b.crash();
  c.crash();
  roll_back(a, old_copy);
  a.start();
  b.start();
  wait(2000);
  CHECK(record().epoch == Epoch{3});
  CHECK(record().owner == "b");
  CHECK(writes(b) == 1);
}

TEST_CASE_METHOD(Story, "a draining owner finishes its commits and hands over") {
  a.write(shard);
  a.run([&] { a.env().draining = true; });
  CHECK_FALSE(a.write(shard));
  wait(50);
  CHECK(checker.tally.writes == 1);
  CHECK(b.replica(shard).serving() == Epoch{2});
}

TEST_CASE_METHOD(Story, "two copies that cannot reach each other do not take turns for ever") {
  c.crash();
  wait(1200);
  REQUIRE(in_sync() == "ab");
  c.disk_latency = Millis{100};
  cut(a, b);
  wait(500);
  c.start();
  wait(3000);
  CHECK(record().epoch == Epoch{2});
  CHECK(in_sync() == "bc");
}

TEST_CASE_METHOD(Story, "a copy rejoins a busy shard whose owner has a slow disk") {
  c.crash();
  a.disk_latency = Millis{40};
  writes(a, 100);
  c.start();
  for (int i = 0; i < 400; ++i, wait(5)) a.write(shard);
  CHECK(in_sync() == "abc");
}

TEST_CASE_METHOD(Story, "an owner whose timers keep committing still hands over") {
  b.disk_latency = Millis{30};
  a.write(shard);
  a.run([&] { a.env().draining = true; });
  for (int i = 0; i < 20 && a.replica(shard).serving(); ++i, wait(10)) {
    a.run([&] { a.replica(shard).append(std::make_shared<const std::string>("tick")); });
  }
  CHECK(record().owner == "b");
}

TEST_CASE("a copy catches up from the log or from a snapshot if the log has been trimmed") {
  const bool trimmed = GENERATE(false, true);
  Story story({.log_bytes = trimmed ? 200U : 100000U, .message_bytes = 64});
  story.c.crash();
  story.wait(1200);
  CHECK(story.writes(story.a, 100) == 100);
  story.c.start();
  story.await_whole();
  story.wait(100);
  CHECK(story.checker.tally.snapshots == (trimmed ? 1 : 0));
  story.check_copies_agree();
}

TEST_CASE("owners are spread evenly and so are the heirs of each") {
  std::map<std::string, int> shards_by_owner_and_heir;
  for (std::uint16_t i = 0; i < 60; ++i) {
    const auto wanted = placement(ShardId{i}, {"a", "b", "c", "d", "e"}, 3);
    REQUIRE(std::set(wanted.begin(), wanted.end()).size() == 3);
    ++shards_by_owner_and_heir[wanted[0] + wanted[1]];
  }
  CHECK(shards_by_owner_and_heir.size() == 20);
  for (const auto& [pair, count] : shards_by_owner_and_heir) CHECK(count == 3);
}

TEST_CASE("a seed of the simulator replays exactly") {
  const auto told = [](std::uint64_t seed) {
    std::string story;
    run_seed(seed, [&](Millis at, const std::string& line) {
      story += std::to_string(at.count()) + line;
    });
    return story;
  };
  CHECK(told(7) == told(7));
  CHECK(told(7) != told(8));
  CHECK(run_seed(7) == run_seed(7));
}

TEST_CASE("a few seeds of the simulator reach each kind of recovery") {
  Tally tally;
  for (std::uint64_t seed = 1; seed <= 30; ++seed) tally += run_seed(seed);
  CHECK(tally.writes > 1000);
  CHECK(tally.reads > 1000);
  CHECK(tally.owners > 100);
  CHECK(tally.snapshots > 10);
  CHECK(tally.wipes > 3);
  CHECK(tally.rollbacks > 3);
  CHECK(tally.amendments > 10);
  CHECK(tally.erasures > 3);
  CHECK(tally.recoveries > 3);
}

}  // namespace tenure::sim
