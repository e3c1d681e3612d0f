// WorldCode: which code one world runs. It holds on to one edition of the game, and takes another
// only through the step `WorldModel::migrate`, so no rule ever meets data that it was not written
// for. That step is due as an alarm, which the base rings before any call. For the world's actor.
#pragma once

#include "actors/kinds/world/members/roster.hpp"
#include "actors/protocol/operation.hpp"
#include "game/world/model.hpp"

namespace tenure::actors {

class WorldCode {
 public:
  // All but `roster` must outlive it.
  WorldCode(const config::Config& config, const game::Catalog& games, game::WorldModel& model,
            std::shared_ptr<Roster> roster)
      : config_(&config), games_(&games), model_(&model), roster_(std::move(roster)) {}
  WorldCode(const WorldCode&) = delete;
  WorldCode& operator=(const WorldCode&) = delete;
  ~WorldCode() { roster_->set_paused(std::nullopt); }

  // As `Catalog::find`, but the world's own game is the edition that it runs, or why it runs none.
  Result<game::GamePtr> find(std::string_view id);
  const game::Catalog& catalog() const { return *games_; }
  // What `find` gives for the world's own game. Null for an error, or if there is no world.
  const game::Game* own() {
    if (!model_->exists()) return nullptr;
    if (generation_ == 0) look();
    return state_ == State::running ? edition_.game.get() : nullptr;
  }
  // Of the edition that `find` has given a world that is about to be created.
  const game::CodeStamp& stamp() const { return edition_.stamp; }

  // Looks at the catalog. If the world cannot run as it is, `alarm` and `migrate` stand in for its
  // own alarm.
  bool is_running();
  // Whether its `migrate` has failed, or its data is newer than the code.
  bool is_paused() const { return state_ == State::paused; }
  std::optional<Timestamp> alarm() const;
  // The step to record, under `find` of the world's game. None if it has failed or is not due.
  std::optional<game::Outcome> migrate(Timestamp now);

  // Why the world cannot serve this call or letter now. If it awaits code, that is sent again.
  Status admit(WhilePaused paused) {
    if (paused == WhilePaused::unchecked) return {};
    if (generation_ == 0) look();
    return state_ == State::running ? Status() : hold(paused);
  }

 private:
  enum class State {
    running,
    // The catalog has other code, and the step to it is due.
    behind,
    // The node does not have the latest code yet.
    waiting,
    // The code that there is cannot run this world.
    paused,
    // There is no such game. What needs no rules still works.
    orphaned,
  };

  void look();
  void wait(Error cause);
  void stop(State state, Error cause);
  bool has_waited_enough() const;
  Status hold(WhilePaused paused);

  const config::Config* config_;
  const game::Catalog* games_;
  game::WorldModel* model_;
  std::shared_ptr<Roster> roster_;
  State state_ = State::running;
  // Of the catalog at the last look. 0 asks for another.
  std::uint64_t generation_ = 0;
  game::Edition edition_;
  // Unless the world is running.
  Error cause_;
  // On the steady clock.
  std::optional<Millis> waiting_since_;
  Millis paused_at_{0};
};

}  // namespace tenure::actors
