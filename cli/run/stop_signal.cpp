#include "cli/run/stop_signal.hpp"

#include <unistd.h>

namespace tenure::cli {

StopSignal::StopSignal(Hangup hangup) {
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGINT);
  sigaddset(&signals_, SIGTERM);
  if (hangup == Hangup::is_caught) sigaddset(&signals_, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  // A file at the size limit is then a failed write, which the store reports.
  std::signal(SIGXFSZ, SIG_IGN);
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

bool StopSignal::is_stop(int number) const {
  if (number == SIGHUP && on_hangup_) on_hangup_();
  return number > 0 && number != SIGHUP;
}

// A stop and continue, as by a debugger, interrupts the call without ending the wait.
void StopSignal::wait() const {
  while (!is_stop(sigwaitinfo(&signals_, nullptr))) continue;
}

bool StopSignal::wait_for(Millis span) const {
  const timespec timeout{span.count() / 1000, span.count() % 1000 * 1000000};
  return is_stop(sigtimedwait(&signals_, nullptr, &timeout));
}

}  // namespace tenure::cli
