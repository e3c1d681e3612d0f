// The bounds on a game's rules. They stop a mistake from taking a node down.
#pragma once

#include "wire/ids.hpp"
#include "wire/value.hpp"

namespace tenure::game {

// Close to the size in MessagePack, and additive, so that it can be tracked write by write.
std::size_t weight_of(const Value& value);
// Of a string or a key.
inline std::size_t text_weight(std::string_view text) {
  return text.size() + (text.size() < 32 ? 1 : 3);
}

// Sizes of values are counted as `weight_of` does.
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
  // Of one chunk.
  std::size_t chunk_bytes = std::size_t{256} << 10;
  // The unchanged chunks that one world keeps in memory. Changed ones may weigh as much again
  // before the world asks for a snapshot.
  std::size_t chunk_cache_bytes = std::size_t{8} << 20;
};

// Of a game's id, a command's name and a refusal's reason.
inline constexpr std::size_t max_name_bytes = 256;
// Of a mode and of each tag.
inline constexpr std::size_t max_tag_bytes = 64;
inline constexpr double default_chunk_size = 64;
// That one call may touch, a scope may list, and a radius query may give.
inline constexpr std::size_t max_chunks_per_call = 1024;
inline constexpr std::size_t max_chunks_per_read = 64;
// Of one call. Its events may also weigh `step_bytes` in all.
inline constexpr std::size_t max_events = 4096;
inline constexpr std::size_t max_awards = 1024;
inline constexpr std::size_t max_messages = 256;
// Waiting in one world.
inline constexpr std::size_t max_wakes = 1024;

}  // namespace tenure::game
