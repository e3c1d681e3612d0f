// Ticks: when a world's ticks are due, at a variable or a fixed timestep, and running them. A tick
// that changes nothing makes no step, so this is ahead of the tree until the next step stores it.
#pragma once

#include "game/game.hpp"
#include "game/realtime/live.hpp"
#include "game/state/boxed.hpp"
#include "game/state/transaction.hpp"

namespace tenure::game {

class Ticks {
 public:
  // No tick is due after that time.
  void end_at(Timestamp time) { end_ = time; }
  // The time between these two does not count.
  void resume(const Game& game, const Tree& tree, Timestamp ended_at, Timestamp now);
  // A game that has stopped ticking must not find one long tick waiting if it ever ticks again.
  void forget_anchor(Transaction& transaction);

  std::optional<Timestamp> due(const Game& game, const Tree& tree) const;
  // Those that are due, if any.
  void run(const Game& game, Transaction& transaction, Timestamp time, Outcome& outcome);
  // As the last writes of every step.
  void store(Transaction& transaction);

  // Null unless the game has a fixed timestep.
  Live* live(const Game& game);
  // The user's inputs that are waiting. They count as consumed.
  void drop_inputs(std::string_view user);
  void forget_inputs(const UserId& user);

 private:
  std::optional<Timestamp> anchor(const Tree& tree) const;
  Pace pace(const Timestep& timestep, const Tree& tree) const;
  Timestamp next(const Game& game, const Tree& tree) const;
  void run_fixed(const Game& game, Transaction& transaction, Timestamp time, Outcome& outcome);

  // The time of a tick that made no step.
  std::optional<Timestamp> unstored_;
  Timestamp end_ = std::numeric_limits<Timestamp>::max();
  // Absent until a game with a fixed timestep is called.
  Boxed<Live> live_;
};

}  // namespace tenure::game
