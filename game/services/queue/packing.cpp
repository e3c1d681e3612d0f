#include "game/services/queue/packing.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tenure::game {

TeamPacker::TeamPacker(std::vector<std::size_t> sizes, std::size_t teams, std::size_t team_size,
                       SearchBudget& budget)
    : sizes_(std::move(sizes)), teams_(teams), team_size_(team_size), budget_(&budget) {}

const std::optional<TeamPacker::Packing>& TeamPacker::pack(std::size_t first, Counts others) {
  budget_->spend(sizes_.size());
  // More than the teams can hold change nothing, so such cases share one answer.
  for (std::size_t kind = 0; kind < sizes_.size(); ++kind) {
    others[kind] = std::min(others[kind], teams_ * (team_size_ / sizes_[kind]));
  }
  const auto [entry, is_new] = known_.try_emplace({first, others});
  const std::size_t players =
      std::inner_product(sizes_.begin(), sizes_.end(), others.begin(), sizes_[first]);
  if (!is_new || players < teams_ * team_size_) return entry->second;

  const std::size_t allowed = std::min(max_packing_steps, budget_->left());
  steps_ = SearchBudget(allowed);
  unused_ = std::move(others);
  packing_ = {{first}};
  dead_ends_.clear();
  if (fill_team(team_size_ - sizes_[first], 0)) entry->second = packing_;
  budget_->spend(allowed - steps_.left());
  return entry->second;
}

// A team takes its parties from the largest down, so that each choice is tried in one order only.
bool TeamPacker::fill_team(std::size_t room, std::size_t from_kind) {
  if (room == 0) return fill_other_teams();
  for (std::size_t kind = from_kind; kind < sizes_.size() && !steps_.is_spent(); ++kind) {
    if (try_party(kind, room)) return true;
  }
  return false;
}

bool TeamPacker::try_party(std::size_t kind, std::size_t room) {
  steps_.spend(1);
  if (unused_[kind] == 0 || sizes_[kind] > room) return false;
  --unused_[kind];
  packing_.back().push_back(kind);
  if (fill_team(room - sizes_[kind], kind)) return true;
  packing_.back().pop_back();
  ++unused_[kind];
  return false;
}

// The order of teams is free, so either the next has the largest party, or none has one that large.
bool TeamPacker::fill_other_teams() {
  const std::size_t filled = packing_.size();
  if (filled == teams_) return true;
  steps_.spend(sizes_.size());
  if (!dead_ends_.emplace(filled, unused_).second) return false;
  const Counts before = unused_;
  std::size_t players =
      std::inner_product(sizes_.begin(), sizes_.end(), unused_.begin(), std::size_t{0});
  packing_.emplace_back();
  for (std::size_t kind = 0; players >= (teams_ - filled) * team_size_; ++kind) {
    if (try_party(kind, team_size_)) return true;
    if (steps_.is_spent()) break;
    players -= sizes_[kind] * std::exchange(unused_[kind], 0);
  }
  packing_.pop_back();
  unused_ = before;
  return false;
}

}  // namespace tenure::game
