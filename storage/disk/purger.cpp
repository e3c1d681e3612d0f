#include "storage/disk/purger.hpp"

#include "support/metrics/metrics.hpp"

namespace tenure::storage {
namespace {

constexpr Millis purge_look_gap{250};
constexpr Millis longest_purge_wait{60000};

metrics::Counter& purges =
    metrics::counter("tenure_purges_total", "Times that erased rows were taken off the disk.");

Timestamp purge_clock() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<Millis>(now).count();
}

}  // namespace

Purger::Purger(Database& database, Millis interval, Outlets outlets)
    : database_(&database),
      interval_(interval),
      outlets_(std::move(outlets)),
      thread_([this] { run(); }) {
  pthread_setname_np(thread_.native_handle(), "tenure-purge");
}

Purger::~Purger() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

bool Purger::wait(Millis time) {
  std::unique_lock lock(mutex_);
  return !wake_.wait_for(lock, time, [this] { return stopping_.load(); });
}

void Purger::run() try {
  while (wait(std::min(interval_ / 4, longest_purge_wait))) {
    const Timestamp now = purge_clock();
    // A clock that was far ahead must not put the next one off.
    if (std::abs(now - database_->purged_at()) < interval_.count() || !purge()) continue;
    database_->note_purge(now);
    purges.add();
  }
} catch (const DiskFailure& failure) {
  outlets_.failed(failure);
}

// The log goes only once the state has all of it, and so every erasure, in table files.
bool Purger::purge() {
  const std::uint64_t newest = database_->log().segments().rbegin()->first;
  outlets_.drop_log(newest);
  while (database_->log().segments().contains(newest)) {
    if (!wait(purge_look_gap)) return false;
  }
  return database_->state().compact(stopping_);
}

}  // namespace tenure::storage
