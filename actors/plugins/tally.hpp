// Counts something that may happen often, and says when to log it. Safe from any thread.
#pragma once

#include <atomic>

#include "actors/protocol/clocks.hpp"

namespace tenure::actors {

class Tally {
 public:
  // Returns true the first time, and then at most once in ten seconds.
  bool count() {
    constexpr Millis log_interval{10000};
    ++total_;
    const Millis now = steady_now();
    Millis due = log_due_;
    return now >= due && log_due_.compare_exchange_strong(due, now + log_interval);
  }

  std::uint64_t total() const { return total_; }

 private:
  std::atomic<std::uint64_t> total_ = 0;
  std::atomic<Millis> log_due_{Millis::min()};
};

}  // namespace tenure::actors
