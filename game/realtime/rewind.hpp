// Rewind: where entities were a moment ago, for judging a shot by what its shooter saw. Pure.
#pragma once

#include <list>

#include "game/play_rules.hpp"

namespace tenure::game {

class Rewind {
 public:
  // Samples the tracked fields of `state`. Samples come about every `interval`.
  void record(const RewindRules& rules, Millis interval, const Value& state, Timestamp time);

  // The live `entity` of the group `name`, with its tracked fields as they were at `time`. That is
  // clamped to the last `rules.most` before the newest sample, and 0 or less means the newest.
  Value at(const RewindRules& rules, std::string_view name, std::string_view id, Value entity,
           double time) const;

  std::size_t size() const { return samples_.size(); }

 private:
  struct Sample {
    double time = 0;
    // By group, id and field.
    Value tracked;
  };

  // The oldest first.
  std::list<Sample> samples_;
};

}  // namespace tenure::game
