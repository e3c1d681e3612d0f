// Chunk keys: "cx,cz", the cell of a square grid on the plane of x and z. Pure: any thread.
#pragma once

#include <vector>

#include "wire/error.hpp"
#include "wire/value.hpp"

namespace tenure::game {

struct ChunkCell {
  std::int64_t cx = 0;
  std::int64_t cz = 0;

  std::string key() const;
  bool operator==(const ChunkCell&) const = default;
};

// Only the one spelling that `ChunkCell::key` gives: no spaces, plus signs, leading zeros or "-0".
std::optional<ChunkCell> parse_chunk_key(std::string_view key);
// `bad_request` unless `parse_chunk_key` takes it.
Status check_chunk_key(std::string_view key);

// `bad_request` for a position that is not finite, or is more than 2^53 cells out.
Result<ChunkCell> cell_at(double x, double z, double size);
// The square around a circle: cx outer, cz inner, ascending. Also `bad_request` for a negative
// radius, and `too_large` past `max_chunks_per_call` keys.
Result<std::vector<std::string>> chunk_keys_in_radius(double x, double z, double radius,
                                                      double size);

}  // namespace tenure::game
