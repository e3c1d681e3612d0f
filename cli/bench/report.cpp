#include "cli/bench/report.hpp"

#include <spdlog/fmt/fmt.h>

namespace tenure::cli {
namespace {

double in_millis(std::uint64_t micros) {
  return static_cast<double>(micros) / 1000;
}

std::string errors_in_words(const LoadTally& tally) {
  std::string words;
  for (const auto& [code, count] : tally.errors) words += fmt::format(", {} {}", count, code);
  return words;
}

// One for each doubling of the latency, from the first that has any.
Array histogram_of(const Latencies& latencies) {
  Array bars;
  std::uint64_t seen = 0;
  for (std::uint64_t bound = 1; seen < latencies.count(); bound *= 2) {
    const std::uint64_t below = latencies.below(bound);
    if (below > 0) bars.emplace_back(Map{{"below_ms", in_millis(bound)}, {"count", below - seen}});
    seen = below;
  }
  return bars;
}

Map quantiles_of(const Latencies& latencies) {
  return {{"p50", in_millis(latencies.quantile(0.5))},
          {"p90", in_millis(latencies.quantile(0.9))},
          {"p99", in_millis(latencies.quantile(0.99))},
          {"p999", in_millis(latencies.quantile(0.999))},
          {"max", in_millis(latencies.most())}};
}

std::string spread_in_words(std::string_view of, const Latencies& latencies) {
  std::string words = fmt::format("{} in ms: median {:.2f}, 99% {:.2f}, worst {:.2f}\n", of,
                                  in_millis(latencies.quantile(0.5)),
                                  in_millis(latencies.quantile(0.99)), in_millis(latencies.most()));
  for (const Value& bar : histogram_of(latencies)) {
    const double share = *bar["count"].number() / static_cast<double>(latencies.count());
    words += fmt::format("  < {:9.3f} ms {:6.2f}% {}\n", *bar["below_ms"].number(), 100 * share,
                         std::string(static_cast<std::size_t>(std::ceil(40 * share)), '#'));
  }
  return words;
}

double share_of(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

double each_second(const LoadTally& tally, std::uint64_t count) {
  return static_cast<double>(count) / tally.seconds;
}

double for_a_client(const LoadPlan& plan, const LoadTally& tally, std::uint64_t count) {
  return share_of(count, plan.worlds.size() * plan.clients_per_world) / tally.seconds;
}

std::string live_in_words(const LoadPlan& plan, const LoadTally& tally) {
  return fmt::format("{:.0f} {} a second; a client got {:.1f} frames and {:.0f} bytes a second{}",
                     each_second(tally, tally.sent),
                     plan.kind == LoadPlan::Kind::presence ? "poses" : "inputs",
                     for_a_client(plan, tally, tally.latencies.count()),
                     for_a_client(plan, tally, tally.bytes), errors_in_words(tally));
}

}  // namespace

Value report_of(const LoadPlan& plan, const LoadTally& tally) {
  using enum LoadPlan::Kind;
  const Latencies& latencies = tally.latencies;
  Map report{{"seconds", tally.seconds},
             {"from", tally.from},
             {"to", tally.to},
             {"errors", Map(tally.errors.begin(), tally.errors.end())},
             {"generator_cores", tally.cpu_seconds / tally.seconds}};
  if (plan.kind == idle) return report;
  report.emplace("histogram", histogram_of(latencies));
  if (plan.kind == commands) {
    report.insert({{"commands", latencies.count()},
                   {"per_second", tally.rate()},
                   {"refused", tally.refused},
                   {"latency_ms", quantiles_of(latencies)}});
    return report;
  }
  report.insert({{"frames_per_second", for_a_client(plan, tally, latencies.count())},
                 {"bytes_per_second", for_a_client(plan, tally, tally.bytes)},
                 {"gap_ms", quantiles_of(latencies)}});
  if (plan.kind == presence) {
    report.insert({{"poses_per_second", each_second(tally, tally.sent)},
                   {"moves_per_frame", share_of(tally.moves, latencies.count())}});
  } else {
    report.insert({{"inputs_per_second", each_second(tally, tally.sent)},
                   {"ticks", tally.ticks},
                   {"ticks_on_time", share_of(tally.ticks - tally.late_ticks, tally.ticks)}});
  }
  return report;
}

std::string report_in_words(const LoadPlan& plan, const LoadTally& tally) {
  using enum LoadPlan::Kind;
  std::string words;
  if (plan.kind == commands) {
    words = fmt::format("{:.0f} commands a second ({} in {:.1f} s, {} of them refused{})\n",
                        tally.rate(), tally.latencies.count(), tally.seconds, tally.refused,
                        errors_in_words(tally)) +
            spread_in_words("latency", tally.latencies);
  } else if (plan.kind != idle) {
    words =
        live_in_words(plan, tally) + '\n' + spread_in_words("gap between frames", tally.latencies);
  }
  if (plan.kind == inputs) {
    words += fmt::format("{:.2f}% of {} ticks ran before the next was due.\n",
                         100 * share_of(tally.ticks - tally.late_ticks, tally.ticks), tally.ticks);
  }
  return words +
         fmt::format("The generator used {:.2f} of a core.\n", tally.cpu_seconds / tally.seconds);
}

std::string second_in_words(const LoadPlan& plan, const LoadTally& second) {
  if (plan.kind == LoadPlan::Kind::idle) return "idle";
  if (plan.kind != LoadPlan::Kind::commands) return live_in_words(plan, second);
  return fmt::format("{:9.0f} a second, median {:.2f} ms{}", second.rate(),
                     in_millis(second.latencies.quantile(0.5)), errors_in_words(second));
}

}  // namespace tenure::cli
