#include "storage/replication/recovery.hpp"

#include "tests/support/catch.hpp"

namespace tenure::replication {
namespace {

Remains left_on(const NodeName& node, std::uint64_t fence, std::uint64_t epoch, Index index) {
  return {{node, {static_cast<std::uint64_t>(node.front())}}, {fence}, {{epoch}, index}};
}

}  // namespace

TEST_CASE("recovery takes the later epoch over the longer log") {
  const std::vector stores{left_on("a", 3, 3, 90), left_on("b", 4, 4, 50), left_on("c", 7, 4, 49)};
  const std::optional<Recovery> plan = plan_recovery(stores, {"a", "b", "c"}, 2);
  REQUIRE(plan);
  CHECK(plan->source == stores[1].member);
  CHECK(plan->behind == std::vector{stores[0].member, stores[2].member});
  CHECK(plan->record == Record{{8}, "b", {stores[1].member}, {"a", "b", "c"}});
}

TEST_CASE("recovery lists every store that is level and prefers the first that is wanted") {
  const std::vector stores{left_on("a", 2, 2, 9), left_on("b", 2, 2, 9), left_on("c", 2, 2, 9)};
  CHECK(plan_recovery(stores, {"c", "a", "d"}, 2, Epoch{40}).value().record ==
        Record{{40}, "c", {stores[2].member, stores[0].member, stores[1].member}, {"c", "a", "d"}});
  // Or they would erase their copies before d and e have any.
  CHECK(plan_recovery(stores, {"d", "e", "f"}, 2).value().record.in_sync.size() == 3);
  const std::vector empty{left_on("a", 2, 0, 0), left_on("b", 2, 0, 0), left_on("c", 2, 0, 0)};
  CHECK(plan_recovery(empty, {"c", "d", "e"}, 2).value().record.in_sync ==
        std::vector{empty[2].member, empty[0].member});
}

TEST_CASE("recovery never takes half a snapshot for a copy") {
  std::vector stores{left_on("a", 5, 5, 70), left_on("b", 4, 4, 10)};
  stores[0].partial = true;
  CHECK(plan_recovery(stores, {"a", "b"}, 2).value().record ==
        Record{{6}, "b", {stores[1].member}, {"a", "b"}});
  stores[1].last = {};
  CHECK_FALSE(plan_recovery(stores, {"a", "b"}, 2));
  CHECK_FALSE(plan_recovery({}, {"a", "b"}, 2));
}

}  // namespace tenure::replication
