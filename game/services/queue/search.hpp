// Finds a full group for a waiter whenever there is one. Pure.
#pragma once

#include <limits>

#include "game/services/queue/grouping.hpp"
#include "game/services/queue/packing.hpp"

namespace tenure::game {

// Of one cycle of one queue. A step is a look at one waiter, or at one size of party.
inline constexpr std::size_t max_search_steps = 5'000'000;

// Tickets that stay together: a party, or one player.
struct Waiter {
  std::vector<const Ticket*> tickets;
  double total_rank = 0;
  // In cycles.
  std::size_t longest_wait = 0;
  std::size_t shortest_wait = std::numeric_limits<std::size_t>::max();
  bool is_taken = false;

  std::size_t size() const { return tickets.size(); }
  double rank() const { return total_rank / static_cast<double>(size()); }
  void add(const Waiter& other);
};

class GroupSearch {
 public:
  using Teams = std::vector<std::vector<const Waiter*>>;

  // Searches those of `waiters`, which are oldest first, that are not taken. While it is in use,
  // nothing else may take one.
  GroupSearch(const QueueRules& rules, std::vector<Waiter>& waiters, SearchBudget& budget);

  // Takes the full group with `waiter` whose ranks are closest together, unless they are more than
  // `window` apart. Finds none once the budget is spent.
  std::optional<Teams> take_group(Waiter& waiter, double window);

 private:
  // By rank, and by age among equals.
  using Place = std::pair<double, Waiter*>;
  struct Neighbour {
    Place place;
    std::size_t kind = 0;
  };
  using Neighbours = std::vector<Neighbour>;

  std::size_t kind_of(const Waiter& waiter) const;
  Neighbours neighbours_of(const Place& own, double window);
  bool narrow(Neighbours& neighbours, const Place& own, double window);
  TeamPacker::Counts count(const Neighbours& neighbours) const;
  Teams take(Neighbours neighbours, Waiter& waiter);

  std::size_t group_size_;
  SearchBudget* budget_;
  // Of the parties that wait, descending.
  std::vector<std::size_t> sizes_;
  // By kind.
  std::vector<std::set<Place>> waiting_;
  TeamPacker packer_;
};

}  // namespace tenure::game
