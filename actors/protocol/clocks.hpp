// The machine's clocks.
#pragma once

#include "wire/ids.hpp"

namespace tenure::actors {

inline Timestamp wall_now() {
  return std::chrono::duration_cast<Millis>(std::chrono::system_clock::now().time_since_epoch())
      .count();
}

inline Millis steady_now() {
  return std::chrono::duration_cast<Millis>(std::chrono::steady_clock::now().time_since_epoch());
}

}  // namespace tenure::actors
