#include "tests/chaos/model/schedule.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "tests/support/printing.hpp"

namespace tenure::chaos {

TEST_CASE("a seed fixes the schedule of faults") {
  const std::vector<FaultKind> kinds = fault_kinds(true);
  CHECK((make_schedule(7, 100, kinds) == make_schedule(7, 100, kinds)));
  CHECK((make_schedule(7, 100, kinds) != make_schedule(8, 100, kinds)));
}

TEST_CASE("a schedule has each kind equally often and wipes only a whole cluster") {
  const bool with_network = GENERATE(false, true);
  const std::size_t deals = GENERATE(1, 30);
  const std::vector<FaultKind> kinds = fault_kinds(with_network);
  CHECK(std::ranges::any_of(kinds, needs_network) == with_network);
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    std::map<FaultKind, std::size_t> counts;
    std::size_t largest = 0;
    for (const Round& round : make_schedule(seed, deals * kinds.size(), kinds)) {
      for (const Fault& fault : round.faults) ++counts[fault.kind];
      largest = std::max(largest, round.faults.size());
      const auto wipes = std::ranges::count(round.faults, FaultKind::wipe, &Fault::kind);
      REQUIRE(wipes <= (round.is_hasty ? 0 : 1));
    }
    CHECK(largest == (deals == 1 ? 1U : 3U));
    for (const FaultKind kind : kinds) REQUIRE(counts[kind] == deals);
  }
}

TEST_CASE("damage comes first in its round, to a whole cluster, and with no other loss") {
  const std::set harmless{FaultKind::etcd_freeze, FaultKind::etcd_kill, FaultKind::clock_jump};
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    for (const Round& round : make_schedule(seed, 500, fault_kinds(true))) {
      if (std::ranges::none_of(round.faults, is_damage, &Fault::kind)) continue;
      REQUIRE(!round.is_hasty);
      REQUIRE(round.faults.front().node != round.faults.front().other);
      for (std::size_t i = 1; i < round.faults.size(); ++i) {
        REQUIRE(harmless.contains(round.faults[i].kind));
      }
    }
  }
}

TEST_CASE("damage reaches each kind of file at each moment, on one node and on two") {
  std::set<std::tuple<DamagePlan::Target, DamagePlan::Moment, bool>> seen;
  std::size_t insisting = 0;
  for (const Round& round : make_schedule(1, 1000, {FaultKind::flip_bit})) {
    const DamagePlan& plan = round.faults.front().damage;
    seen.emplace(plan.target, plan.moment, plan.hits_both);
    if (plan.insists) ++insisting;
  }
  CHECK(seen.size() == std::size_t{6} * 3 * 2);
  CHECK(insisting == 1);
}

TEST_CASE("kinds are chosen by name, and one that is named twice comes twice as often") {
  for (const char* wrong : {"", "kill,", "kill,flood"}) CHECK(!parse_kinds(wrong).has_value());
  std::map<FaultKind, std::size_t> counts;
  for (const Round& round : make_schedule(1, 30, parse_kinds("cut_file,kill,cut_file").value())) {
    for (const Fault& fault : round.faults) ++counts[fault.kind];
  }
  CHECK(counts[FaultKind::cut_file] == 20);
  CHECK(counts[FaultKind::kill] == 10);
}

}  // namespace tenure::chaos
