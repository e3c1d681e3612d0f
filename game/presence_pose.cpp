#include "game/presence_pose.hpp"

#include <algorithm>
#include <cmath>

namespace tenure::game {

bool Pose::is_finite() const {
  return std::apply([](auto... part) { return (std::isfinite(part) && ...); }, fields(*this));
}

Value Pose::to_value() const {
  return Map{
      {"x", x}, {"y", y}, {"z", z}, {"rotation_y", rotation_y}, {"rotation_pitch", rotation_pitch}};
}

Pose clamp_move(const Pose& from, const PoseRequest& move, Millis elapsed,
                const MoveLimits& limits) {
  Pose to{.x = move.x,
          .y = from.y,
          .z = move.z,
          .rotation_y = move.rotation_y.value_or(from.rotation_y),
          .rotation_pitch = move.rotation_pitch.value_or(from.rotation_pitch)};
  if (move.y) {
    to.y = std::clamp(*move.y, limits.floor_y, limits.floor_y + limits.max_vertical_offset);
  }

  const std::chrono::duration<double> seconds = std::clamp(elapsed, Millis{0}, limits.max_elapsed);
  const double reach = limits.max_speed * seconds.count();
  const double dx = move.x - from.x;
  const double dz = move.z - from.z;
  // A target so far off that this overflows gives a scale of 0, so the pose stays finite.
  const double squared = (dx * dx) + (dz * dz);
  if (squared > reach * reach) {
    const double scale = std::sqrt(reach * reach / squared);
    to.x = from.x + (dx * scale);
    to.z = from.z + (dz * scale);
  }
  return to;
}

}  // namespace tenure::game
