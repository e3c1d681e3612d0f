// Tells the main thread when a node must stop: on SIGINT or SIGTERM, or on a fatal failure.
#pragma once

#include <csignal>
#include <mutex>

#include "wire/error.hpp"
#include "wire/ids.hpp"

namespace tenure::cli {

class StopSignal {
 public:
  // Make it before any other thread, so that they all inherit the blocked signals.
  StopSignal();

  // From any thread. The first failure is kept.
  void fail(Error error);
  Status status() const;

  void wait() const;
  // Whether it is time to stop.
  bool wait_for(Millis span) const;

 private:
  sigset_t signals_{};
  mutable std::mutex mutex_;
  Status status_;
};

}  // namespace tenure::cli
