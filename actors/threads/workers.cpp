#include "actors/threads/workers.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace tenure::actors {

thread_local Workers::Worker* Workers::current = nullptr;
thread_local bool Workers::is_batching = false;

Workers::Workers(std::size_t threads, Task hand_over)
    : hand_over_(std::move(hand_over)), workers_(threads) {
  const Lock lock(mutex_);
  for (Worker& worker : workers_) {
    worker.thread = std::thread([this, &worker] { run(worker); });
  }
}

Workers::~Workers() {
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  for (Worker& worker : workers_) worker.wake.notify_one();
  for (Worker& worker : workers_) worker.thread.join();
}

void Workers::post(Task task) {
  Lock lock(mutex_);
  queue_.push_back({std::move(task), Clock::now()});
  if (!is_batching) wake_if_needed(lock);
}

// A worker looks at the timers by itself before it sleeps.
void Workers::post_at(Clock::time_point due, Task task) {
  Lock lock(mutex_);
  timers_.emplace(due, std::move(task));
  if (current == nullptr && !is_watched(due)) wake_one(lock);
}

void Workers::expect_slow() {
  if (current == nullptr || current->is_slow) return;
  hand_over_();
  Lock lock(mutex_);
  current->is_slow = true;
  ++slow_;
  wake_if_needed(lock);
}

Workers::Batch::Batch(Workers& workers) : workers_(&workers) {
  is_batching = true;
}

Workers::Batch::~Batch() {
  is_batching = false;
  Lock lock(workers_->mutex_);
  workers_->wake_if_needed(lock);
}

bool Workers::is_watched(Clock::time_point due) const {
  return std::ranges::any_of(sleepers_, [&](const Worker* each) { return each->wakes_at <= due; });
}

void Workers::wake_if_needed(Lock& lock) {
  const bool has_work =
      !queue_.empty() || (!timers_.empty() && !is_watched(timers_.begin()->first));
  if (!has_work) return lock.unlock();
  const bool is_attended =
      sleepers_.size() + slow_ < workers_.size() && Clock::now() - progress_at_ < patience;
  if (is_attended) {
    lock.unlock();
  } else {
    wake_one(lock);
  }
}

void Workers::wake_one(Lock& lock) {
  if (sleepers_.empty()) return lock.unlock();
  Worker& worker = *sleepers_.back();
  sleepers_.pop_back();
  worker.is_asleep = false;
  progress_at_ = Clock::now();
  lock.unlock();
  worker.wake.notify_one();
}

void Workers::sleep(Worker& self, Lock& lock) {
  const bool keeps_time = !timers_.empty() && !is_watched(timers_.begin()->first);
  self.wakes_at = keeps_time ? timers_.begin()->first : Clock::time_point::max();
  self.is_asleep = true;
  sleepers_.push_back(&self);
  const auto is_woken = [&] { return !self.is_asleep || stopping_; };
  if (keeps_time) {
    self.wake.wait_until(lock, self.wakes_at, is_woken);
  } else {
    self.wake.wait(lock, is_woken);
  }
  if (std::exchange(self.is_asleep, false)) std::erase(sleepers_, &self);
}

void Workers::run(Worker& self) {
  pthread_setname_np(pthread_self(), "tenure-worker");
  current = &self;
  // When it began the first task whose results it has not handed over.
  std::optional<Clock::time_point> owes_since;
  for (Lock lock(mutex_); !stopping_;) {
    const Clock::time_point now = Clock::now();
    while (!timers_.empty() && timers_.begin()->first <= now) {
      queue_.push_back({std::move(timers_.extract(timers_.begin()).mapped()), now});
    }
    if (owes_since && (queue_.empty() || now - *owes_since >= patience)) {
      owes_since.reset();
      lock.unlock();
      hand_over_();
      lock.lock();
    } else if (queue_.empty()) {
      sleep(self, lock);
    } else {
      Task task = std::move(queue_.front().task);
      queue_.pop_front();
      progress_at_ = now;
      if (!owes_since) owes_since = now;
      const bool is_behind = !queue_.empty() && now - queue_.front().since >= patience;
      if (is_behind) {
        wake_one(lock);
      } else {
        lock.unlock();
      }
      std::exchange(task, nullptr)();
      lock.lock();
      if (std::exchange(self.is_slow, false)) --slow_;
    }
  }
}

}  // namespace tenure::actors
