// WorldMessages: takes a world's messages, sends back those that it cannot take, and serves the
// operations on its failures. For the world's actor, whether or not the world exists.
#pragma once

#include "actors/kinds/world/recorder.hpp"
#include "actors/kinds/world/world_code.hpp"

namespace tenure::actors {

class WorldMessages {
 public:
  // All must outlive it.
  WorldMessages(game::WorldModel& model, WorldCode& code, WorldRecorder& recorder,
                WorldFailures& failures, std::size_t shards)
      : model_(&model), code_(&code), recorder_(&recorder), failures_(&failures), shards_(shards) {}

  static bool serves(std::string_view op);
  Result<Value> handle(const Call& call, Effects& effects);
  // The letters `message`, `undelivered` and `unposted`.
  Status receive(const Letter& letter, Effects& effects);

 private:
  Result<game::GamePtr> own_game() const;
  Status run_again(const WorldFailures::Entry& entry, Effects& effects);
  Status record(const game::Game* game, game::Outcome outcome, Effects& effects);

  game::WorldModel* model_;
  WorldCode* code_;
  WorldRecorder* recorder_;
  WorldFailures* failures_;
  std::size_t shards_;
};

}  // namespace tenure::actors
