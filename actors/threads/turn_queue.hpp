// Finished turns on their way to the node actor. A worker adds many before it tells the node, and
// the node takes whatever is there each time it runs, so a slow script holds back no other actor's
// turn. Safe from any thread.
#pragma once

#include <mutex>

#include "actors/protocol/turn.hpp"

namespace tenure::actors {

class TurnQueue {
 public:
  void add(Turn turn) {
    const std::scoped_lock lock(mutex_);
    turns_.push_back(std::move(turn));
  }

  // True if there are turns that the node has not been told of. The caller must then tell it.
  bool announce() {
    const std::scoped_lock lock(mutex_);
    return !turns_.empty() && !std::exchange(is_announced_, true);
  }

  // `empty` gives its room to the queue in exchange.
  void take(std::vector<Turn>& empty) {
    const std::scoped_lock lock(mutex_);
    turns_.swap(empty);
    is_announced_ = false;
  }

 private:
  std::mutex mutex_;
  std::vector<Turn> turns_;
  bool is_announced_ = false;
};

}  // namespace tenure::actors
