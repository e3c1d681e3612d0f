#include "actors/node/disk/sync_judge.hpp"

#include <cmath>
#include <utility>

namespace tenure::actors {
namespace {

// A faster disk costs players too little to be worth a copy.
constexpr std::uint64_t least_slow_sync_ms = 50;
constexpr std::uint64_t slowness_factor = 8;
// Two long syncs are a hiccup.
constexpr int least_verdicts = 3;

}  // namespace

void SyncJudge::note_sync(std::chrono::microseconds took) {
  const double ms = std::chrono::duration<double, std::milli>(took).count();
  sum_ += ms;
  sum_of_squares_ += ms * ms;
}

void SyncJudge::judge(Millis now, const std::vector<std::uint64_t>& peers,
                      const replication::Settings& settings) {
  if (sum_ <= 0) return;
  sync_ms_ = static_cast<std::uint64_t>(
      std::llround(std::exchange(sum_of_squares_, 0) / std::exchange(sum_, 0)));
  // A slow disk must get twice as fast as would have passed before, so that none flaps.
  const std::uint64_t own = is_slow_ ? 2 * sync_ms_ : sync_ms_;
  const auto faster = std::ranges::count_if(
      peers, [&](std::uint64_t peer) { return peer * slowness_factor <= own; });
  const bool looks_slow =
      own >= least_slow_sync_ms && std::cmp_greater_equal(faster, settings.min_copies);
  if (looks_slow == is_slow_) {
    differing_ = 0;
    return;
  }
  if (differing_++ == 0) differs_since_ = now;
  const Millis patience = is_slow_ ? settings.rebalance_after : settings.slow_copy_after;
  if (differing_ < least_verdicts || now - differs_since_ < patience) return;
  is_slow_ = looks_slow;
  differing_ = 0;
}

}  // namespace tenure::actors
