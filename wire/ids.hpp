// Numbers and names that must not be mistaken for one another.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <string>

namespace tenure {

template <class Tag, class T>
struct Strong {
  T value{};

  Strong next() const { return Strong{static_cast<T>(value + 1)}; }
  auto operator<=>(const Strong&) const = default;
};

// Counts the owners that a shard has had.
using Epoch = Strong<struct EpochTag, std::uint64_t>;
// Counts an actor's steps.
using Seq = Strong<struct SeqTag, std::uint64_t>;
using ShardId = Strong<struct ShardTag, std::uint16_t>;
using WorldId = Strong<struct WorldTag, std::string>;

using UserId = std::string;
using NodeName = std::string;

using Millis = std::chrono::milliseconds;
// Wall-clock milliseconds since 1970. Games and users see it; safety never rests on it.
using Timestamp = std::int64_t;

}  // namespace tenure
