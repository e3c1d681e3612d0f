// Simulated time, the seeded source of all chance, and the trace of one run.
#pragma once

#include <functional>
#include <map>
#include <random>
#include <stdexcept>

#include "wire/ids.hpp"

namespace tenure::sim {

// A guarantee of safety did not hold.
struct Violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const char* guarantee) {
  if (!holds) throw Violation(guarantee);
}

// Faults have stopped, and the cluster does not get where it should.
struct Stall : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void expect(bool holds, const char* progress) {
  if (!holds) throw Stall(progress);
}

class Timeline {
 public:
  explicit Timeline(std::uint64_t seed) : random_(seed) {}

  Millis now() const { return now_; }
  void after(Millis delay, std::function<void()> event) {
    events_.emplace(now_ + delay, std::move(event));
  }
  void run_for(Millis span) {
    const Millis end = now_ + span;
    while (!events_.empty() && events_.begin()->first <= end) {
      auto event = events_.extract(events_.begin());
      now_ = event.key();
      event.mapped()();
    }
    now_ = end;
  }

  // Not the standard distributions: they differ between libraries, and a seed must replay anywhere.
  std::uint64_t bits() { return random_(); }
  std::size_t below(std::size_t bound) { return random_() % bound; }
  bool chance(unsigned percent) { return below(100) < percent; }
  Millis up_to(std::size_t most) { return Millis(below(most + 1)); }

  // Set this to have a run told.
  std::function<void(Millis, const std::string&)> trace;
  void tell(const auto& describe) const {
    if (trace) trace(now_, describe());
  }

 private:
  std::mt19937_64 random_;
  Millis now_{0};
  std::multimap<Millis, std::function<void()>> events_;
};

// How badly the surroundings behave. Chances are percentages.
struct Weather {
  unsigned lose_message = 0;
  unsigned repeat_message = 0;
  unsigned delay_message = 0;
  unsigned stall_disk = 0;
  // A proposal lands seconds late, after its caller has given up.
  unsigned delay_proposal = 0;
  unsigned lose_proposal = 0;
  unsigned lose_proposal_reply = 0;
  unsigned delay_watch = 0;
  // In each tick, that a node reads a whole shard.
  unsigned scrub = 5;
};

}  // namespace tenure::sim
