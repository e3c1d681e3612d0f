// WorldParts: what one loaded world consists of, as the handlers of its operations and letters
// share it. For the world's actor.
#pragma once

#include "actors/kinds/declare.hpp"
#include "actors/kinds/world/members/attendance.hpp"
#include "actors/kinds/world/members/world_sessions.hpp"
#include "actors/kinds/world/messages/messages.hpp"
#include "actors/kinds/world/views/reader.hpp"

namespace tenure::actors {

struct WorldParts {
  WorldParts(const KindContext& context, const std::shared_ptr<Roster>& roster);
  WorldParts(const WorldParts&) = delete;
  WorldParts& operator=(const WorldParts&) = delete;

  // Every Outcome of the model must pass through one of these two, which give the caller's answer.
  Result<Value> record(const game::Game& game, Result<game::Outcome> outcome, Effects& effects);
  // Under the world's own game, whatever the call named.
  Result<Value> record_own(Result<game::Outcome> outcome, Effects& effects);

  Result<game::GamePtr> own_game() { return code.find(model.game_id()); }
  // Null if this node has no such game.
  game::GamePtr served(std::string_view game_id);
  // Also while the world is paused, and then with no hook.
  Result<Value> leave(const UserId& user, Effects& effects);

  const NodeParts& node;
  game::WorldModel model;
  WorldCode code;
  WorldClock clock;
  Audience audience;
  Views views;
  WorldReader reader;
  WorldHistory history;
  WorldFailures failures;
  Attendance attendance;
  WorldRecorder recorder;
  WorldMessages messages;
  WorldSessions sessions;
};

}  // namespace tenure::actors
