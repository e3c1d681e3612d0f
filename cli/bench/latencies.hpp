// Latencies: a histogram of microseconds in constant memory, exact to 1 part in 64.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace tenure::cli {

class Latencies {
 public:
  void add(std::uint64_t micros) {
    micros = std::min(micros, longest);
    const auto shift = static_cast<std::size_t>(std::bit_width(micros / (2 * steps)));
    ++counts_.at((shift * steps) + (micros >> shift));
    ++count_;
    most_ = std::max(most_, micros);
  }

  std::uint64_t count() const { return count_; }
  std::uint64_t most() const { return most_; }

  // What that share of them, from 0 to 1, took at most.
  std::uint64_t quantile(double share) const {
    const auto wanted = static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(count_)));
    std::uint64_t seen = 0;
    for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) {
      seen += counts_[bucket];
      if (seen > 0 && seen >= wanted) return std::min(end_of(bucket) - 1, most_);
    }
    return 0;
  }

  // How many took less than `micros`, which is a power of two.
  std::uint64_t below(std::uint64_t micros) const {
    std::uint64_t seen = 0;
    for (std::size_t bucket = 0; bucket < counts_.size() && end_of(bucket) <= micros; ++bucket) {
      seen += counts_[bucket];
    }
    return seen;
  }

 private:
  // Buckets for each doubling.
  static constexpr std::size_t steps = 64;
  static constexpr std::uint64_t longest = (std::uint64_t{1} << 36) - 1;

  static std::uint64_t end_of(std::size_t bucket) {
    const std::size_t shift = std::max<std::size_t>(bucket / steps, 1) - 1;
    return (bucket - (shift * steps) + 1) << shift;
  }

  std::array<std::uint64_t, 31 * steps> counts_{};
  std::uint64_t count_ = 0;
  std::uint64_t most_ = 0;
};

}  // namespace tenure::cli
