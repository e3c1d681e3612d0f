// Does the faults that damage a store's files, and keeps them within what is promised: one node is
// whole and in sync when the harm is done, and all is mended before the next fault. For the main
// thread. It throws as the testbed does, and if a store has been set aside that it did not damage,
// such as for what a power cut has left.
#pragma once

#include <random>

#include "tests/chaos/run/repair_watch.hpp"

namespace tenure::chaos {

class Damager {
 public:
  // `tell` is given a line for each harm.
  Damager(Testbed& testbed, std::function<void(const std::string&)> tell)
      : testbed_(&testbed), tell_(std::move(tell)), watch_(testbed) {}

  // Leaves a node that it has stopped or killed for `Testbed::heal` to launch.
  void inflict(const Fault& fault);
  // For after each `Testbed::heal`. Waits until all damage has been looked for and mended.
  void see_mended();
  std::vector<Effect> effects();

 private:
  std::vector<NodeName> victims() const;
  NodeName bystander() const;
  void fill_tables();
  void take_down(bool cleanly);
  void harm_stopped();
  void harm_running();
  void harm_victims();
  void check_stores_set_aside() const;

  Testbed* testbed_;
  std::function<void(const std::string&)> tell_;
  RepairWatch watch_;
  // Until it has been mended.
  std::optional<Fault> fault_;
  std::mt19937_64 random_;
  std::int64_t harms_ = 0;
  // The stores that damage has had set aside.
  std::int64_t explained_ = 0;
};

}  // namespace tenure::chaos
