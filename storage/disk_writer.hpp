// Carries out replication's disk tasks on RocksDB. It is for one thread, and blocks.
#pragma once

#include "storage/database.hpp"

namespace tenure::storage {

class DiskWriter {
 public:
  explicit DiskWriter(Database& database);
  ~DiskWriter();

  // Everything is synced when it returns, by one sync for all shards unless the tasks include a
  // read or a part of a snapshot. Throws DiskFailure, also for a commit that does not follow the
  // stored seq (rule 1).
  std::vector<replication::DiskRead> run(const std::vector<replication::DiskTask>& tasks);

 private:
  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace tenure::storage
