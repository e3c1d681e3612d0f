// Tells the main thread when a node must stop: on SIGINT or SIGTERM, or on a fatal failure.
#pragma once

#include <csignal>
#include <functional>
#include <mutex>

#include "wire/error.hpp"
#include "wire/ids.hpp"

namespace tenure::cli {

class StopSignal {
 public:
  enum class Hangup { kills, is_caught };

  // Make it before any other thread, so that they all inherit the blocked signals.
  explicit StopSignal(Hangup hangup = Hangup::kills);

  // Called from inside `wait` and `wait_for`, for each SIGHUP that is caught.
  void on_hangup(std::function<void()> handler) { on_hangup_ = std::move(handler); }

  // From any thread. The first failure is kept.
  void fail(Error error);
  Status status() const;

  void wait() const;
  // Whether it is time to stop.
  bool wait_for(Millis span) const;

 private:
  bool is_stop(int number) const;

  sigset_t signals_{};
  std::function<void()> on_hangup_;
  mutable std::mutex mutex_;
  Status status_;
};

}  // namespace tenure::cli
