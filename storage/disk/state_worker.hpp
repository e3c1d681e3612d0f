// The second half of replication's disk tasks: once the log has them, they change the state or read
// it. It is for one thread, blocks, and may throw DiskFailure.
#pragma once

#include "storage/database.hpp"

namespace tenure::storage {

// Whether it has a second half.
bool involves_state(const replication::DiskTask& task);

// Reads a whole shard, notes its damage, and returns whether it found any. `pace` gets the bytes of
// each row, and returns whether to go on.
bool check_shard(const ShardView& view, Findings& findings,
                 const std::function<bool(std::size_t)>& pace);
// For a StateRow of that view that says what is lost.
void note_loss(const ShardView& view, Findings& findings, std::string_view key,
               StateRow::Lost lost);

class StateWorker {
 public:
  struct Outlets {
    // Must lead to the outcome of a Check.
    std::function<void(ShardView, replication::Reader)> check;
    std::function<void()> log_is_damaged;
  };

  StateWorker(Database& database, Outlets outlets)
      : database_(&database), outlets_(std::move(outlets)) {}

  // `change` is what the log gave for it.
  void run(replication::DiskTask task, std::uint64_t change);
  // Makes the changes so far readable, and gives the outcomes of the reads.
  std::vector<replication::DiskRead> finish();

 private:
  struct Cursor {
    ShardView view;
    std::string next_key;
  };

  void read(ShardId shard, const replication::ReadLog& work);
  void read(ShardId shard, const replication::ReadSnapshot& work);
  ShardView current_view(ShardId shard) const;

  Database* database_;
  Outlets outlets_;
  std::map<std::pair<ShardId, NodeName>, Cursor> cursors_;
  std::vector<replication::DiskRead> reads_;
};

}  // namespace tenure::storage
