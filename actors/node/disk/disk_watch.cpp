#include "actors/node/disk/disk_watch.hpp"

#include <spdlog/spdlog.h>
#include <condition_variable>
#include <mutex>

#include "cluster-config/config.hpp"
#include "support/metrics/metrics.hpp"

namespace tenure::actors {
namespace {

constexpr Millis disk_watch_interval{250};
// The warning comes at this many times the least free space.
constexpr std::size_t disk_warning_factor = 4;

metrics::Gauge& disk_free_gauge =
    metrics::gauge("tenure_disk_free_bytes", "Free space under the data folder.");
metrics::Gauge& disk_size_gauge =
    metrics::gauge("tenure_disk_size_bytes", "The size of the data folder's file system.");

// Unknown counts as plenty: the store itself reports a disk that fails.
std::uintmax_t free_bytes_under(std::filesystem::path folder) {
  std::error_code failure;
  folder = std::filesystem::absolute(folder, failure);
  while (folder.has_relative_path() && !std::filesystem::exists(folder, failure)) {
    folder = folder.parent_path();
  }
  const std::filesystem::space_info space = std::filesystem::space(folder, failure);
  if (failure) return UINTMAX_MAX;
  disk_free_gauge.set(space.available);
  disk_size_gauge.set(space.capacity);
  return space.available;
}

Error disk_is_full(const std::filesystem::path& folder, std::uintmax_t free, std::size_t least) {
  return {Code::internal,
          fmt::format("the disk of {} is nearly full: {} MiB is free, under [storage] "
                      "min_free_bytes ({} MiB); nothing is lost, so make room and start the node",
                      folder.string(), free / config::mib, least / config::mib)};
}

}  // namespace

Status check_free_space(const std::filesystem::path& folder, std::size_t min_free_bytes) {
  const std::uintmax_t free = free_bytes_under(folder);
  if (free < min_free_bytes) return disk_is_full(folder, free, min_free_bytes);
  return {};
}

DiskWatch::DiskWatch(std::filesystem::path folder, std::size_t min_free_bytes,
                     std::function<void(Error)> full)
    : folder_(std::move(folder)),
      min_free_bytes_(min_free_bytes),
      full_(std::move(full)),
      thread_([this](const std::stop_token& stop) { watch(stop); }) {}

void DiskWatch::watch(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "tenure-space");
  std::mutex mutex;
  std::condition_variable_any stopping;
  std::unique_lock lock(mutex);
  const std::size_t low = disk_warning_factor * min_free_bytes_;
  bool warned = false;
  while (
      !stopping.wait_for(lock, stop, disk_watch_interval, [&] { return stop.stop_requested(); })) {
    const std::uintmax_t free = free_bytes_under(folder_);
    if (free < min_free_bytes_) return full_(disk_is_full(folder_, free, min_free_bytes_));
    if (free < low && !std::exchange(warned, true)) {
      spdlog::warn("the disk of {} has {} MiB free; this node stops under {} MiB", folder_.string(),
                   free / config::mib, min_free_bytes_ / config::mib);
    }
    if (free / 2 > low) warned = false;
  }
}

}  // namespace tenure::actors
