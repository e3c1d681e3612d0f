// The four threads under a running node's store. One writes and syncs the log, which is all that a
// commit waits for. The second applies to the state, and reads for other copies. The others
// scrub and purge.
#pragma once

#include "storage/disk/batch_thread.hpp"
#include "storage/disk/disk_writer.hpp"
#include "storage/disk/purger.hpp"
#include "storage/disk/scrubber.hpp"
#include "storage/log/sync_pacer.hpp"

namespace tenure::storage {

// News from any of the threads.
struct DiskDone {
  // As in replication::Environment, or 0.
  replication::Ticket done = 0;
  replication::Ticket readable = 0;
  // Those that the tasks were for.
  std::vector<ShardId> shards;
  std::vector<replication::DiskRead> reads;
  // How long the log took to write and sync, if it did.
  std::optional<std::chrono::microseconds> sync_time;
  Retention::Wishes wishes;
};

// Its methods never block, and are for one thread.
class Disk {
 public:
  // Called on those threads. After an error they do nothing more.
  using Listener = std::function<void(Result<DiskDone>)>;

  Disk(Database& database, ScrubPace pace, Listener listener);
  // Finishes the batches in hand, and drops what is queued.
  ~Disk();

  void submit(std::vector<replication::DiskTask> tasks) { log_thread_->push(std::move(tasks)); }
  // Call it now and then. With `probe`, the log is synced even if it has nothing to write.
  void keep_house(bool probe);
  void delete_replaced_stores() { scrubber_->delete_replaced_stores(); }

 private:
  struct Logged {
    replication::DiskTask task;
    std::uint64_t change = 0;
  };
  // Of all that is ahead of it in the queue.
  struct Flush {};
  struct Mend {
    ShardId shard;
  };
  using StateJob = std::variant<Logged, Flush, Mend>;
  // For the log's thread, beside its queue.
  struct Chores {
    bool look = false;
    bool probe = false;
    bool renew_small_files = false;
    std::optional<std::uint64_t> condemned_file;
  };

  void write_log(std::vector<replication::DiskTask> tasks);
  void do_chores(const Chores& chores);
  void pass_on(std::vector<StateJob> logged);
  void write_state(std::vector<StateJob> jobs);
  void guarded(const std::function<void()>& work);
  void fail(const Error& error);

  Database* database_;
  Listener listener_;
  Retention retention_;
  SyncPacer pacer_;
  // The state has a snapshot that it has not flushed.
  bool has_new_snapshot_ = false;
  StateWorker worker_;
  // Guards the next three.
  std::mutex mutex_;
  Chores chores_;
  // Of what the log has passed on, and the state has not yet taken.
  std::size_t queued_bytes_ = 0;
  bool stopping_ = false;
  std::condition_variable has_room_;
  std::atomic<bool> failed_ = false;
  std::optional<BatchThread<StateJob>> state_thread_;
  std::optional<BatchThread<replication::DiskTask>> log_thread_;
  std::optional<Scrubber> scrubber_;
  std::optional<Purger> purger_;
};

}  // namespace tenure::storage
