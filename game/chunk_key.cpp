#include "game/chunk_key.hpp"

#include <charconv>
#include <cmath>

#include "game/limits.hpp"
#include "wire/text.hpp"

namespace tenure::game {

std::string ChunkCell::key() const {
  return std::to_string(cx) + "," + std::to_string(cz);
}

std::optional<ChunkCell> parse_chunk_key(std::string_view key) {
  const std::size_t comma = key.find(',');
  if (comma == std::string_view::npos) return std::nullopt;
  ChunkCell cell;
  std::from_chars(key.begin(), key.begin() + comma, cell.cx);
  std::from_chars(key.begin() + comma + 1, key.end(), cell.cz);
  return cell.key() == key ? std::optional(cell) : std::nullopt;
}

Status check_chunk_key(std::string_view key) {
  if (parse_chunk_key(key)) return {};
  return Error{Code::bad_request,
               quote(key) + R"( is not a chunk key; write two plain integers, as in "3,-7")"};
}

Result<ChunkCell> cell_at(double x, double z, double size) {
  constexpr double furthest = 0x1p53;
  const double cx = std::floor(x / size);
  const double cz = std::floor(z / size);
  if (std::abs(cx) <= furthest && std::abs(cz) <= furthest) {
    return ChunkCell{static_cast<std::int64_t>(cx), static_cast<std::int64_t>(cz)};
  }
  return Error{Code::bad_request,
               "a position must be finite, and within 2^53 chunks of the origin"};
}

Result<std::vector<std::string>> chunk_keys_in_radius(double x, double z, double radius,
                                                      double size) {
  if (radius < 0) return Error{Code::bad_request, "a radius must not be negative"};
  const Result<ChunkCell> first = cell_at(x - radius, z - radius, size);
  if (!first) return first.error();
  const Result<ChunkCell> last = cell_at(x + radius, z + radius, size);
  if (!last) return last.error();
  const double count =
      static_cast<double>(last->cx - first->cx + 1) * static_cast<double>(last->cz - first->cz + 1);
  if (count > max_chunks_per_call) {
    return Error{Code::too_large, "the radius covers more than " +
                                      std::to_string(max_chunks_per_call) +
                                      " chunks; use a smaller one"};
  }
  std::vector<std::string> keys;
  for (std::int64_t cx = first->cx; cx <= last->cx; ++cx) {
    for (std::int64_t cz = first->cz; cz <= last->cz; ++cz) keys.push_back(ChunkCell{cx, cz}.key());
  }
  return keys;
}

}  // namespace tenure::game
