// What a lane, a channel or a feed is made with.
#pragma once

#include "actors/kinds/addresses.hpp"
#include "actors/kinds/declare.hpp"
#include "actors/kinds/world/members/roster.hpp"

namespace tenure::actors {

struct BesideWorld {
  const NodeParts* node;
  std::shared_ptr<Roster> roster;

  // The `make` of such a kind.
  template <class Own>
  static Result<std::unique_ptr<Kind>> make(const KindContext& context) {
    Result<std::shared_ptr<Roster>> roster = context.node.roster_of(context.activation);
    if (!roster) return roster.error();
    return std::make_unique<Own>(context, BesideWorld{&context.node, *std::move(roster)});
  }

  // Of a world that exists.
  Result<game::GamePtr> game() const {
    Result<game::GamePtr> found = roster->game(node->games);
    // The world then looks at the catalog, also if it is evicted.
    if (!found && found.error().code != Code::unknown_game)
      node->nudge(world_actor(roster->world()));
    return found;
  }
  game::SocialHost hook_host(const std::vector<std::string>& reads) const {
    return {[world = roster] { return world->facts(); }, reads, game_limits(node->config)};
  }
};

}  // namespace tenure::actors
