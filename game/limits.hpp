// The bounds on a game's rules. They stop a mistake from taking a node down.
#pragma once

#include "wire/ids.hpp"

namespace tenure::game {

// Sizes of values are counted as `weight_of` does: close to their MessagePack size.
struct Limits {
  // CPU time of one call into a script. Compiled games cannot be interrupted.
  Millis time_limit{100};
  // Of one script VM.
  std::size_t memory_bytes = std::size_t{64} << 20;
  // What one step may write, and what it may return.
  std::size_t step_bytes = std::size_t{1} << 20;
  // A world's shared state, and each player's.
  std::size_t state_bytes = std::size_t{2} << 20;
  // Of the shared state, of a player's, and of a returned value. A flat map is 1.
  std::size_t nesting = 32;
};

}  // namespace tenure::game
