// Decides when the files of a node's log may go. One goes once no shard keeps an entry in it, and
// the state has flushed all that was applied until then. For the thread that writes the log.
#pragma once

#include <deque>

#include "storage/log/node_log.hpp"

namespace tenure::storage {

class Retention {
 public:
  struct Wishes {
    // The state should be flushed.
    bool flush = false;
    // Idle shards keep old files alive. They should give these entries up.
    std::vector<ShardPrefix> vacate;
    // Even those that a copy is catching up from.
    bool insists = false;
  };

  // The log may have `most_bytes` for the sake of copies that are catching up.
  Retention(NodeLog& log, std::size_t segment_bytes, std::uint64_t most_bytes)
      : log_(&log), segment_bytes_(segment_bytes), most_bytes_(most_bytes) {}

  // The file at that address is to go at once, with those before it.
  void condemn(std::uint64_t address);
  // Deletes what can go. `flushed` gives how many changes the state has on the disk.
  Wishes look(const std::function<std::uint64_t()>& flushed);

 private:
  // The files before `address` may go once the state has flushed that many changes.
  struct Unneeded {
    std::uint64_t address = 0;
    std::uint64_t changes = 0;
  };

  NodeLog* log_;
  std::size_t segment_bytes_;
  std::uint64_t most_bytes_;
  std::deque<Unneeded> unneeded_;
  // The files before this address are to go at once.
  std::uint64_t condemned_ = 0;
  // Of the log, when a flush was last asked for.
  std::uint64_t flush_end_ = 0;
  std::uint64_t flush_changes_ = 0;
};

}  // namespace tenure::storage
