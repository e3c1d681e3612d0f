#include "storage/log/sync_pacer.hpp"

#include <algorithm>
#include <fstream>
#include <utility>

namespace tenure::storage {
namespace {

using std::chrono::microseconds;

constexpr microseconds longest_sync_gap{10000};
constexpr microseconds sync_gap_step{2000};
// So a few clients never wait, whatever else keeps the machine busy.
constexpr microseconds sync_gap_per_task{200};
// A machine that is flat out still idles for a tenth of its time, while threads are being woken.
constexpr std::uint64_t busy_below_idle_percent = 20;
constexpr std::uint64_t spare_above_idle_percent = 30;

}  // namespace

CpuTimes CpuTimes::now() {
  // user, nice, system, idle, iowait, irq, softirq
  constexpr int columns = 7;
  std::ifstream stat("/proc/stat");
  std::string name;
  stat >> name;
  CpuTimes times;
  std::uint64_t ticks = 0;
  for (int column = 0; column < columns && stat >> ticks; ++column) {
    times.total += ticks;
    if (column == 3 || column == 4) times.idle += ticks;
  }
  return times;
}

void SyncPacer::adjust(CpuTimes times) {
  const CpuTimes before = std::exchange(before_, times);
  const std::uint64_t idle_percent =
      times.total > before.total && times.idle >= before.idle
          ? 100 * (times.idle - before.idle) / (times.total - before.total)
          : 100;
  if (idle_percent < busy_below_idle_percent)
    gap_ = std::min(gap_ + sync_gap_step, longest_sync_gap);
  if (idle_percent > spare_above_idle_percent) gap_ /= 2;
}

microseconds SyncPacer::gap_after(std::size_t tasks) const {
  return std::min(gap_, sync_gap_per_task * static_cast<microseconds::rep>(tasks));
}

}  // namespace tenure::storage
