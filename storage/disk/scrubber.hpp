// The thread that looks for damage before a request meets it. It reads the whole store after each
// start and then at intervals, at a bounded rate. Its methods are safe from any thread.
#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "storage/database.hpp"

namespace tenure::storage {

struct ScrubPace {
  std::size_t bytes_per_second = std::size_t{8} << 20;
  // From the start of one pass to the start of the next.
  Millis interval = std::chrono::hours(6);
  // The same for the Purger.
  Millis purge_interval = std::chrono::days(7);
};

class Scrubber {
 public:
  // Called on its thread.
  struct Outlets {
    std::function<void(replication::DiskRead)> checked;
    // With the address of the file.
    std::function<void(std::uint64_t)> log_is_damaged;
    std::function<void(ShardId)> index_is_damaged;
    std::function<void()> renew_small_files;
    std::function<void(const DiskFailure&)> failed;
  };

  Scrubber(const Database& database, ScrubPace pace, Outlets outlets);
  ~Scrubber();

  // For a Check. A repair waits for it, so it goes first and at full speed.
  void check_now(ShardView view, replication::Reader reader);
  // These go ahead of the pass.
  void scrub_shard(ShardId shard);
  void scrub_log();
  // No one will need the database's `replaced_stores`.
  void delete_replaced_stores();
  // Later requests are ignored.
  void stop();

 private:
  using Clock = std::chrono::steady_clock;
  struct Urgent {
    ShardView view;
    replication::Reader reader;
  };
  struct Requests {
    std::set<ShardId> shards;
    bool log = false;
    bool delete_replaced_stores = false;
  };

  void request(const std::function<void()>& change);
  void run();
  void serve_requests();
  void read_shard(ShardId shard);
  void read_log();
  void review_findings();
  bool is_whole(const ShardView& view, const ActorKey& actor);
  // Each returns false once the thread is to end.
  bool pace(std::size_t bytes);
  bool wait_until(Clock::time_point time);

  const Database* database_;
  ScrubPace pace_;
  Outlets outlets_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Urgent> urgent_;
  Requests requests_;
  std::atomic<bool> stopping_ = false;
  // The rest belongs to the thread.
  std::size_t unpaced_bytes_ = 0;
  Clock::time_point paced_until_;
  Clock::time_point review_at_;
  std::map<ShardId, Clock::time_point> next_mend_;
  // The log's files before this address have been found damaged, and are on their way out.
  std::uint64_t condemned_ = 0;
  std::thread thread_;
};

}  // namespace tenure::storage
