// What the clients of a load do. For one thread.
#pragma once

#include "cli/bench/crowd.hpp"

namespace tenure::cli {

class Workload {
 public:
  using Clock = Crowd::Clock;

  virtual ~Workload() = default;

  // Of the worlds.
  virtual Value config() const { return Map{}; }
  // Once the crowd has gathered.
  virtual Status prepare() { return {}; }
  // When the load begins, for each client.
  virtual void begin(std::size_t /*client*/, Clock::time_point /*now*/) {}
  // At the plan's rate, for each client in turn.
  virtual void act(std::size_t /*client*/) {}
  virtual void take(std::size_t /*client*/, std::string_view /*message*/) {}

  // A workload adds to both: the second in progress, and the whole run.
  std::array<LoadTally, 2> tallies;
};

// The arguments must outlive the workload.
std::unique_ptr<Workload> command_workload(const LoadPlan& plan, Crowd& crowd);
std::unique_ptr<Workload> presence_workload(const LoadPlan& plan, Crowd& crowd);
std::unique_ptr<Workload> input_workload(const LoadPlan& plan, Crowd& crowd);

// When the turn of that number is due, at the plan's rate.
inline Crowd::Clock::time_point turn_due(const LoadPlan& plan, Crowd::Clock::time_point start,
                                         std::uint64_t turn) {
  const std::chrono::duration<double> after(static_cast<double>(turn) / plan.rate);
  return start + std::chrono::duration_cast<Crowd::Clock::duration>(after);
}

}  // namespace tenure::cli
