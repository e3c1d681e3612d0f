#include "game/services/queue/search.hpp"

#include <algorithm>
#include <cmath>

namespace tenure::game {
namespace {

std::vector<std::size_t> party_sizes(const std::vector<Waiter>& waiters) {
  std::set<std::size_t> sizes;
  for (const Waiter& waiter : waiters) {
    if (!waiter.is_taken) sizes.insert(waiter.size());
  }
  return {sizes.rbegin(), sizes.rend()};
}

// A queue with no teams has one.
std::size_t seats_of_team(const QueueRules& rules) {
  return rules.team_size != 0 ? rules.team_size : rules.size;
}

}  // namespace

void Waiter::add(const Waiter& other) {
  tickets.insert(tickets.end(), other.tickets.begin(), other.tickets.end());
  total_rank += other.total_rank;
  longest_wait = std::max(longest_wait, other.longest_wait);
  shortest_wait = std::min(shortest_wait, other.shortest_wait);
}

GroupSearch::GroupSearch(const QueueRules& rules, std::vector<Waiter>& waiters,
                         SearchBudget& budget)
    : group_size_(rules.size),
      budget_(&budget),
      sizes_(party_sizes(waiters)),
      waiting_(sizes_.size()),
      packer_(sizes_, rules.size / seats_of_team(rules), seats_of_team(rules), budget) {
  for (Waiter& waiter : waiters) {
    if (!waiter.is_taken) waiting_[kind_of(waiter)].emplace(waiter.rank(), &waiter);
  }
}

std::size_t GroupSearch::kind_of(const Waiter& waiter) const {
  return std::ranges::lower_bound(sizes_, waiter.size(), std::greater()) - sizes_.begin();
}

std::optional<GroupSearch::Teams> GroupSearch::take_group(Waiter& waiter, double window) {
  if (budget_->is_spent()) return std::nullopt;
  // Sizes that fit no group at any rank are the usual reason for a long queue.
  TeamPacker::Counts everyone;
  for (const std::set<Place>& places : waiting_) everyone.push_back(places.size());
  --everyone[kind_of(waiter)];
  if (!packer_.pack(kind_of(waiter), std::move(everyone))) return std::nullopt;

  const Place own{waiter.rank(), &waiter};
  Neighbours neighbours = neighbours_of(own, window);
  if (!narrow(neighbours, own, window)) return std::nullopt;
  return take(std::move(neighbours), waiter);
}

// In any group, a party can be swapped for a nearer one of its size on the same side. So of each
// size, a group's worth on each side is all that matters.
GroupSearch::Neighbours GroupSearch::neighbours_of(const Place& own, double window) {
  Neighbours neighbours;
  for (std::size_t kind = 0; kind < sizes_.size(); ++kind) {
    const auto gather = [&](auto next, const auto& end) {
      for (std::size_t left = group_size_ / sizes_[kind]; left > 0 && next != end; --left, ++next) {
        if (std::abs(next->first - own.first) > window) return;
        neighbours.push_back({*next, kind});
      }
    };
    const std::set<Place>& places = waiting_[kind];
    gather(std::make_reverse_iterator(places.lower_bound(own)), places.rend());
    gather(places.upper_bound(own), places.end());
  }
  budget_->spend(sizes_.size() + neighbours.size());
  return neighbours;
}

TeamPacker::Counts GroupSearch::count(const Neighbours& neighbours) const {
  TeamPacker::Counts counts(sizes_.size());
  for (const Neighbour& neighbour : neighbours) ++counts[neighbour.kind];
  return counts;
}

// Keeps the narrowest run of ranks around the waiter's that holds a group. As the run's low end
// rises, its high end never falls.
bool GroupSearch::narrow(Neighbours& neighbours, const Place& own, double window) {
  const std::size_t kind = kind_of(*own.second);
  if (!packer_.pack(kind, count(neighbours))) return false;
  std::ranges::sort(neighbours, {}, &Neighbour::place);
  const auto middle = std::ranges::lower_bound(neighbours, own, {}, &Neighbour::place);
  TeamPacker::Counts counts = count({neighbours.begin(), middle});
  std::optional<std::pair<Neighbours::iterator, Neighbours::iterator>> best;
  for (auto low = neighbours.begin(), high = middle; !budget_->is_spent();) {
    if (!packer_.pack(kind, counts)) {
      if (high == neighbours.end()) break;
      ++counts[(high++)->kind];
      continue;
    }
    const double width = (high == middle ? own : std::prev(high)->place).first -
                         (low == middle ? own : low->place).first;
    if (best ? width < window : width <= window) {
      best = {low, high};
      window = width;
    }
    if (low == middle || width == 0) break;
    --counts[(low++)->kind];
  }
  if (best) neighbours = Neighbours(best->first, best->second);
  return best.has_value();
}

GroupSearch::Teams GroupSearch::take(Neighbours neighbours, Waiter& waiter) {
  const TeamPacker::Packing packing = packer_.pack(kind_of(waiter), count(neighbours)).value();
  std::ranges::sort(neighbours, std::greater(), [&](const Neighbour& neighbour) {
    return std::pair(std::abs(neighbour.place.first - waiter.rank()), neighbour.place.second);
  });
  // By kind, with the nearest last.
  std::vector<std::vector<Waiter*>> offered(sizes_.size());
  for (const Neighbour& neighbour : neighbours)
    offered[neighbour.kind].push_back(neighbour.place.second);
  offered[kind_of(waiter)].push_back(&waiter);
  Teams teams;
  for (const std::vector<std::size_t>& kinds : packing) {
    teams.emplace_back();
    for (const std::size_t kind : kinds) {
      Waiter* member = offered[kind].back();
      offered[kind].pop_back();
      member->is_taken = true;
      waiting_[kind].erase({member->rank(), member});
      teams.back().push_back(member);
    }
  }
  return teams;
}

}  // namespace tenure::game
