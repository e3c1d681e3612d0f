#include "actors/threads/node_thread.hpp"

#include <utility>

namespace tenure::actors {

thread_local std::vector<NodeThread::Task>* NodeThread::lent = nullptr;

NodeThread::NodeThread() : thread_([this] { run(); }) {}

NodeThread::~NodeThread() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void NodeThread::post(Task task) {
  if (lent != nullptr) return lent->push_back(std::move(task));
  {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(std::move(task));
  }
  wake_.notify_one();
}

void NodeThread::lend(const Task& send) {
  if (lent != nullptr) return send();
  std::vector<Task> tasks;
  lent = &tasks;
  send();
  const Clock::time_point end = Clock::now() + longest_lending;
  std::size_t next = 0;
  while (next < tasks.size() && (next == 0 || Clock::now() < end)) {
    std::exchange(tasks[next++], nullptr)();
  }
  lent = nullptr;
  for (; next < tasks.size(); ++next) post(std::move(tasks[next]));
}

void NodeThread::keep_time(Millis interval, Task tick) {
  const std::scoped_lock lock(mutex_);
  interval_ = interval;
  tick_ = std::move(tick);
  wake_.notify_one();
}

void NodeThread::run() {
  pthread_setname_np(pthread_self(), "tenure-node");
  for (std::unique_lock lock(mutex_); !stopping_;) {
    if (const Clock::time_point now = Clock::now(); tick_ && now >= tick_at_) {
      tick_at_ = now + interval_;
      queue_.push_back(tick_);
    }
    if (queue_.empty()) {
      if (tick_) {
        wake_.wait_until(lock, tick_at_);
      } else {
        wake_.wait(lock);
      }
      continue;
    }
    Task task = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
  }
}

}  // namespace tenure::actors
