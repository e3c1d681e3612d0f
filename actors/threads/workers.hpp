// Workers: the threads that run durable actors, with their timers. Safe from any thread.
//
// Waking a thread costs as much as several commands, so one worker takes all the work for as long
// as it keeps up. Another is woken once work has waited `patience`, or for a task that says it is
// slow.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace tenure::actors {

class Workers {
 public:
  using Clock = std::chrono::steady_clock;
  // It must not throw.
  using Task = std::function<void()>;

  static constexpr std::chrono::microseconds patience{500};

  // A worker calls `hand_over` before it sleeps or turns slow, and in between every `patience`.
  Workers(std::size_t threads, Task hand_over);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  // Finishes the tasks in hand, and drops the others.
  ~Workers();

  void post(Task task);
  void post_at(Clock::time_point due, Task task);
  // From inside a task: it may take long, so the others should not wait for this worker.
  void expect_slow();

  // While it lives, the thread's posts wake nobody. Its end wakes a worker if one is needed. That
  // is also what rescues the work behind a task that is slow without warning, so some thread must
  // end a batch every few milliseconds.
  class Batch {
   public:
    explicit Batch(Workers& workers);
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch();

   private:
    Workers* workers_;
  };

 private:
  struct Queued {
    Task task;
    Clock::time_point since;
  };
  struct Worker {
    std::condition_variable wake;
    bool is_asleep = false;
    bool is_slow = false;
    Clock::time_point wakes_at;
    std::thread thread;
  };
  using Lock = std::unique_lock<std::mutex>;

  void run(Worker& self);
  void sleep(Worker& self, Lock& lock);
  bool is_watched(Clock::time_point due) const;
  // These two release the lock.
  void wake_if_needed(Lock& lock);
  void wake_one(Lock& lock);

  static thread_local Worker* current;
  static thread_local bool is_batching;

  Task hand_over_;
  std::mutex mutex_;
  std::deque<Queued> queue_;
  std::multimap<Clock::time_point, Task> timers_;
  std::deque<Worker> workers_;
  // The last to sleep is the first to wake: its caches are the warmest.
  std::vector<Worker*> sleepers_;
  std::size_t slow_ = 0;
  // When a worker last took a task or was woken.
  Clock::time_point progress_at_;
  bool stopping_ = false;
};

}  // namespace tenure::actors
