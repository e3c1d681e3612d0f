#include "support/metrics/metrics.hpp"

#include <sys/resource.h>
#include <unistd.h>
#include <cmath>
#include <ctime>
#include <fstream>
#include <map>
#include <mutex>
#include <variant>
#include <vector>

namespace tenure::metrics {
namespace {

struct Counters {
  std::string label;
  // By the label's value.
  std::map<std::string, Counter> series;
};

struct CounterGrid {
  std::array<std::string, 2> labels;
  std::map<std::array<std::string, 2>, Counter> series;
};

struct Family {
  std::string help;
  std::variant<Counters, CounterGrid, Gauge, Histogram> metric;
};

struct Registry {
  std::mutex mutex;
  std::map<std::string, Family> families;
};

// Never destroyed: other threads may still count while the process exits.
Registry& registry() {
  static auto* const one = new Registry;
  return *one;
}

// The caller holds the lock.
template <class Metric>
Metric& enrol(std::string_view name, std::string_view help) {
  const auto [at, is_new] = registry().families.try_emplace(std::string(name));
  Family& family = at->second;
  if (is_new) {
    family.help = help;
    family.metric.emplace<Metric>();
  }
  auto* metric = std::get_if<Metric>(&family.metric);
  invariant(metric != nullptr, "a metric's name has one type");
  return *metric;
}

Map plain_entry(const char* type, double value) {
  const bool is_whole = std::trunc(value) == value && std::abs(value) < 1e15;
  return {{"type", type}, {"value", is_whole ? Value(static_cast<std::int64_t>(value)) : value}};
}

Map entry_of(const Gauge& metric) {
  return plain_entry("gauge", metric.value());
}

Map entry_of(const Histogram& metric) {
  Map entry = metric.describe();
  entry.emplace("type", "histogram");
  return entry;
}

Map entry_of(const Counters& metric) {
  Map values;
  std::uint64_t total = 0;
  for (const auto& [word, series] : metric.series) {
    const std::uint64_t value = series.value();
    values.emplace(word, value);
    total += value;
  }
  Map entry{{"type", "counter"}, {"value", total}};
  if (!metric.label.empty()) entry.insert({{"label", metric.label}, {"values", std::move(values)}});
  return entry;
}

Map entry_of(const CounterGrid& metric) {
  Array all;
  std::uint64_t total = 0;
  for (const auto& [words, series] : metric.series) {
    const std::uint64_t value = series.value();
    const Map labels{{metric.labels[0], words[0]}, {metric.labels[1], words[1]}};
    all.emplace_back(Map{{"labels", labels}, {"value", value}});
    total += value;
  }
  return {{"type", "counter"}, {"value", total}, {"series", std::move(all)}};
}

const std::time_t process_started = std::time(nullptr);

void add_process_figures(Map& all) {
  const auto add = [&](const char* name, const char* type, const char* help, auto value) {
    Map entry = plain_entry(type, static_cast<double>(value));
    entry.emplace("help", help);
    all.emplace(name, std::move(entry));
  };
  std::int64_t mapped_pages = 0;
  std::int64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  add("process_cpu_seconds_total", "counter", "User and system time.",
      static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  add("process_resident_memory_bytes", "gauge", "Memory in use.",
      resident_pages * sysconf(_SC_PAGESIZE));
  add("process_max_fds", "gauge", "The limit on descriptors.", descriptors.rlim_cur);
  add("process_start_time_seconds", "gauge", "When the process started.", process_started);
}

const std::vector<Counter*> refusals_by_code = [] {
  std::vector<Counter*> all;
  for (const CodeInfo& code : all_codes()) {
    all.push_back(&counter("tenure_refusals_total", "Error replies.", {"code", code.name}));
  }
  return all;
}();

}  // namespace

void Histogram::observe(Clock::duration span) {
  std::size_t bucket = 0;
  while (bucket < bounds.size() && span > std::chrono::microseconds(bounds[bucket])) ++bucket;
  buckets_[bucket].add();
  nanoseconds_.add(std::chrono::nanoseconds(span).count());
}

Map Histogram::describe() const {
  Array seconds;
  for (const std::int64_t bound : bounds) seconds.emplace_back(static_cast<double>(bound) / 1e6);
  Array counts;
  std::uint64_t total = 0;
  for (const Counter& bucket : buckets_) {
    const std::uint64_t count = bucket.value();
    counts.emplace_back(count);
    total += count;
  }
  return {{"count", total},
          {"sum", static_cast<double>(nanoseconds_.value()) / 1e9},
          {"bounds", std::move(seconds)},
          {"counts", std::move(counts)}};
}

Counter& counter(std::string_view name, std::string_view help, Label label) {
  const std::scoped_lock lock(registry().mutex);
  auto& counters = enrol<Counters>(name, help);
  counters.label = label.name;
  return counters.series[std::string(label.value)];
}

Counter& counter(std::string_view name, std::string_view help, Label first, Label second) {
  const std::scoped_lock lock(registry().mutex);
  auto& grid = enrol<CounterGrid>(name, help);
  grid.labels = {std::string(first.name), std::string(second.name)};
  return grid.series[{std::string(first.value), std::string(second.value)}];
}

Gauge& gauge(std::string_view name, std::string_view help) {
  const std::scoped_lock lock(registry().mutex);
  return enrol<Gauge>(name, help);
}

Histogram& histogram(std::string_view name, std::string_view help) {
  const std::scoped_lock lock(registry().mutex);
  return enrol<Histogram>(name, help);
}

void count_refusal(Code code) {
  refusals_by_code[static_cast<std::size_t>(info(code).code)]->add();
}

Map snapshot() {
  Map all;
  add_process_figures(all);
  const std::scoped_lock lock(registry().mutex);
  for (const auto& [name, family] : registry().families) {
    Map entry = std::visit([](const auto& metric) { return entry_of(metric); }, family.metric);
    entry.emplace("help", family.help);
    all.emplace(name, std::move(entry));
  }
  return all;
}

}  // namespace tenure::metrics
