// Actors as people read of them.
#pragma once

#include "actors/protocol/envelope.hpp"

namespace tenure::actors {

// `the world "w1"`, for an actor's stored key.
inline std::string describe_actor(std::string_view key) {
  if (key.empty()) return "a shard's index";
  if (key.find('\0', 1) == std::string_view::npos) return "the actor " + quote(key);
  const ActorId actor = ActorId::from_key(key);
  const std::string partition = quote(actor.partition);
  switch (actor.kind) {
    case ActorKind::world:
      return "the world " + partition;
    case ActorKind::presence:
      return "the presence lane of " + partition;
    case ActorKind::chat:
      return "the channel " + quote(actor.name) + " of " + partition;
    case ActorKind::feed:
      return "the feed " + quote(actor.name) + " of " + partition;
    case ActorKind::lobby:
      return "the lobby of " + partition;
    case ActorKind::profile:
      return "a profile of " + partition;
    case ActorKind::leaderboard:
      return "a leaderboard of " + partition;
    case ActorKind::code:
      return "the deployed code";
    default:
      return "an actor of kind " + quote(key.substr(0, 1)) + " of " + partition;
  }
}

}  // namespace tenure::actors
