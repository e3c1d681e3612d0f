#include "tests/chaos/model/schedule.hpp"

#include <algorithm>
#include <random>
#include <set>

namespace tenure::chaos {
namespace {

// Longer than a node's liveness key lasts.
constexpr Millis long_hold{6000};

bool takes_one_node(FaultKind kind) {
  return kind < FaultKind::blackout;
}

// These take effect only where the cluster works, so they come first in their round.
bool needs_service(FaultKind kind) {
  return kind <= FaultKind::delete_file;
}

bool can_be_hasty(const Fault& fault) {
  return !needs_service(fault.kind) && fault.kind != FaultKind::wipe &&
         fault.kind != FaultKind::sigterm && fault.kind != FaultKind::etcd_freeze &&
         fault.kind != FaultKind::etcd_kill;
}

// These neither lose a byte nor put a copy out of sync, so the unharmed node stays whole.
bool can_follow_damage(FaultKind kind) {
  return kind == FaultKind::etcd_freeze || kind == FaultKind::etcd_kill ||
         kind == FaultKind::clock_jump;
}

// Between them they have each moment, and both ways of repair.
DamagePlan sure_damage(FaultKind kind) {
  using enum DamagePlan::Target;
  using enum DamagePlan::Moment;
  if (kind == FaultKind::zero_page) return {.target = mark, .moment = killed, .hits_both = true};
  if (kind == FaultKind::cut_file) return {.target = log, .moment = stopped};
  if (kind == FaultKind::delete_file) return {.target = current, .moment = killed};
  return {.target = table, .moment = running, .restarts_late = true, .insists = true};
}

std::string describe_damage(const Fault& fault) {
  constexpr std::array targets{"the log", "SYNCED", "NODE", "tables", "MANIFEST", "CURRENT"};
  constexpr std::array moments{"stopped", "killed", "running"};
  const DamagePlan& plan = fault.damage;
  return fault.node + (plan.hits_both ? " " + fault.other : "") + ", " +
         moments.at(static_cast<std::size_t>(plan.moment)) + ", in " +
         targets.at(static_cast<std::size_t>(plan.target));
}

bool can_overlap(const Fault& one, const Fault& two) {
  const auto excludes = [](FaultKind first, FaultKind second) {
    return (first == FaultKind::blackout && takes_one_node(second)) ||
           (is_damage(first) && !can_follow_damage(second)) ||
           // With one node gone, the next could be left with nothing to write.
           (first == FaultKind::sync_error && second == FaultKind::full_disk);
  };
  if (one.kind == two.kind || excludes(one.kind, two.kind) || excludes(two.kind, one.kind)) {
    return false;
  }
  return !takes_one_node(one.kind) || !takes_one_node(two.kind) || one.node != two.node;
}

// Uses no distribution or shuffle of the standard library, whose results differ between versions.
class Dealer {
 public:
  Dealer(std::uint64_t seed, std::vector<FaultKind> kinds)
      : random_(seed), kinds_(std::move(kinds)) {}

  std::size_t below(std::size_t bound) { return random_() % bound; }

  // Adds a fault to the round, unless none that is left in the deck fits there.
  bool deal(Round& round) {
    if (deck_.empty()) deck_ = kinds_;
    for (int attempt = 0; attempt < 8; ++attempt) {
      const std::size_t card = below(deck_.size());
      const std::size_t node = below(node_count);
      const std::size_t other = (node + 1 + below(node_count - 1)) % node_count;
      Fault fault{deck_[card], node_name(node), node_name(other), random_()};
      const auto fits = [&](const Fault& dealt) { return can_overlap(dealt, fault); };
      if (!std::ranges::all_of(round.faults, fits)) continue;
      deck_.erase(deck_.begin() + static_cast<std::ptrdiff_t>(card));
      if (is_damage(fault.kind)) fault.damage = plan_damage(fault.kind);
      round.faults.push_back(fault);
      return true;
    }
    return false;
  }

 private:
  static NodeName node_name(std::size_t index) { return {static_cast<char>('a' + index)}; }

  DamagePlan plan_damage(FaultKind kind) {
    if (planned_.insert(kind).second) return sure_damage(kind);
    using enum DamagePlan::Target;
    using enum DamagePlan::Moment;
    // The log and the tables are nearly all of a store's bytes.
    constexpr std::array targets{log,   log,  log,      table,    table,  table,
                                 table, mark, identity, manifest, current};
    constexpr std::array moments{stopped, killed, running, running};
    return {.target = targets.at(below(targets.size())),
            .moment = moments.at(below(moments.size())),
            .hits_both = below(2) == 0,
            .restarts_late = below(3) != 0};
  }

  std::mt19937_64 random_;
  std::set<FaultKind> planned_;
  std::vector<FaultKind> kinds_;
  std::vector<FaultKind> deck_;
};

}  // namespace

std::string name_of(FaultKind kind) {
  return fault_names.at(static_cast<std::size_t>(kind));
}

std::optional<std::vector<FaultKind>> parse_kinds(std::string_view names) {
  std::vector<FaultKind> kinds;
  for (std::size_t start = 0; start <= names.size();) {
    const std::size_t end = std::min(names.find(',', start), names.size());
    const auto* found = std::ranges::find(fault_names, names.substr(start, end - start));
    if (found == fault_names.end()) return std::nullopt;
    kinds.push_back(static_cast<FaultKind>(found - fault_names.begin()));
    start = end + 1;
  }
  return kinds;
}

bool is_damage(FaultKind kind) {
  return kind >= FaultKind::flip_bit && kind <= FaultKind::delete_file;
}

bool needs_network(FaultKind kind) {
  return kind == FaultKind::isolate || kind == FaultKind::cut_link || kind == FaultKind::one_way;
}

std::vector<FaultKind> fault_kinds(bool with_network) {
  std::vector<FaultKind> kinds;
  for (std::size_t i = 0; i < fault_names.size(); ++i) {
    const auto kind = static_cast<FaultKind>(i);
    if (with_network || !needs_network(kind)) kinds.push_back(kind);
  }
  return kinds;
}

std::string Fault::describe() const {
  if (is_damage(kind)) return name_of(kind) + " " + describe_damage(*this);
  if (kind == FaultKind::blackout || kind == FaultKind::etcd_freeze ||
      kind == FaultKind::etcd_kill) {
    return name_of(kind);
  }
  return name_of(kind) + " " + node + (kind == FaultKind::cut_link ? " " + other : "");
}

std::vector<Round> make_schedule(std::uint64_t seed, std::size_t faults,
                                 const std::vector<FaultKind>& kinds) {
  Dealer dealer(seed, kinds);
  std::vector<Round> rounds;
  for (std::size_t dealt = 0; dealt < faults; dealt += rounds.back().faults.size()) {
    const bool is_first_deal = dealt < kinds.size();
    const std::size_t size = is_first_deal ? 1 : std::min<std::size_t>(3, 1 + dealer.below(5));
    Round& round = rounds.emplace_back();
    while (round.faults.size() < std::min(size, faults - dealt) && dealer.deal(round)) {
    }
    std::ranges::sort(round.faults, {}, [](const Fault& fault) {
      return std::pair(needs_service(fault.kind) ? fault.kind : FaultKind::clock_jump, fault.dice);
    });
    round.stagger = Millis(dealer.below(500));
    round.hold = Millis(900 + dealer.below(600));
    if (is_first_deal) continue;
    if (dealer.below(40) == 0) round.hold = long_hold;
    round.is_hasty = dealer.below(4) != 0 && std::ranges::all_of(round.faults, can_be_hasty);
  }
  return rounds;
}

}  // namespace tenure::chaos
