// WorldHistory: a world's snapshots and history, and the admin operations that read or erase its
// data. For the world's actor. It runs no game code.
#pragma once

#include "actors/kinds/world/history/archive.hpp"
#include "actors/kinds/world/members/roster.hpp"
#include "actors/plugins/lifecycle.hpp"

namespace tenure::actors {

class WorldHistory {
 public:
  // All but `roster` must outlive it. `lifecycle` is null if nothing listens.
  WorldHistory(const config::Config& config, game::WorldModel& model, OwnRows& rows,
               std::shared_ptr<Roster> roster, Lifecycle* lifecycle)
      : config_(&config),
        model_(&model),
        rows_(&rows),
        roster_(std::move(roster)),
        lifecycle_(lifecycle),
        archive_(rows) {}

  // After each step. `game` is null if it is not served.
  void stepped(const game::Game* game, const game::Step& step, Effects& effects);

  // As in Kind.
  void snapshot(RowWrites& rows);
  std::optional<std::size_t> snapshot_every() const { return snapshot_every_; }
  Seq kept_from() const { return archive_.kept_from(); }

  // Before the step that erases the user is recorded.
  void forget(const UserId& user, const game::Step& step, Effects& effects);

  static bool serves(std::string_view op);
  Result<Value> handle(const Call& call, Effects& effects);

 private:
  Result<Value> with_range(Result<Value> read);
  Result<Value> replay(const Call& call);
  Result<Value> export_world(const Call& call);
  Result<Value> erase(const Call& call, Effects& effects);

  const config::Config* config_;
  game::WorldModel* model_;
  OwnRows* rows_;
  std::shared_ptr<Roster> roster_;
  Lifecycle* lifecycle_;
  Archive archive_;
  // The history has been dropped, and the next snapshot must keep nothing of the last.
  bool starts_anew_ = false;
  // Or else those whom it must take out of what is kept.
  std::vector<UserId> forgotten_;
  // As of the last step. Until there is one the game's choice is unknown, and nothing is trimmed.
  std::optional<Retention> retention_;
  std::optional<std::size_t> snapshot_every_;
};

}  // namespace tenure::actors
