// Reads the log of a store that is being opened, and checks it against the state. Changes nothing.
#pragma once

#include "storage/log/segments.hpp"
#include "storage/replication/disk.hpp"

namespace tenure::storage {

struct Replay {
  // A change that the state had not flushed.
  struct Redo {
    Location item;
    // Those that it applies, if it does.
    std::vector<Location> entries;
  };

  // `flushed` has, for each shard, the number of the last change that the state has. Throws Damage
  // unless the log is whole, and leads on from there.
  Replay(const Path& folder, replication::StoreId store, const std::vector<std::uint64_t>& flushed);

  // Gives the changes in order, each as the task that made it, and with its number.
  void redo(const std::function<void(const replication::DiskTask&, std::uint64_t)>& visit) const;

  // As it should be for what was found.
  LogMark mark;
  Segments segments;
  std::vector<ShardIndex> shards;
  std::vector<Redo> unflushed;
};

}  // namespace tenure::storage
