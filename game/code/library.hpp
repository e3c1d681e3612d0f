// Loads C++ games: shared libraries that use TENURE_GAME. Any thread. A library stays loaded until
// the process ends, since worlds, and exceptions in flight, may point into it.
#pragma once

#include "game/code/bundle.hpp"
#include "game/game.hpp"

namespace tenure::game {

using GamePtr = std::shared_ptr<const Game>;

// The different bundles that one process loads.
inline constexpr std::size_t max_loaded_libraries = 256;

Result<GamePtr> load_library(const std::filesystem::path& file);
// From memory, so each build is a library of its own, whatever becomes of its file.
Result<GamePtr> load_library(const Bundle& bundle);

}  // namespace tenure::game
