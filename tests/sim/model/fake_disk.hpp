// A disk that keeps the contract of storage/replication/disk.hpp, and no more than that.
#pragma once

#include <map>
#include <optional>

#include "storage/replication/disk.hpp"
#include "tests/sim/model/timeline.hpp"

namespace tenure::sim {

using namespace replication;

struct ShardImage {
  StoredShard log;
  // The applied state: the payload of each entry, empty for a marker.
  std::vector<std::string> rows;

  // Whether the entry at `index` is here with this payload, in the state or in the log.
  bool holds(Index index, const std::string& payload) const;
};

class FakeDisk {
 public:
  FakeDisk(StoreId id, std::size_t shards) : id_(id), synced_(shards), written_(shards) {}

  StoreId id() const { return id_; }
  const ShardImage& synced(ShardId shard) const { return synced_.at(shard.value); }
  const ShardImage& written(ShardId shard) const { return written_.at(shard.value); }

  std::optional<DiskRead> run(const DiskTask& task);
  void sync();
  // Keeps a random number of the oldest unsynced tasks, and loses the rest.
  void lose_power(Timeline& timeline);

 private:
  struct Cursor {
    std::vector<std::string> rows;
    std::size_t next = 0;
  };

  DiskRead read(ShardId shard, const ReadLog& request) const;
  DiskRead read(ShardId shard, const ReadSnapshot& request);

  StoreId id_;
  std::vector<ShardImage> synced_;
  std::vector<ShardImage> written_;
  std::vector<DiskTask> unsynced_;
  std::map<std::pair<ShardId, NodeName>, Cursor> cursors_;
};

}  // namespace tenure::sim
