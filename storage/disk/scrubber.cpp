#include "storage/disk/scrubber.hpp"

#include "storage/disk/state_worker.hpp"
#include "support/metrics/metrics.hpp"

namespace tenure::storage {
namespace {

constexpr Millis scrub_idle_wait{250};
constexpr Millis findings_review_gap{1000};
// A mend that fails has read every header of its shard.
constexpr Millis mend_gap{60000};
constexpr std::size_t scrub_slice_bytes = std::size_t{64} << 10;

metrics::Counter& scrubbed_bytes =
    metrics::counter("tenure_scrub_bytes_total", "Bytes that the scrub has read.");
metrics::Counter& scrub_passes =
    metrics::counter("tenure_scrub_passes_total", "Times that the scrub has read the whole store.");

}  // namespace

Scrubber::Scrubber(const Database& database, ScrubPace pace, Outlets outlets)
    : database_(&database), pace_(pace), outlets_(std::move(outlets)), thread_([this] { run(); }) {
  pthread_setname_np(thread_.native_handle(), "tenure-scrub");
}

Scrubber::~Scrubber() {
  stop();
}

void Scrubber::stop() {
  request([this] { stopping_ = true; });
  if (thread_.joinable()) thread_.join();
}

void Scrubber::request(const std::function<void()>& change) {
  {
    const std::scoped_lock lock(mutex_);
    change();
  }
  wake_.notify_one();
}

void Scrubber::check_now(ShardView view, replication::Reader reader) {
  request([&] { urgent_.push_back({std::move(view), std::move(reader)}); });
}

void Scrubber::scrub_shard(ShardId shard) {
  request([&] { requests_.shards.insert(shard); });
}

void Scrubber::scrub_log() {
  request([this] { requests_.log = true; });
}

void Scrubber::delete_replaced_stores() {
  request([this] { requests_.delete_replaced_stores = true; });
}

void Scrubber::run() try {
  for (Clock::time_point next_pass; wait_until(Clock::now() + scrub_idle_wait);) {
    serve_requests();
    if (Clock::now() < next_pass) continue;
    const bool is_first = next_pass == Clock::time_point();
    next_pass = Clock::now() + pace_.interval;
    for (ShardId shard; shard.value < database_->identity().shards && !stopping_;
         shard = shard.next()) {
      read_shard(shard);
      serve_requests();
    }
    // The start has just read these.
    if (!is_first && !stopping_) {
      read_log();
      database_->state().check_files();
      outlets_.renew_small_files();
    }
    if (!stopping_) scrub_passes.add();
  }
} catch (const DiskFailure& failure) {
  outlets_.failed(failure);
}

void Scrubber::serve_requests() {
  std::unique_lock lock(mutex_);
  const Requests taken = std::exchange(requests_, {});
  lock.unlock();
  if (taken.log) read_log();
  for (const ShardId shard : taken.shards) read_shard(shard);
  if (Clock::now() >= review_at_) review_findings();
  if (!taken.delete_replaced_stores) return;
  std::error_code stays;
  for (const Path& store : database_->replaced_stores()) {
    std::filesystem::remove_all(store, stays);
    database_->findings().tell(
        {.is_damage = false,
         .what = "the node is refilled, and " + store.string() +
                 (stays ? " cannot be deleted: " + stays.message() : " is deleted")});
  }
}

void Scrubber::read_shard(ShardId shard) {
  check_shard(database_->state().version()->uncached_view(shard), database_->findings(),
              [this](std::size_t bytes) { return pace(bytes); });
}

void Scrubber::read_log() {
  for (const auto& [address, segment] : database_->log().segments()) {
    if (address < condemned_ || segment.size == 0) continue;
    try {
      check_segment(segment, database_->identity().store);
    } catch (const Damage& damage) {
      if (!database_->log().segments().contains(address)) continue;
      condemned_ = address + 1;
      database_->findings().tell(
          {.what = damage.what() + std::string("; the node saves what it held, and deletes it")});
      outlets_.log_is_damaged(address);
    }
    if (!pace(segment.size)) return;
  }
}

// What was damaged may have been deleted, overwritten or trimmed since.
void Scrubber::review_findings() {
  const Clock::time_point began = Clock::now();
  for (auto& [shard, actors] : database_->findings().all()) {
    const ShardView view = database_->state().version()->uncached_view(shard);
    Findings::Actors whole;
    for (const ActorKey& actor : actors) {
      if (is_whole(view, actor) && !stopping_) whole.insert(actor);
    }
    database_->findings().withdraw(shard, whole);
    const ActorKey index(alarm_index);
    if (!actors.contains(index) || whole.contains(index)) {
      next_mend_.erase(shard);
    } else if (Clock::now() >= next_mend_[shard]) {
      next_mend_[shard] = Clock::now() + mend_gap;
      outlets_.index_is_damaged(shard);
    }
    review_at_ = Clock::now() + findings_review_gap + 10 * (Clock::now() - began);
  }
}

bool Scrubber::is_whole(const ShardView& view, const ActorKey& actor) try {
  const auto visit = [this](std::string_view row, std::string_view value) {
    return pace(row.size() + value.size());
  };
  pace(scrub_slice_bytes);
  view.scan(actor, view.header(actor), all_rows(), visit);
  return actor != alarm_index ||
         view.directory().walk(all_actors(), visit, [](const KeyRange& /*lost*/) { return false; });
} catch (const Damage&) {
  return false;
}

bool Scrubber::pace(std::size_t bytes) {
  unpaced_bytes_ += bytes;
  scrubbed_bytes.add(bytes);
  if (unpaced_bytes_ < scrub_slice_bytes) return !stopping_;
  const std::chrono::microseconds owed(std::exchange(unpaced_bytes_, 0) * 1'000'000 /
                                       pace_.bytes_per_second);
  paced_until_ = std::max(paced_until_ + owed, Clock::now());
  return wait_until(paced_until_);
}

bool Scrubber::wait_until(Clock::time_point time) {
  std::unique_lock lock(mutex_);
  while (wake_.wait_until(lock, time, [this] { return stopping_ || !urgent_.empty(); })) {
    if (stopping_) return false;
    Urgent next = std::move(urgent_.front());
    urgent_.pop_front();
    lock.unlock();
    const bool damaged =
        check_shard(next.view, database_->findings(), [this](std::size_t) { return !stopping_; });
    if (stopping_) return false;
    outlets_.checked({next.view.shard, std::move(next.reader), {}, {}, false, damaged});
    lock.lock();
  }
  return true;
}

}  // namespace tenure::storage
