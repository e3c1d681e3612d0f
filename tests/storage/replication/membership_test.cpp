#include <random>
#include <set>

#include "storage/replication/takeover.hpp"
#include "tests/sim/model/cluster.hpp"
#include "tests/support/printing.hpp"

namespace tenure::sim {
namespace {

using Catch::Contains;

NodeEntry entry_named(const NodeName& name, const std::string& zone = "") {
  return {.name = name, .zone = zone, .store = {1}, .copies = 3};
}

Membership three_nodes() {
  Membership membership{.nodes = {entry_named("a"), entry_named("b"), entry_named("c")}};
  for (ShardId id; id.value < 64; id = id.next()) {
    membership.plan.push_back(placement(id, {"a", "b", "c"}, 3));
  }
  return membership;
}

std::ptrdiff_t copies_at(const Plan& plan, const NodeName& node) {
  return std::ranges::count_if(
      plan, [&](const auto& wanted) { return std::ranges::count(wanted, node) > 0; });
}

std::ptrdiff_t copies_moved(const Plan& before, const Plan& after) {
  std::ptrdiff_t moved = 0;
  for (std::size_t i = 0; i < after.size(); ++i) {
    for (const NodeName& node : after[i]) moved += 1 - std::ranges::count(before[i], node);
  }
  return moved;
}

// Four nodes and one shard, which "a" owns and "d" has no copy of.
struct MoveStory : Cluster {
  MoveStory() : Cluster(1, {.nodes = 4, .settings = {.rebalance_after = Millis{600000}}}) {
    heal();
    await_whole();
    for (int i = 0; i < 10; ++i) node("a").write(id);
    wait(100);
  }

  void wait(int millis) { timeline.run_for(Millis{millis}); }
  const Record& record() const { return coordinator.leases()[0].record; }

  const ShardId id{0};
};

}  // namespace

TEST_CASE("a new node takes an even share and no other copy moves") {
  Membership membership = three_nodes();
  CHECK(must(amended(membership, amendments::enrol(entry_named("a")))) == membership);
  for (const NodeName name : {"d", "e", "f", "g"}) {
    const Membership grown = must(amended(membership, amendments::enrol(entry_named(name))));
    CHECK(copies_moved(membership.plan, grown.plan) == copies_at(grown.plan, name));
    membership = grown;
    const std::ptrdiff_t count = std::ssize(membership.nodes);
    for (const NodeEntry& node : membership.nodes) {
      CHECK(std::abs(copies_at(membership.plan, node.name) - 192 / count) <= 1);
      const auto owns = std::ranges::count_if(
          membership.plan, [&](const auto& wanted) { return wanted.front() == node.name; });
      CHECK(std::abs(owns - 64 / count) <= 1);
    }
  }
  const Membership shrunk = must(amended(membership, amendments::leave("b", true)));
  CHECK(copies_at(shrunk.plan, "b") == 0);
  CHECK(copies_moved(membership.plan, shrunk.plan) <= copies_at(membership.plan, "b") * 5 / 4);
}

TEST_CASE("after any changes a plan is settled and spread over the zones and keeps its pins") {
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  Membership membership = three_nodes();
  for (int step = 0; step < 40; ++step) {
    const NodeName name(1, static_cast<char>('a' + random() % 7));
    const std::vector<Amendment> choices{
        amendments::enrol(entry_named(name, "z" + std::to_string(random() % 4))),
        amendments::leave(name, random() % 2 == 0),
        amendments::pin(ShardId{static_cast<std::uint16_t>(random() % 64)}, name)};
    const Amendment& change = choices[random() % choices.size()];
    Result<Membership> next = amended(membership, change);
    if (!next) continue;
    membership = *std::move(next);
    REQUIRE(must(amended(membership, change)) == membership);

    const auto zone_of = [](const NodeEntry& n) { return n.zone.empty() ? n.name : n.zone; };
    std::set<std::string> zones;
    for (const NodeEntry& node : membership.nodes) {
      if (node.state == NodeEntry::State::active) zones.insert(zone_of(node));
    }
    for (const std::vector<NodeName>& wanted : membership.plan) {
      std::set<std::string> used;
      for (const NodeName& node : wanted) used.insert(zone_of(*membership.find(node)));
      REQUIRE(std::set(wanted.begin(), wanted.end()).size() == 3);
      REQUIRE(used.size() == std::min<std::size_t>(3, zones.size()));
    }
    for (const auto& [id, node] : membership.pins) REQUIRE(membership.plan[id.value][0] == node);
  }
}

TEST_CASE("a node that is gone keeps its copies only while no other could take them") {
  const Membership three = must(amended(three_nodes(), amendments::mark_gone("c", true)));
  CHECK(three.plan == three_nodes().plan);
  const Membership four = must(amended(three, amendments::enrol(entry_named("d"))));
  CHECK(copies_at(four.plan, "c") == 0);
  CHECK(copies_at(four.plan, "d") == 64);
}

TEST_CASE("changes that would strand a shard or revive a removed node are refused") {
  Membership membership = three_nodes();
  const auto refusal = [&](const Amendment& change) {
    return error_of(amended(membership, change)).message;
  };
  const auto apply = [&](const Amendment& change) {
    membership = must(amended(membership, change));
  };
  CHECK_THAT(refusal(amendments::leave("a", true)), Contains("add a node first"));
  CHECK_THAT(refusal(amendments::drain("x", true)), Contains("its nodes are a, b, c"));
  apply(amendments::drain("a", true));
  apply(amendments::drain("b", true));
  CHECK_THAT(refusal(amendments::drain("c", true)), Contains("undo another drain"));
  CHECK_THAT(refusal(amendments::pin({}, "a")), Contains("is drained"));
  apply(amendments::enrol(entry_named("a")));
  CHECK_FALSE(membership.find("a")->drained);

  apply(amendments::enrol(entry_named("d")));
  apply(amendments::pin({}, "d"));
  apply(amendments::leave("d", true));
  CHECK(membership.pins.empty());
  apply(amendments::finish_leaving("d"));
  CHECK_THAT(refusal(amendments::enrol(entry_named("d"))), Contains("was removed"));
  apply(amendments::enrol({.name = "d", .store = {2}}));
  CHECK(copies_at(membership.plan, "d") == 48);
}

TEST_CASE_METHOD(MoveStory, "a moved shard gains its new copy before it loses an old one") {
  node("d").disk_stalled = true;
  amend(amendments::pin(id, "d"), "move");
  wait(1000);
  CHECK(record().wanted.front() == "d");
  CHECK(record().in_sync.size() == 3);
  CHECK(record().owner == "a");

  node("d").disk_stalled = false;
  await_whole();
  wait(200);
  CHECK(record().owner == "d");
  CHECK(checker.tally.erasures == 1);
  check_copies_agree();
}

TEST_CASE_METHOD(MoveStory, "a copy is dropped before its node stops so that no write waits") {
  Node& stopping = node("c");
  stopping.run([&] { stopping.env().draining = true; });
  wait(100);
  CHECK_FALSE(record().lists(stopping.env().self));
  coordinator.down = true;
  stopping.crash();
  node("a").write(id);
  wait(100);
  CHECK(checker.tally.writes == 11);
}

TEST_CASE_METHOD(MoveStory, "a drained node takes a shard only when no other copy can") {
  amend(amendments::drain("a", true), "drain");
  amend(amendments::drain("b", true), "drain");
  wait(1000);
  CHECK(record().owner == "c");
  node("c").crash();
  wait(3000);
  CHECK(node(record().owner).is_up());
  CHECK(node(record().owner).write(id));
}

}  // namespace tenure::sim
