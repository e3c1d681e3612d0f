// Kinds: makes the rules of each kind of actor. Safe from any thread.
#pragma once

#include "actors/kinds/world/members/beside_world.hpp"
#include "actors/kinds/world/world_clock.hpp"
#include "actors/node.hpp"
#include "actors/node/node_messages.hpp"
#include "actors/plugins/lifecycle.hpp"
#include "actors/protocol/clocks.hpp"

namespace tenure::actors {

class Kinds {
 public:
  // `lifecycle` is null with no plugin and no webhook.
  Kinds(NodeOptions& options, const storage::Database& database, Lifecycle* lifecycle,
        Post<Nudge> nudge)
      : options_(&options),
        database_(&database),
        lifecycle_(lifecycle),
        nudge_(std::move(nudge)),
        rosters_(database) {}

  Result<std::unique_ptr<Kind>> make(const Activation& activation, OwnRows& rows);
  // A Disposal.
  std::optional<Effects> remains_of(const Call& call) const;

 private:
  BesideWorld beside_world(std::shared_ptr<Roster> roster) const;

  NodeOptions* options_;
  const storage::Database* database_;
  Lifecycle* lifecycle_;
  Post<Nudge> nudge_;
  Rosters rosters_;
  Clocks clocks_{wall_now, steady_now};
};

}  // namespace tenure::actors
