// Decides whether a node's disk is far slower than its peers'. Pure.
#pragma once

#include <optional>
#include <vector>

#include "storage/replication/environment.hpp"

namespace tenure::actors {

class SyncJudge {
 public:
  void note_sync(std::chrono::microseconds took);
  // Call it a few times a second, with the `sync_ms` of each linked peer.
  void judge(Millis now, const std::vector<std::uint64_t>& peers,
             const replication::Settings& settings);

  bool is_slow() const { return is_slow_; }
  std::uint64_t sync_ms() const { return sync_ms_; }

 private:
  // Of the syncs since the last verdict, in milliseconds. Their ratio weighs each by its length, as
  // the commits that wait for them do.
  double sum_ = 0;
  double sum_of_squares_ = 0;
  std::uint64_t sync_ms_ = 0;
  bool is_slow_ = false;
  // Since then, that many verdicts in a row have been the opposite of `is_slow_`.
  Millis differs_since_{0};
  int differing_ = 0;
};

}  // namespace tenure::actors
