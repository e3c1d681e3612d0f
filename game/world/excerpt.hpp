// How a list of changes shows a value.
#pragma once

#include "game/limits.hpp"

namespace tenure::game {

// The value, or {truncated, bytes} in place of a large one.
inline Value excerpt_of(const Value& value) {
  constexpr std::size_t most_bytes = 1024;
  const std::size_t bytes = weight_of(value);
  if (bytes <= most_bytes) return value;
  return Map{{"truncated", true}, {"bytes", bytes}};
}

}  // namespace tenure::game
