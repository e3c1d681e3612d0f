// A thread that takes all the items queued while it was busy as its next batch. This is what
// groups the commits of all actors into one sync.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace tenure::storage {

template <class Item>
class BatchThread {
 public:
  // `work` must not throw. The caller bounds the queue.
  BatchThread(const char* name, std::function<void(std::vector<Item>)> work)
      : work_(std::move(work)), thread_([this] { loop(); }) {
    pthread_setname_np(thread_.native_handle(), name);
  }
  BatchThread(const BatchThread&) = delete;
  BatchThread& operator=(const BatchThread&) = delete;

  ~BatchThread() { stop(); }

  // Finishes the batch in hand. What is queued, now or later, is dropped.
  void stop() {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_one();
    if (thread_.joinable()) thread_.join();
  }

  void push(std::vector<Item> items) {
    {
      const std::scoped_lock lock(mutex_);
      queue_.insert(queue_.end(), std::move_iterator(items.begin()),
                    std::move_iterator(items.end()));
      is_due_ = true;
    }
    wake_.notify_one();
  }

  // Has `work` called soon, with no items if none are queued.
  void wake() { push({}); }

 private:
  void loop() {
    std::unique_lock lock(mutex_);
    while (true) {
      wake_.wait(lock, [this] { return stopping_ || is_due_; });
      if (stopping_) return;
      is_due_ = false;
      std::vector<Item> batch = std::exchange(queue_, {});
      lock.unlock();
      work_(std::move(batch));
      lock.lock();
    }
  }

  std::function<void(std::vector<Item>)> work_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Item> queue_;
  bool is_due_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace tenure::storage
