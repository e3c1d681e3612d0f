// A real store and shard set of one node, whose disk results and proposals the test passes on. So
// nothing is durable, as far as the shards know, until the test calls `settle`.
#pragma once

#include <condition_variable>

#include "storage/shard_set.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/sandbox.hpp"

namespace tenure::testing {

class LocalShards {
 public:
  explicit LocalShards(std::size_t count = 1, storage::SyncCall sync = ::fdatasync)
      : options_{.directory = folder_.path() / "store",
                 .node = "a",
                 .shards = count,
                 .sync = std::move(sync)} {
    for (ShardId shard; shard.value < count; shard = shard.next()) leases_.push_back({shard});
    open();
  }

  void close() {
    shards.reset();
    database.reset();
    done_.clear();
  }

  // Ends with every shard serving, at a new epoch.
  void open() {
    database = must(storage::Database::open(options_));
    const replication::Environment env{
        {.copies = 1, .min_copies = 1}, {"a", database->identity().store}, {1}, {"a"}};
    shards = must(storage::ShardSet::open(*database, env, leases_, [this](auto done) {
      const std::scoped_lock lock(mutex_);
      done_.push_back(std::move(done));
      arrived_.notify_one();
    }));
    must(settle());
  }

  // Runs until the state has all commits and the disk has nothing left to do, or has failed.
  Status settle() {
    while (true) {
      for (const replication::Lease& lease : leases_) shards->touch(lease.shard).hurry();
      const auto proposals = shards->flush(now += Millis{20}, true).proposals;
      for (const replication::Proposal& proposal : proposals) {
        set_record(proposal.shard, proposal.record);
      }
      if (!proposals.empty()) continue;
      const auto is_shown = [&](const replication::Lease& lease) {
        const replication::ShardLog& log = shards->replica(lease.shard).log();
        return log.readable() == log.applied();
      };
      if (shards->env().done == shards->env().issued && std::ranges::all_of(leases_, is_shown))
        return {};
      std::unique_lock lock(mutex_);
      arrived_.wait(lock, [this] { return !done_.empty(); });
      for (Result<storage::DiskDone>& done : std::exchange(done_, {})) {
        if (!done) return done.error();
        shards->disk_done(*std::move(done));
      }
    }
  }

  void set_record(ShardId shard, replication::Record record) {
    replication::Lease& lease = leases_[shard.value];
    lease = {shard, lease.revision.next(), std::move(record)};
    shards->touch(shard).confirmed(lease);
  }

  Epoch epoch() const { return leases_[0].record.epoch; }

 private:
  TempDir folder_;
  storage::DatabaseOptions options_;
  std::vector<replication::Lease> leases_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<Result<storage::DiskDone>> done_;

 public:
  Millis now{0};
  std::unique_ptr<storage::Database> database;
  std::unique_ptr<storage::ShardSet> shards;
};

}  // namespace tenure::testing
