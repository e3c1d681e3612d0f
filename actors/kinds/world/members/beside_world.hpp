// What a lane, a channel or a feed is made with. What it points to outlives the actor.
#pragma once

#include "actors/kinds/world/members/roster.hpp"

namespace tenure::actors {

struct BesideWorld {
  const config::Config* config;
  const game::Catalog* games;
  game::Limits script_limits;
  std::shared_ptr<Roster> roster;
  // Has the world look at the catalog, also if it is evicted.
  std::function<void()> nudge_world;

  // Of a world that exists.
  Result<game::GamePtr> game() const {
    Result<game::GamePtr> found = roster->game(*games);
    if (!found && found.error().code != Code::unknown_game) nudge_world();
    return found;
  }
  game::SocialHost hook_host(const std::vector<std::string>& reads) const {
    return {[world = roster] { return world->facts(); }, reads, script_limits};
  }
};

}  // namespace tenure::actors
