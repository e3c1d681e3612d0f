#include "game/services/presence/packed_moves.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tenure::game {
namespace {

constexpr unsigned pose_parts = std::tuple_size_v<PoseSteps>;

void append_varint(std::string& out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7U) out.push_back(static_cast<char>(number | 0x80U));
  out.push_back(static_cast<char>(number));
}

}  // namespace

// A power of two, so that every client rounds alike. The bound keeps a difference exact in
// JavaScript.
PoseSteps steps_of(const Pose& pose) {
  const auto steps = [](double part) {
    return static_cast<std::int64_t>(std::clamp(std::floor((part * 1024) + 0.5), -0x1p50, 0x1p50));
  };
  return std::apply([&](auto... part) { return PoseSteps{steps(part)...}; }, Pose::fields(pose));
}

PackedMove::PackedMove(const PoseSteps& from, const PoseSteps& to) {
  for (unsigned part = 0; part < pose_parts; ++part) {
    const std::int64_t way = to[part] - from[part];
    if (way == 0) continue;
    changed_ |= 1U << part;
    append_varint(differences_, static_cast<std::uint64_t>(way > 0 ? 2 * way : (-2 * way) - 1));
  }
}

void PackedMove::append_to(std::string& frame, std::uint64_t skipped) const {
  append_varint(frame, skipped << pose_parts | changed_);
  frame += differences_;
}

std::size_t count_packed_moves(std::string_view frame) {
  std::size_t moves = 0;
  int numbers_left = 0;
  for (const char byte : frame) {
    const auto bits = static_cast<unsigned char>(byte);
    if (numbers_left == 0) {
      ++moves;
      numbers_left = 1 + std::popcount(bits % (1U << pose_parts));
    }
    if (bits < 0x80) --numbers_left;
  }
  return moves;
}

}  // namespace tenure::game
