// Packed moves: poses as whole steps of 1/1024, and each move as the difference from the pose
// before. docs/services/presence.md has the format. Pure: any thread, no failures.
#pragma once

#include <array>
#include <string>

#include "game/presence_pose.hpp"

namespace tenure::game {

// In the order of Pose's fields.
using PoseSteps = std::array<std::int64_t, 5>;

PoseSteps steps_of(const Pose& pose);

// One row's move, which is the same for all who see it.
class PackedMove {
 public:
  PackedMove() = default;
  PackedMove(const PoseSteps& from, const PoseSteps& to);

  // It is less than a step.
  bool is_empty() const { return changed_ == 0; }
  // `skipped` counts the ids between this row's and the one before it in the frame.
  void append_to(std::string& frame, std::uint64_t skipped) const;

 private:
  // A bit for each part of the pose.
  unsigned changed_ = 0;
  std::string differences_;
};

std::size_t count_packed_moves(std::string_view frame);

}  // namespace tenure::game
