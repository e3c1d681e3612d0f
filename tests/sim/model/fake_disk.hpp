// A disk that keeps the contract of storage/replication/disk.hpp, and no more than that.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "storage/replication/disk.hpp"
#include "tests/sim/model/timeline.hpp"

namespace tenure::sim {

using namespace replication;

// What a row of the state is once it has rotted.
inline const std::string lost_row = "?";

struct ShardImage {
  Epoch fence;
  Position base;
  // The entries after the base.
  std::vector<Entry> entries;
  bool partial = false;
  // The applied state: the payload of each entry, empty for a marker.
  std::vector<std::string> rows;
  // The entries of the log that cannot be read back.
  std::set<Index> unreadable;

  Index applied() const { return partial ? 0 : rows.size(); }
  bool is_damaged() const { return std::ranges::count(rows, lost_row) > 0; }
  // As a starting node finds it.
  StoredShard stored() const;
  // Whether the entry at `index` is here with this payload, or was until its row rotted.
  bool holds(Index index, const std::string& payload) const;
};

class FakeDisk {
 public:
  FakeDisk(StoreId id, std::size_t shards) : id_(id), synced_(shards), shown_(shards) {}

  StoreId id() const { return id_; }
  // What a start would find.
  const ShardImage& synced(ShardId shard) const { return synced_.at(shard.value); }
  // What reads of the state see.
  const ShardImage& shown(ShardId shard) const { return shown_.at(shard.value); }

  // Each task goes through both, in this order.
  void log(const DiskTask& task);
  std::optional<DiskRead> show(const DiskTask& task);
  // The state catches up with the log.
  void restart();

  // Damages a row, if the state has it.
  void rot_row(ShardId shard, Index index);
  void mend_rows(ShardId shard, const std::vector<std::string>& rows);
  // Damages an applied entry of the log. Returns whether there is one.
  bool rot_entry(ShardId shard, Timeline& timeline);
  bool has_damaged_log() const;

 private:
  struct Cursor {
    std::vector<std::string> rows;
    std::size_t next = 0;
  };

  DiskRead read(ShardId shard, const ReadLog& request) const;
  DiskRead read(ShardId shard, const ReadSnapshot& request);

  StoreId id_;
  std::vector<ShardImage> synced_;
  std::vector<ShardImage> shown_;
  std::map<std::pair<ShardId, NodeName>, Cursor> cursors_;
};

}  // namespace tenure::sim
