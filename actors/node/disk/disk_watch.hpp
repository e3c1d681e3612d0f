// Watches the free space under a data folder, on a thread of its own, since the question can block
// for as long as the disk does. A node that stops while there is room left starts again cleanly.
#pragma once

#include <filesystem>
#include <functional>
#include <thread>

#include "wire/error.hpp"

namespace tenure::actors {

// Fails if less than `min_free_bytes` is free. The folder need not exist yet.
Status check_free_space(const std::filesystem::path& folder, std::size_t min_free_bytes);

class DiskWatch {
 public:
  // `full` is called once, on the watch's thread.
  DiskWatch(std::filesystem::path folder, std::size_t min_free_bytes,
            std::function<void(Error)> full);

 private:
  void watch(const std::stop_token& stop);

  std::filesystem::path folder_;
  std::size_t min_free_bytes_;
  std::function<void(Error)> full_;
  std::jthread thread_;
};

}  // namespace tenure::actors
