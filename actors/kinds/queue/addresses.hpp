// The letters between a game's queues and the worlds that they launch.
#pragma once

#include "actors/kinds/addresses.hpp"

namespace tenure::actors {

// One for all of a game's queues, so that a user has one ticket among them.
inline ActorId queue_actor(std::string game) {
  return {kinds::queue, std::move(game)};
}

namespace letters {

// Queue to a world that does not exist yet: {config, hold}. `config.queue` has the players.
inline constexpr std::string_view launch = "launch";
// World to queue, in answer: {users, hold, error?}. `error` is a code's name.
inline constexpr std::string_view launched = "launched";
// World to queue, when a player takes a reserved seat: {user}.
inline constexpr std::string_view seated = "seated";

}  // namespace letters
}  // namespace tenure::actors
