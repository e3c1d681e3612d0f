// WorldClock: a world's time on its node. It is the wall clock's, unless that is behind a time that
// the world has already had, because it has jumped back or the last owner's was ahead. The world's
// time then flows on, a little slowly, until the wall clock has caught up. For the world's actor.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include "wire/ids.hpp"

namespace tenure::actors {

// Without them a world takes the time that each call is given.
struct Clocks {
  std::function<Timestamp()> wall;
  std::function<Millis()> steady;
};

inline const Clocks no_clocks;

class WorldClock {
 public:
  explicit WorldClock(const Clocks& clocks) : clocks_(&clocks) {}

  // `last` is the time of the world's last step.
  Timestamp at(Timestamp wall, Timestamp last) {
    if (!clocks_->steady) return wall;
    const Millis steady = clocks_->steady();
    const Timestamp least = std::max(wall, last);
    const Timestamp flowed = anchor_ ? anchor_->time + slowed(steady - anchor_->steady) : least;
    if (flowed > least) return flowed;
    if (!anchor_ || flowed < least || least == wall) anchor_ = {least, steady};
    return least;
  }

  // Outside a call.
  Timestamp now(Timestamp last) { return clocks_->wall ? at(clocks_->wall(), last) : last; }

  // When the wall clock, as it runs now, will show the world's `time`.
  Timestamp to_wall(Timestamp time, Timestamp last) {
    if (!clocks_->wall) return time;
    const Timestamp wall = clocks_->wall();
    return time - (at(wall, last) - wall);
  }

 private:
  struct Anchor {
    Timestamp time = 0;
    Millis steady{0};
  };

  static Timestamp slowed(Millis elapsed) { return elapsed.count() * 99 / 100; }

  const Clocks* clocks_;
  std::optional<Anchor> anchor_;
};

}  // namespace tenure::actors
