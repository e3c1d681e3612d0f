#include "actors/kinds.hpp"

#include "actors/kinds/chat/channel.hpp"
#include "actors/kinds/code/code.hpp"
#include "actors/kinds/failures/index.hpp"
#include "actors/kinds/feed/feed.hpp"
#include "actors/kinds/leaderboard/leaderboard.hpp"
#include "actors/kinds/lobby/lobby.hpp"
#include "actors/kinds/presence/lane.hpp"
#include "actors/kinds/profile/profile.hpp"
#include "actors/kinds/queue/queue.hpp"
#include "actors/kinds/search/search.hpp"
#include "actors/kinds/sessions/index.hpp"
#include "actors/kinds/webhook/webhook.hpp"
#include "actors/kinds/world/tombstone.hpp"
#include "actors/kinds/world/world.hpp"

namespace tenure::actors {

Result<std::unique_ptr<Kind>> Kinds::make(const Activation& activation, OwnRows& rows) {
  const config::Config& config = options_->config;
  // These belong to no world, and so have no roster.
  const ActorId& actor = activation.actor;
  if (actor.kind == ActorKind::code)
    return make_code(config, options_->games, options_->load_code, rows);
  if (actor.kind == ActorKind::lobby) return make_lobby(options_->games, actor, rows);
  if (actor.kind == ActorKind::profile)
    return make_profile(options_->games, game_limits(config), actor);
  if (actor.kind == ActorKind::failures) return make_failure_index(rows);
  if (actor.kind == ActorKind::queue) return make_queue(options_->games, actor);
  if (actor.kind == ActorKind::sessions) return make_session_index(actor);
  if (actor.kind == ActorKind::leaderboard)
    return make_leaderboard(config.limits, options_->games, actor, rows);
  if (actor.kind == ActorKind::webhook)
    return make_webhook(config, lifecycle_ != nullptr ? lifecycle_->poster() : nullptr, activation,
                        rows);
  if (actor.kind == ActorKind::search) return make_search(*database_, activation.shard, rows);
  Result<std::shared_ptr<Roster>> roster = rosters_.of(activation);
  if (!roster) return roster.error();
  switch (activation.actor.kind) {
    case ActorKind::world:
      return make_world(config, options_->games, activation.actor.partition, *std::move(roster),
                        rows, clocks_, lifecycle_, options_->name);
    case ActorKind::presence:
      return make_lane(beside_world(*roster), activation);
    case ActorKind::chat:
      return make_channel(beside_world(*roster), activation, rows);
    case ActorKind::feed:
      return make_feed(beside_world(*roster), activation, rows);
    default:
      break;
  }
  return Error{Code::unknown_op, "the node that holds this shard has no such kind of actor"};
}

std::optional<Effects> Kinds::remains_of(const Call& call) const {
  if (call.actor.kind != ActorKind::world || call.op != "admin.delete" || !call.admin) return {};
  return remains_of_world(call.actor.partition, options_->games.ids());
}

BesideWorld Kinds::beside_world(std::shared_ptr<Roster> roster) const {
  const config::Config& config = options_->config;
  auto nudge = [this, world = roster->world()] { nudge_(Nudge{{ActorKind::world, world}}); };
  return {&config, &options_->games, game_limits(config), std::move(roster), std::move(nudge)};
}

}  // namespace tenure::actors
