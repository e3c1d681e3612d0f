// Referee: the engine's part in a round or a match, within one step. It decides who may move, and
// calls the game's hooks at the right moments. For a world with neither it only knows of finishing.
#pragma once

#include "game/game.hpp"
#include "game/state/transaction.hpp"

namespace tenure::game {

class Referee {
 public:
  // `outcome` collects the failures of hooks that cannot stop what is happening.
  Referee(const Game& game, Transaction& transaction, Timestamp now, Outcome& outcome);

  // Before `init`.
  Status set_up(const std::optional<Window>& window);

  // `refused` unless the command may run now.
  Status allow(const CommandSpec& command, const UserId& user) const;
  // After a command has run, with the user if it was a move. An error fails it.
  Status moved(const UserId& user);
  // Runs "engine.pass", "concede", "pause" or "resume". Nothing for any other name.
  std::optional<Status> command(std::string_view name, const UserId& user, bool is_admin);

  // After the roster has changed. An error keeps the user out.
  Status joined();
  void left(const UserId& user);

  // Calls `on_wake`, and does what a round's own wakes mean.
  Status wake(const std::string& name);
  // The match's deadline has come.
  void time_out();
  // Finishes a match that has been won.
  void judge();

 private:
  const Value& shown(std::string_view key) const;
  // Absent unless both the game and the world have one.
  std::optional<Match> match() const;
  // The engine's own change, which runs no rules and so cannot fail.
  void act(const std::function<void(World&, Match&)>& change);
  void note(const Status& ran);
  void lock();
  Status check_playing(const Match& match) const;

  Status start();
  Status pass(const UserId& user, bool timed_out);
  void put_out(const UserId& user, const std::string& cause);
  Status set_paused(bool paused);
  Status check_win();

  const Game* game_;
  Transaction* transaction_;
  Timestamp now_;
  Outcome* outcome_;
};

bool match_is_paused(const Game& game, const Value& tree);
// Keeps the first failure of a step's hooks as `hook_error`.
void note_failure(const Status& ran, Outcome& outcome);

}  // namespace tenure::game
