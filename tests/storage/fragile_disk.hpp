// Counts the syncs of a store's log, can make them fail, and can cut the power: whatever a file of
// the log has not synced is then lost.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "storage/log/appender.hpp"

namespace tenure::testing {

class FragileDisk {
 public:
  std::atomic<int> syncs = 0;
  std::atomic<bool> failing = false;

  storage::SyncCall sync_call() {
    return [this](int descriptor) {
      errno = EIO;
      if (failing) return -1;
      ++syncs;
      const auto file =
          std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor));
      const std::scoped_lock lock(mutex_);
      synced_[file] = storage::read_whole(file);
      return ::fdatasync(descriptor);
    };
  }

  // Set `failing` first, and close the store.
  void lose_unsynced_data() {
    for (const auto& [file, bytes] : synced_) {
      if (std::filesystem::exists(file)) storage::replace_file(file, bytes);
    }
    synced_.clear();
    failing = false;
  }

 private:
  std::mutex mutex_;
  std::map<std::filesystem::path, std::string> synced_;
};

}  // namespace tenure::testing
