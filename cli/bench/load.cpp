#include "cli/bench/load.hpp"

#include <ctime>

#include "actors/protocol/clocks.hpp"
#include "cli/bench/workload.hpp"

namespace tenure::cli {
namespace {

using LoadClock = Crowd::Clock;

struct LoadSpan {
  LoadTally closed(LoadTally tally) const {
    tally.seconds = std::chrono::duration<double>(LoadClock::now() - from).count();
    tally.from = wall_from;
    tally.to = actors::wall_now();
    tally.cpu_seconds = static_cast<double>(std::clock() - cpu_from) / CLOCKS_PER_SEC;
    return tally;
  }

  LoadClock::time_point from = LoadClock::now();
  Timestamp wall_from = actors::wall_now();
  std::clock_t cpu_from = std::clock();
};

std::unique_ptr<Workload> workload_of(const LoadPlan& plan, Crowd& crowd) {
  if (plan.kind == LoadPlan::Kind::commands) return command_workload(plan, crowd);
  if (plan.kind == LoadPlan::Kind::presence) return presence_workload(plan, crowd);
  if (plan.kind == LoadPlan::Kind::inputs) return input_workload(plan, crowd);
  return std::make_unique<Workload>();
}

// Sets the tally's ticks to what the nodes have counted, less what the tally had.
void count_ticks(const LoadPlan& plan, Crowd& crowd, LoadTally& tally) {
  if (plan.kind != LoadPlan::Kind::inputs) return;
  tally.ticks = -tally.ticks;
  tally.late_ticks = -tally.late_ticks;
  for (const client::Url& gateway : plan.gateways) {
    const Result<Value> reply = client::post(gateway, {{}, plan.admin_token}, "admin.metrics", {});
    const Result<Value> result = reply ? client::result_of(*reply) : reply;
    if (!result) return crowd.fail(result.error());
    const auto count = [&](std::string_view name) {
      return static_cast<std::uint64_t>((*result)["metrics"][name]["value"].number().value_or(0));
    };
    tally.ticks += count("tenure_ticks_total");
    tally.late_ticks += count("tenure_late_ticks_total");
  }
}

}  // namespace

Result<LoadTally> run_load(const LoadPlan& plan, const LoadProgress& progress) {
  Crowd crowd(plan, progress);
  const std::unique_ptr<Workload> workload = workload_of(plan, crowd);
  crowd.on_message = std::bind_front(&Workload::take, workload.get());
  if (const Status gathered = crowd.gather(workload->config()); !gathered) return gathered.error();
  if (const Status prepared = workload->prepare(); !prepared) return prepared.error();

  auto& [this_second, total] = workload->tallies;
  LoadSpan second;
  const LoadClock::time_point start = second.from;
  const LoadClock::time_point end = start + plan.warmup + plan.duration;
  std::optional<LoadSpan> measured;
  std::uint64_t turn = 0;
  for (std::size_t client = 0; client < crowd.size(); ++client) workload->begin(client, start);
  for (LoadClock::time_point now = start; crowd.status() && now < end; now = LoadClock::now()) {
    if (!measured && now >= start + plan.warmup) {
      total = {};
      count_ticks(plan, crowd, total);
      measured.emplace();
    }
    if (now >= second.from + std::chrono::seconds(1)) {
      progress.on_second(std::exchange(second, {}).closed(std::exchange(this_second, {})));
    }
    for (; plan.rate > 0 && turn_due(plan, start, turn) <= now; ++turn) {
      workload->act(turn % crowd.size());
    }
    LoadClock::time_point until =
        std::min(measured ? end : start + plan.warmup, second.from + std::chrono::seconds(1));
    if (plan.rate > 0) until = std::min(until, turn_due(plan, start, turn));
    crowd.run_until(until);
  }
  LoadTally tally = measured.value_or(second).closed(total);
  count_ticks(plan, crowd, tally);
  if (!crowd.status()) return crowd.status().error();
  return tally;
}

}  // namespace tenure::cli
