#include "cli/stop_signal.hpp"

#include <unistd.h>

namespace tenure::cli {

StopSignal::StopSignal() {
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGINT);
  sigaddset(&signals_, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
}

void StopSignal::fail(Error error) {
  const std::scoped_lock lock(mutex_);
  if (status_) status_ = std::move(error);
  kill(getpid(), SIGTERM);
}

Status StopSignal::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

// A stop and continue, as by a debugger, interrupts the call without ending the wait.
void StopSignal::wait() const {
  while (sigwaitinfo(&signals_, nullptr) < 0) continue;
}

bool StopSignal::wait_for(Millis span) const {
  const timespec timeout{span.count() / 1000, span.count() % 1000 * 1000000};
  return sigtimedwait(&signals_, nullptr, &timeout) > 0;
}

}  // namespace tenure::cli
