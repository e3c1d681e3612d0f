// What replication asks of a node's disk. Tasks run in the order issued, each one atomically, and
// a crash loses only a run of the newest ones that no sync has covered.
#pragma once

#include "storage/replication/messages.hpp"

namespace tenure::replication {

// Numbers the tasks of one node, from 1.
using Ticket = std::uint64_t;

struct SetFence {
  Epoch epoch;
};

// Drops the entries from `from` on.
struct Truncate {
  Index from = 0;
};

struct WriteEntries {
  std::vector<Entry> entries;
};

// Folds committed entries into the state, and records the last one as applied.
struct Apply {
  std::vector<Entry> entries;
};

// Drops the entries up to and including `base`.
struct Trim {
  Position base;
};

// Drops the log and the state, but not the fence. `partial` marks that snapshot rows follow.
struct Erase {
  bool partial = false;
};

struct WriteRows {
  Payload rows;
};

// Ends a snapshot: the state is whole, and is the log applied up to `base`.
struct Install {
  Position base;
};

// Who a read is for.
struct Reader {
  NodeName peer;
  Epoch epoch;
  Attempt attempt = 0;
};

// Reads entries from `first` to `last`, and stops once they weigh `max_bytes`.
struct ReadLog {
  Reader reader;
  Index first = 0;
  Index last = 0;
  std::size_t max_bytes = 0;
};

// Reads the next rows of the peer's snapshot. With `open`, first takes a new one of the state now.
struct ReadSnapshot {
  Reader reader;
  bool open = false;
  std::size_t max_bytes = 0;
};

struct CloseSnapshot {
  NodeName peer;
};

struct DiskTask {
  using Work = std::variant<SetFence, Truncate, WriteEntries, Apply, Trim, Erase, WriteRows,
                            Install, ReadLog, ReadSnapshot, CloseSnapshot>;

  Ticket ticket = 0;
  ShardId shard;
  Work work;

  // Whether the task counts as done only after a sync. What the others write can be redone from
  // the log, so the next sync is soon enough.
  bool needs_sync() const {
    return std::holds_alternative<SetFence>(work) || std::holds_alternative<WriteEntries>(work) ||
           std::holds_alternative<Install>(work);
  }
};

// The outcome of ReadLog (`entries`) or ReadSnapshot (`rows` and `last`).
struct DiskRead {
  ShardId shard;
  Reader reader;
  std::vector<Entry> entries;
  Payload rows;
  bool last = false;
};

// A shard as a starting node finds it.
struct StoredShard {
  Epoch fence;
  // The entry before the first one that is kept.
  Position base;
  Index applied = 0;
  std::vector<Entry> entries;
  // The state holds rows of an unfinished snapshot.
  bool partial = false;
};

}  // namespace tenure::replication
