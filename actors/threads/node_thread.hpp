// Where the node and links actors run. They wait for nothing but a rare point read of the store, so
// the thread that has just sent them something can lend them its own time, which spares a wake-up
// at each hop. The node's thread runs them otherwise, and keeps the node's time. Safe from any
// thread.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "wire/ids.hpp"

namespace tenure::actors {

class NodeThread {
 public:
  // It must not throw.
  using Task = std::function<void()>;

  // A lender gets its thread back after this long, and one more task.
  static constexpr std::chrono::microseconds longest_lending{500};

  NodeThread();
  NodeThread(const NodeThread&) = delete;
  NodeThread& operator=(const NodeThread&) = delete;
  // Finishes the task in hand, and drops the others.
  ~NodeThread();

  void post(Task task);
  // Calls `send`, and then runs on this thread the tasks that it posted, and those that they post.
  // The caller must hold no lock.
  void lend(const Task& send);
  // Has the node's thread call `tick` from now on, with pauses of `interval`.
  void keep_time(Millis interval, Task tick);

 private:
  using Clock = std::chrono::steady_clock;

  void run();

  // What has been posted during this thread's lending. Null outside one.
  static thread_local std::vector<Task>* lent;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Task> queue_;
  Millis interval_{0};
  Task tick_;
  Clock::time_point tick_at_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace tenure::actors
