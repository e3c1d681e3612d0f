// WorldRecorder: turns what the model has done into the effects of one call: the step, the roster's
// change, the subscribers' frames and the letters to other actors. For the world's actor. Every
// Outcome must pass through it.
#pragma once

#include "actors/kinds/world/history/world_history.hpp"
#include "actors/kinds/world/members/roster.hpp"
#include "actors/kinds/world/messages/world_failures.hpp"
#include "actors/kinds/world/views/audience.hpp"
#include "actors/kinds/world/views/views.hpp"

namespace tenure::actors {

// A world logs at most one line about its game's refusals in this time.
inline constexpr Millis world_log_interval{10000};

void post_message(const std::string& game, game::Message message, const UserId& by,
                  Effects& effects);

class WorldRecorder {
 public:
  // All but `roster` must outlive it.
  WorldRecorder(const game::WorldModel& model, Audience& audience, Views& views,
                WorldHistory& history, WorldFailures& failures, std::shared_ptr<Roster> roster)
      : model_(&model),
        audience_(&audience),
        views_(&views),
        history_(&history),
        failures_(&failures),
        roster_(std::move(roster)) {}

  const std::string& world() const { return roster_->world(); }

  // Gives the caller's answer. `game_id` is whose profiles and boards the letters go to. `game` is
  // null if it is not served.
  Result<Value> record(const std::string& game_id, const game::Game* game,
                       Result<game::Outcome> outcome, Effects& effects);

  // Called after each step is recorded, and may add to its effects.
  std::function<void(const game::Game*, const game::Step&, Effects&)> on_step;

 private:
  void record_step(const game::Game* game, const game::Step& step, Effects& effects);
  void announce(const game::Step& step, Effects& effects);
  void complain(const std::string& line, Timestamp now);

  const game::WorldModel* model_;
  Audience* audience_;
  Views* views_;
  WorldHistory* history_;
  WorldFailures* failures_;
  std::shared_ptr<Roster> roster_;
  std::optional<Timestamp> complained_at_;
  std::uint64_t unlogged_ = 0;
};

}  // namespace tenure::actors
