// The process's counters, gauges and histograms. Declare each once, at namespace scope, and keep
// the reference: an update is then an atomic operation with no lock and no lookup. Safe from any
// thread. docs/operate/monitoring.md lists them all.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "wire/error.hpp"
#include "wire/value.hpp"

namespace tenure::metrics {

using Clock = std::chrono::steady_clock;

class Counter {
 public:
  void add(std::uint64_t count = 1) { value_.fetch_add(count, std::memory_order_relaxed); }
  std::uint64_t value() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> value_ = 0;
};

class Gauge {
 public:
  void set(auto value) { value_.store(static_cast<double>(value), std::memory_order_relaxed); }
  double value() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<double> value_ = 0;
};

// Of durations.
class Histogram {
 public:
  // Each bucket's upper bound, in microseconds.
  static constexpr auto bounds = std::to_array<std::int64_t>(
      {100, 250, 500, 1'000, 2'500, 5'000, 10'000, 25'000, 50'000, 100'000, 250'000, 500'000,
       1'000'000, 2'500'000, 5'000'000, 10'000'000});

  void observe(Clock::duration span);
  // {count, sum, bounds, counts}, in seconds.
  Map describe() const;

 private:
  std::array<Counter, bounds.size() + 1> buckets_;
  Counter nanoseconds_;
};

// One name always has the same labels. A value is a word of the program's or of a game's, never a
// client's text: each one is kept and reported for ever.
struct Label {
  std::string_view name;
  std::string_view value;
};

// The same name and label give the same object, which lives as long as the process.
Counter& counter(std::string_view name, std::string_view help, Label label = {});
Counter& counter(std::string_view name, std::string_view help, Label first, Label second);
Gauge& gauge(std::string_view name, std::string_view help);
Histogram& histogram(std::string_view name, std::string_view help);

// An error reply to a client.
void count_refusal(Code code);

// Every metric by name, the process's own figures included.
Map snapshot();
// A snapshot in Prometheus's text format.
std::string to_prometheus(const Map& metrics);

}  // namespace tenure::metrics
