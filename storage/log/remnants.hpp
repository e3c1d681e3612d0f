// What a damaged log still has beyond the state. Shards affect each other, so all of them are kept
// up to one record: the first hole that may have held something that the state lacks.
#pragma once

#include "storage/commit.hpp"
#include "storage/log/segments.hpp"
#include "storage/state/version.hpp"

namespace tenure::storage {

class LogRemnants {
 public:
  struct Shard {
    // The highest that is known.
    Epoch fence;
    // Those that follow what the state has applied.
    std::vector<replication::Entry> entries;
    // The highest entry that the log is known to have had.
    replication::Index known_last = 0;
    // A snapshot that the state lacks has replaced it, so later entries do not follow.
    bool is_replaced = false;
  };

  // Reads every record that is whole, and changes nothing. `roots` has no null.
  LogRemnants(const Path& folder, replication::StoreId store, const Roots& roots);

  const Shard& shard(ShardId id) const { return shards_.at(id.value).kept; }
  // Records are lost that may have held commits of any actor.
  bool has_unknown_losses() const { return cut_.has_value(); }
  // The actors that have readable commits which cannot be kept, each with the last one's seq.
  const std::map<ActorKey, std::optional<Seq>>& dropped() const { return dropped_; }

 private:
  struct Reading {
    Shard kept;
    // Of each kept entry.
    std::vector<std::uint64_t> records;
    std::shared_ptr<const ShardRoot> root;
    // The first hole that has not been shown to hold nothing of use to this shard.
    std::optional<std::uint64_t> hole;

    replication::Index last() const { return root->applied.index + kept.entries.size(); }
  };

  void read_file(const Path& file, replication::StoreId store);
  void take(const LogItem& item, std::uint64_t record);
  void take(Reading& shard, const LogItem::Entry& entry, std::uint64_t record);
  void open_hole();
  void close_hole(Reading& shard, replication::Index last_after_it);
  void drop(std::string_view commit);

  std::vector<Reading> shards_;
  // Of the next record.
  std::uint64_t next_ = 1;
  std::optional<std::uint64_t> cut_;
  std::map<ActorKey, std::optional<Seq>> dropped_;
};

// Nothing if it is damaged or missing.
std::optional<LogMark> mark_if_whole(const Path& folder, replication::StoreId store);

}  // namespace tenure::storage
