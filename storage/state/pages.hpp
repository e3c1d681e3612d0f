// The state is a tree of hashes, kept in a key-value store that is not trusted: it is only ever
// asked for a key that should be there, and each answer is checked against the hash in its parent.
//
//   root of a shard -> directory -> an actor's header -> a tree for each of its tables -> rows
//                   -> index of alarms
#pragma once

#include <memory>

#include "storage/failure.hpp"
#include "storage/layout.hpp"
#include "storage/replication/messages.hpp"

namespace tenure::storage {

class PageSource {
 public:
  virtual ~PageSource() = default;
  // Throws Damage or DiskFailure.
  virtual std::optional<std::string> get(std::string_view key) const = 0;
};

class PageSink {
 public:
  virtual ~PageSink() = default;
  virtual void put(std::string_view key, std::string_view bytes) = 0;
  virtual void erase(std::string_view key) = 0;
  virtual void erase_range(std::string_view first, std::string_view end) = 0;
};

// A page of height 0 is a packed list of PageRow. Any other lists the PageRefs of the height below.
struct PageRef {
  // Of the rows under it.
  std::string first;
  std::string last;
  std::uint64_t id = 0;
  std::uint64_t hash = 0;
  std::uint64_t size = 0;
  std::uint64_t height = 0;

  static auto fields(auto& self) {
    return std::tie(self.first, self.last, self.id, self.hash, self.size, self.height);
  }
};

struct PageRow {
  std::string_view key;
  std::string_view value;

  static auto fields(auto& self) { return std::tie(self.key, self.value); }
};

struct KeyRange {
  std::string first;
  // The key after it.
  std::string end;

  bool holds(std::string_view key) const { return first <= key && key < end; }
  static auto fields(auto& self) { return std::tie(self.first, self.end); }
};

// Sorted rows.
struct Tree {
  // In order, and each no higher than the one before. So new rows at the end rewrite no old page.
  std::vector<PageRef> pages;
  // Where pages were found unreadable when they had to change. A row there has been written since,
  // and any other may once have been there. In order, and apart.
  std::vector<KeyRange> lost;

  bool empty() const { return pages.empty() && lost.empty(); }
  static auto fields(auto& self) { return std::tie(self.pages, self.lost); }
};

// Sealed with its key, so that the directory can be made again from the headers.
struct ActorHeader {
  struct Table {
    // The first byte of its rows.
    std::uint8_t letter = 0;
    Tree tree;

    static auto fields(auto& self) { return std::tie(self.letter, self.tree); }
  };

  std::optional<Seq> seq;
  // An earlier header was unreadable, and with it all the rows.
  bool lost = false;
  std::uint64_t next_page = 0;
  // By letter.
  std::vector<Table> tables;
  // Its due times in the index of alarms.
  std::vector<std::string> alarms;

  bool empty() const { return !seq && !lost && tables.empty() && alarms.empty(); }
  static auto fields(auto& self) {
    return std::tie(self.seq, self.lost, self.next_page, self.tables, self.alarms);
  }
};

struct ShardRoot {
  // The number of the last change that it has (storage/log/record.hpp), and of the last Erase.
  std::uint64_t changes = 0;
  std::uint64_t erased_at = 0;
  replication::Position applied;
  bool partial = false;
  // The number of headers, and the sum of their hashes.
  std::uint64_t actors = 0;
  std::uint64_t digest = 0;
  std::uint64_t next_page = 0;
  // From each actor's `state_key` to the hash of its header.
  Tree directory;
  Tree alarms;

  static auto fields(auto& self) {
    return std::tie(self.changes, self.erased_at, self.applied, self.partial, self.actors,
                    self.digest, self.next_page, self.directory, self.alarms);
  }
};

// The keys of the store. All that an actor has lies together, so that it shares no block with
// another.
namespace page_keys {

inline constexpr char pages_letter = 's';
// Where the length of the actor is.
inline constexpr std::size_t shard_bytes = 3;

inline std::string shard(ShardId id) {
  std::string key(1, pages_letter);
  append_number(key, id.value, 2);
  return key;
}

// It starts the keys of the actor's pages.
inline std::string header(ShardId id, std::string_view actor) {
  return shard(id) + state_key(actor);
}

// These three are followed by a page's id.
inline std::string table(ShardId id, std::string_view actor, std::uint8_t letter) {
  return header(id, actor) + static_cast<char>(letter);
}
inline std::string directory(ShardId id) {
  return table(id, alarm_index, 'd');
}
inline std::string alarms(ShardId id) {
  return table(id, alarm_index, 't');
}

inline std::string page(std::string tree, std::uint64_t id) {
  append_number(tree, id, 6);
  return tree;
}

// After the header and all the pages that start with it, or after all the pages of a tree.
inline std::string end_of(std::string key) {
  return key.append(end_of_rows);
}

}  // namespace page_keys
}  // namespace tenure::storage
