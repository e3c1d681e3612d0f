// Which of some parties fill a group's teams exactly, judged by their sizes alone. Pure.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace tenure::game {

// What is left of the work that a search may do.
class SearchBudget {
 public:
  explicit SearchBudget(std::size_t steps) : steps_(steps) {}

  bool is_spent() const { return steps_ == 0; }
  std::size_t left() const { return steps_; }
  void spend(std::size_t steps) { steps_ -= std::min(steps_, steps); }

 private:
  std::size_t steps_;
};

// Of one packing. It is bin packing, so a hard case must not take the steps of all the others.
inline constexpr std::size_t max_packing_steps = 100'000;

// A *kind* of party is an index into `sizes`.
class TeamPacker {
 public:
  // How many parties there are of each kind.
  using Counts = std::vector<std::size_t>;
  // The kinds in each team.
  using Packing = std::vector<std::vector<std::size_t>>;

  // `sizes` descend, and none is over `team_size`. `budget` must outlive it.
  TeamPacker(std::vector<std::size_t> sizes, std::size_t teams, std::size_t team_size,
             SearchBudget& budget);

  // Teams in which a party of the kind `first` comes first, and is joined by some of `others`.
  // Nothing if there are none, or the steps ran out. Good for as long as the packer.
  const std::optional<Packing>& pack(std::size_t first, Counts others);

 private:
  bool fill_team(std::size_t room, std::size_t from_kind);
  bool fill_other_teams();
  bool try_party(std::size_t kind, std::size_t room);

  std::vector<std::size_t> sizes_;
  std::size_t teams_;
  std::size_t team_size_;
  SearchBudget* budget_;
  std::map<std::pair<std::size_t, Counts>, std::optional<Packing>> known_;

  // Of the search under way.
  SearchBudget steps_{0};
  Counts unused_;
  Packing packing_;
  // With so many teams filled, these parties cannot fill the rest.
  std::set<std::pair<std::size_t, Counts>> dead_ends_;
};

}  // namespace tenure::game
