// What a lane, a channel or a feed is made with. What it points to outlives the actor.
#pragma once

#include "actors/world/roster.hpp"
#include "wire/random.hpp"

namespace tenure::actors {

struct BesideWorld {
  const config::Config* config;
  const game::Catalog* games;
  game::Limits script_limits;
  std::shared_ptr<Roster> roster;

  // Of a world that exists.
  Result<game::GamePtr> game() const { return roster->game(*games); }
  game::SocialHost hook_host(const std::vector<std::string>& reads) const {
    return {[world = roster] { return world->facts(); }, reads, script_limits, random_bits()};
  }
};

}  // namespace tenure::actors
