// Poses, and the clamp that limits how far a client may move one. Pure: any thread, no failures.
#pragma once

#include <optional>
#include <tuple>

#include "wire/ids.hpp"
#include "wire/value.hpp"

namespace tenure::game {

struct Pose {
  double x = 0;
  double y = 0;
  double z = 0;
  double rotation_y = 0;
  double rotation_pitch = 0;

  bool is_finite() const;
  Value to_value() const;

  bool operator==(const Pose&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.x, self.y, self.z, self.rotation_y, self.rotation_pitch);
  }
};

// Where a client asks to be. What is absent stays as it is. Every number must be finite.
struct PoseRequest {
  double x = 0;
  std::optional<double> y;
  double z = 0;
  std::optional<double> rotation_y;
  std::optional<double> rotation_pitch;
};

struct MoveLimits {
  // Units a second, in the plane of x and z.
  double max_speed = 12;
  double floor_y = 0;
  // Not negative.
  double max_vertical_offset = 3;
  // Standing still saves up no more than this much travel.
  Millis max_elapsed{500};
};

// Goes straight towards the target, as far as `elapsed` allows. Height is held to its band but has
// no speed limit, and rotations are taken as they come.
Pose clamp_move(const Pose& from, const PoseRequest& move, Millis elapsed,
                const MoveLimits& limits);

}  // namespace tenure::game
