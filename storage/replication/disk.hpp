// What replication asks of a node's disk. A task is first *done*: it is synced in the node's log,
// in the order issued, and a crash loses only a run of the newest tasks that were not done. Then it
// takes effect in the state, or is read from it, in the same order.
#pragma once

#include "storage/replication/messages.hpp"

namespace tenure::replication {

// Numbers the tasks of one node, from 1.
using Ticket = std::uint64_t;

struct SetFence {
  Epoch epoch;
};

// They replace the entries from the first one's index on, none of which has been applied.
struct WriteEntries {
  std::vector<Entry> entries;
};

// Folds committed entries into the state, and records the last one as applied.
struct Apply {
  std::vector<Entry> entries;
  // Someone waits for it, so it is worth a sync of its own.
  bool urgent = false;
  // Of the entries.
  std::size_t weight = 0;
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

// Reads the whole state, to see whether it is damaged. Its outcome may overtake no earlier task,
// but later ones may overtake it.
struct Check {
  Reader reader;
};

struct DiskTask {
  using Work = std::variant<SetFence, WriteEntries, Apply, Trim, Erase, WriteRows, Install, ReadLog,
                            ReadSnapshot, CloseSnapshot, Check>;

  Ticket ticket = 0;
  ShardId shard;
  Work work;
};

// The outcome of ReadLog (`entries`), ReadSnapshot (`rows` and `last`) or Check. A ReadLog gives no
// entry if the first has been trimmed since, or is damaged.
struct DiskRead {
  ShardId shard;
  Reader reader;
  std::vector<Entry> entries;
  Payload rows;
  bool last = false;
  // Of the state, for the last two: some of it could not be read. `rows` then say which.
  bool damaged = false;
};

// An entry that is applied, and that the log still has.
struct KeptEntry {
  Position position;
  std::size_t weight = 0;
};

// A shard as a starting node finds it.
struct StoredShard {
  Epoch fence;
  // The entry before the first one that is kept.
  Position base;
  // The entries after the base: first those that the state has, and then the others.
  std::vector<KeptEntry> applied;
  std::vector<Entry> tail;
  // The state holds rows of an unfinished snapshot.
  bool partial = false;

  Position last() const {
    if (!tail.empty()) return tail.back().position;
    return applied.empty() ? base : applied.back().position;
  }
};

}  // namespace tenure::replication
