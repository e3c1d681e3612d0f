// What a node's log says of one shard, and where in the files each of its entries is. Pure.
#pragma once

#include <deque>

#include "storage/log/record.hpp"

namespace tenure::storage {

// Of one item.
struct Location {
  // Counts the bytes of the log's files, from the oldest that there was when the store was opened.
  std::uint64_t address = 0;
  std::uint32_t size = 0;
  // Of its bytes, so that it can be read without its record.
  std::uint32_t checksum = 0;

  static Location of(std::string_view item, std::uint64_t address);
};

class ShardIndex {
 public:
  struct Slot {
    Epoch epoch;
    Location location;
  };

  ShardIndex() = default;
  // For the oldest file. It does not know where the entries up to then are.
  explicit ShardIndex(const LogItem::Summary& start) : now_(start) {}

  // Returns false if the item cannot follow those before it.
  [[nodiscard]] bool follow(const LogItem& item, Location location);

  const LogItem::Summary& summary() const { return now_; }
  // The entries from this one on have slots. It follows the base, unless a file is missing.
  replication::Index first() const { return now_.last + 1 - slots_.size(); }
  const Slot& at(replication::Index index) const { return slots_.at(index - first()); }
  // Of the slots.
  std::uint64_t bytes() const { return bytes_; }
  // The last entry that lies before that address, if any does.
  std::optional<replication::Index> last_before(std::uint64_t address) const;

 private:
  bool take(const LogItem::Entry& entry, Location location);
  bool take(const LogItem::Fence& fence);
  bool take(const LogItem::Trimmed& trimmed);
  bool take(const LogItem::Applied& applied);
  bool take(const LogItem::Erased& erased) { return start_at({}, erased.partial); }
  static bool take(const LogItem::Rows& /*rows*/) { return true; }
  bool take(const LogItem::Installed& installed) { return start_at(installed.base, false); }
  bool take(const LogItem::Summary& summary) const { return summary == now_; }
  bool start_at(replication::Position base, bool partial);

  LogItem::Summary now_;
  std::deque<Slot> slots_;
  std::uint64_t bytes_ = 0;
};

}  // namespace tenure::storage
