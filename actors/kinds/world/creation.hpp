// Reads a request for a new world, and checks that its sender may make it.
#pragma once

#include "actors/durable/kind.hpp"
#include "game/code/catalog.hpp"
#include "game/world/create_options.hpp"

namespace tenure::actors {

struct Creation {
  game::CreateOptions options;
  std::optional<std::uint64_t> seed;
};

bool creates_world(std::string_view op);
// For a call of which that holds.
Result<Creation> read_creation(const game::Catalog& games, const game::Game& game,
                               const Call& call);

}  // namespace tenure::actors
