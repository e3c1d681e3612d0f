// StoredTotals: a game::Leaderboard with one snapshot row for each total, under a prefix.
#pragma once

#include "actors/runtime/kind.hpp"
#include "game/leaderboard.hpp"

namespace tenure::actors {

class StoredTotals {
 public:
  explicit StoredTotals(std::string prefix) : prefix_(std::move(prefix)) {}

  const game::Leaderboard& board() const { return board_; }

  Status restore(std::string_view part, std::string_view bytes);
  // Adds the letter's `amount` to the total that its field `by` names.
  void add(const Letter& letter, std::string_view by, Effects& effects);
  // Returns whether there was such a total.
  bool remove(const std::string& name, Effects& effects);

 private:
  std::string prefix_;
  game::Leaderboard board_;
};

}  // namespace tenure::actors
