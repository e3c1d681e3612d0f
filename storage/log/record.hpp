// The bytes of a node's log. A file is a run of records, each made by one write and one sync:
//
//   record = store id (8 bytes), number (8), length of the body (8), body, hash of all those (8)
//   body   = items, each a packed LogItem
//
// Numbers count from 1, with no gap. What follows the last record is zeros, or a torn record.
#pragma once

#include "storage/replication/messages.hpp"

namespace tenure::storage {

// What a task of storage/replication/disk.hpp leaves in the log.
struct LogItem {
  struct Fence {
    Epoch epoch;
    static auto fields(auto& self) { return std::tie(self.epoch); }
  };
  // It replaces the entries from its index on.
  struct Entry {
    replication::Position position;
    std::optional<std::string_view> payload;
    static auto fields(auto& self) { return std::tie(self.position, self.payload); }
  };
  struct Trimmed {
    replication::Position base;
    static auto fields(auto& self) { return std::tie(self.base); }
  };
  // The next four change the state.
  struct Applied {
    replication::Index last = 0;
    static auto fields(auto& self) { return std::tie(self.last); }
  };
  struct Erased {
    bool partial = false;
    static auto fields(auto& self) { return std::tie(self.partial); }
  };
  struct Rows {
    std::string_view rows;
    static auto fields(auto& self) { return std::tie(self.rows); }
  };
  struct Installed {
    replication::Position base;
    static auto fields(auto& self) { return std::tie(self.base); }
  };
  // Where the items before it have left the shard. Each file starts with one for every shard.
  struct Summary {
    Epoch fence;
    replication::Position base;
    replication::Index applied = 0;
    replication::Index last = 0;
    bool partial = false;
    std::uint64_t changes = 0;

    bool operator==(const Summary&) const = default;
    static auto fields(auto& self) {
      return std::tie(self.fence, self.base, self.applied, self.last, self.partial, self.changes);
    }
  };

  ShardId shard;
  // Numbers the shard's changes of state, from 1. It is 0 in any other item.
  std::uint64_t change = 0;
  std::variant<Fence, Entry, Trimmed, Applied, Erased, Rows, Installed, Summary> what;

  static auto fields(auto& self) { return std::tie(self.shard, self.change, self.what); }
};

// It points into the bytes of its file.
struct LogRecord {
  static constexpr std::size_t head_bytes = 24;

  std::uint64_t number = 0;
  std::size_t offset = 0;
  // Where the next one starts.
  std::size_t end = 0;
  std::string_view body;

  // Each item with its bytes. Throws Damage if the body is not a run of items.
  std::vector<std::pair<LogItem, std::string_view>> items() const;
};

// `bytes` are room for the head, and then the body.
void finish_record(std::string& bytes, replication::StoreId store, std::uint64_t number);
// The whole record of that store that starts at `offset`, if there is one.
std::optional<LogRecord> record_at(std::string_view file, std::size_t offset,
                                   replication::StoreId store);
// The first one that starts there or later.
std::optional<LogRecord> record_from(std::string_view file, std::size_t offset,
                                     replication::StoreId store);

}  // namespace tenure::storage
