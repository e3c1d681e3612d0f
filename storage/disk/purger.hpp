// The thread that takes erased rows off the disk. A log file has them until it is deleted, and a
// table file until it is rewritten, and on a quiet node neither might ever happen.
#pragma once

#include <condition_variable>
#include <thread>

#include "storage/database.hpp"

namespace tenure::storage {

class Purger {
 public:
  // Called on its thread.
  struct Outlets {
    // Has the log's file at that address deleted soon, with those before it.
    std::function<void(std::uint64_t)> drop_log;
    std::function<void(const DiskFailure&)> failed;
  };

  // One purge begins `interval` after the one before began, also across restarts.
  Purger(Database& database, Millis interval, Outlets outlets);
  // A purge that this cuts short is made again after the next start.
  ~Purger();

 private:
  void run();
  bool purge();
  // Returns false if it is to stop.
  bool wait(Millis time);

  Database* database_;
  Millis interval_;
  Outlets outlets_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace tenure::storage
