// The one log of a node, for all its shards: each batch of tasks is one record and one sync. It is
// also the state's write-ahead log. One thread writes, and any may read. Calls block, and throw
// DiskFailure or Damage.
#pragma once

#include <mutex>

#include "storage/log/appender.hpp"
#include "storage/log/replay.hpp"
#include "storage/replication/disk.hpp"

namespace tenure::storage {

// The entries of each shard that follow some index. They stay readable while this is held.
class LogTails {
 public:
  // Nothing unless it has them all.
  std::optional<std::vector<replication::Entry>> read(ShardId shard, replication::Index first,
                                                      replication::Index last) const;

 private:
  friend class NodeLog;
  struct Tail {
    replication::Index first = 0;
    std::vector<Location> entries;
  };

  Segments segments_;
  std::map<ShardId, Tail> tails_;
};

// An entry of that shard, and all before it.
using ShardPrefix = std::pair<ShardId, replication::Index>;

class NodeLog {
 public:
  struct Options {
    // A file is closed once it has this many bytes.
    std::size_t segment_bytes = 0;
    SyncCall sync;
  };
  struct Usage {
    // The addresses of the oldest file, and of the next record.
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    // Of the entries that are not trimmed.
    std::uint64_t live = 0;
    // The files before this address have no such entry.
    std::uint64_t needed_from = 0;
    // Where the oldest file that has one ends.
    std::uint64_t oldest_needed_end = 0;
    // Of all shards' state, ever.
    std::uint64_t changes = 0;
  };

  // Starts a log.
  NodeLog(const Path& folder, replication::StoreId store, std::size_t shards, Options options);
  // Goes on with one. It takes the replay's `shards`.
  NodeLog(const Path& folder, Replay& replay, Options options);

  // These are for the writing thread.

  // Gives each task's change of state its number, and any other task 0. A batch of reads writes
  // nothing, unless it is a `probe`.
  std::vector<std::uint64_t> write(const std::vector<replication::DiskTask>& tasks,
                                   bool probe = false);
  // All that has been written is in closed files from here on.
  void start_file();
  // Deletes the files before that address. The state has `flushed` changes on the disk.
  void drop_before(std::uint64_t address, std::uint64_t flushed);
  void renew_mark() { appender_.renew_mark(); }
  // Records a clean stop.
  void close(std::uint64_t flushed);

  // These are for any thread.

  replication::StoredShard load(ShardId shard) const;
  Epoch fence(ShardId shard) const;
  // Stops once they weigh `max_bytes`. None if the first is not in the log.
  std::vector<replication::Entry> read(ShardId shard, replication::Index first,
                                       replication::Index last, std::size_t max_bytes) const;
  // `applied` is asked for each shard, and no entry is trimmed meanwhile.
  LogTails tails(const std::function<replication::Index(ShardId)>& applied) const;
  Segments segments() const;
  Usage usage() const;
  // What must go before the files up to that address can.
  std::vector<ShardPrefix> entries_before(std::uint64_t address) const;

 private:
  void add(LogItem item);
  std::uint64_t add(const replication::DiskTask& task);
  void add_summaries();
  void begin_record();
  void commit_record();
  std::uint64_t end() const;

  std::size_t segment_bytes_;
  // Guards the next two against readers. The writing thread reads them freely.
  mutable std::mutex mutex_;
  std::vector<ShardIndex> shards_;
  Segments segments_;
  Appender appender_;
  // Of each shard, with those in `record_`.
  std::vector<std::uint64_t> changes_;
  std::string record_;
  std::vector<std::pair<LogItem, Location>> items_;
  std::uint64_t summarized_at_ = 0;
};

}  // namespace tenure::storage
