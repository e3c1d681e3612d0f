// Carries out replication's disk tasks on a store that no node is running on. It is for one thread,
// and blocks.
#pragma once

#include "storage/disk/state_worker.hpp"
#include "storage/log/retention.hpp"

namespace tenure::storage {

Retention retention_of(const Database& database);

class DiskWriter {
 public:
  explicit DiskWriter(Database& database);
  DiskWriter(const DiskWriter&) = delete;
  DiskWriter& operator=(const DiskWriter&) = delete;

  // Everything is synced and readable when it returns. Throws DiskFailure, also for a commit that
  // does not follow the stored seq (rule 1).
  std::vector<replication::DiskRead> run(const std::vector<replication::DiskTask>& tasks);

 private:
  Database* database_;
  Retention retention_;
  StateWorker worker_;
  std::vector<replication::DiskRead> checks_;
};

// Fills an empty shard with rows, in batches of a bounded size.
class ShardFiller {
 public:
  ShardFiller(DiskWriter& writer, ShardId shard) : writer_(&writer), shard_(shard) {}

  void add(StateRow row);
  // The rows are the state as of `applied`, and `tail` are the entries after that.
  void finish(Epoch fence, replication::Position applied, std::vector<replication::Entry> tail);

 private:
  replication::DiskTask take_rows();

  DiskWriter* writer_;
  ShardId shard_;
  std::vector<StateRow> rows_;
  std::size_t bytes_ = 0;
};

}  // namespace tenure::storage
