// A sync costs as much CPU as several commands. While the machine has none to spare, commands wait
// for a core in any case, and fewer syncs answer them sooner. So this spaces the syncs out, for as
// long as that leaves no core idle. It is for one thread.
#pragma once

#include <chrono>
#include <cstdint>

namespace tenure::storage {

// Of all the machine's cores since it started, in any one unit.
struct CpuTimes {
  std::uint64_t idle = 0;
  std::uint64_t total = 0;

  // Zeros where the system does not say.
  static CpuTimes now();
};

class SyncPacer {
 public:
  // Call it a few times a second.
  void adjust(CpuTimes times);
  // From the start of a sync of that many tasks to the start of the next.
  std::chrono::microseconds gap_after(std::size_t tasks) const;

 private:
  CpuTimes before_;
  std::chrono::microseconds gap_{0};
};

}  // namespace tenure::storage
