#include "storage/log/retention.hpp"

#include "support/metrics/metrics.hpp"

namespace tenure::storage {
namespace {

// Bounds what a start after a crash has to apply again.
constexpr std::uint64_t most_unflushed_log_bytes = std::uint64_t{128} << 20;
// Files that are of no use, before that is worth a flush or a shard's oldest entries.
constexpr std::size_t spare_segments = 4;

metrics::Gauge& log_bytes_gauge = metrics::gauge("tenure_log_bytes", "The size of the node's log.");

}  // namespace

void Retention::condemn(std::uint64_t address) {
  if (log_->segments().rbegin()->first == address) log_->start_file();
  condemned_ = std::max(condemned_, log_->segments().upper_bound(address)->first);
}

Retention::Wishes Retention::look(const std::function<std::uint64_t()>& flushed) {
  NodeLog::Usage usage = log_->usage();
  if (usage.needed_from > (unneeded_.empty() ? usage.start : unneeded_.back().address)) {
    unneeded_.push_back({usage.needed_from, usage.changes});
  }
  const std::uint64_t on_disk = unneeded_.empty() ? 0 : flushed();
  const std::uint64_t old_start = usage.start;
  for (; !unneeded_.empty() && unneeded_.front().changes <= on_disk; unneeded_.pop_front()) {
    usage.start = unneeded_.front().address;
  }
  if (usage.start > old_start) log_->drop_before(usage.start, on_disk);
  log_bytes_gauge.set(usage.end - usage.start);

  Wishes wishes;
  const std::uint64_t spare = spare_segments * segment_bytes_;
  const bool waits = !unneeded_.empty() && flush_changes_ < unneeded_.front().changes &&
                     (usage.needed_from - usage.start > spare || condemned_ > usage.start);
  if (waits || usage.end - flush_end_ > most_unflushed_log_bytes) {
    wishes.flush = true;
    flush_end_ = usage.end;
    flush_changes_ = usage.changes;
  }
  const std::uint64_t needed = usage.end - usage.needed_from;
  const std::uint64_t enough = usage.live + usage.live / 4 + spare;
  if (condemned_ > usage.needed_from) {
    wishes.vacate = log_->entries_before(condemned_);
    wishes.insists = true;
  } else if (needed > enough) {
    wishes.vacate = log_->entries_before(std::max(usage.oldest_needed_end, usage.end - enough));
    wishes.insists = needed > most_bytes_;
  }
  return wishes;
}

}  // namespace tenure::storage
