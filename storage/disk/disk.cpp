#include "storage/disk/disk.hpp"

namespace tenure::storage {

using namespace replication;

namespace {

// Past this the log waits for the state, and so do all commits.
constexpr std::size_t most_queued_bytes = std::size_t{32} << 20;

std::size_t queued_weight(const DiskTask& task) {
  std::size_t bytes = sizeof(task);
  if (const auto* rows = std::get_if<WriteRows>(&task.work)) bytes += rows->rows->size();
  if (const auto* apply = std::get_if<Apply>(&task.work)) bytes += apply->weight;
  return bytes;
}

void note_shard(DiskDone& done, ShardId shard) {
  if (done.shards.empty() || done.shards.back() != shard) done.shards.push_back(shard);
}

}  // namespace

Disk::Disk(Database& database, ScrubPace pace, Listener listener)
    : database_(&database),
      listener_(std::move(listener)),
      retention_(retention_of(database)),
      worker_(database, {[this](ShardView view, Reader reader) {
                           scrubber_->check_now(std::move(view), std::move(reader));
                         },
                         [this] { scrubber_->scrub_log(); }}) {
  state_thread_.emplace("tenure-state", [this](std::vector<StateJob> jobs) {
    guarded([&] { write_state(std::move(jobs)); });
  });
  log_thread_.emplace("tenure-disk", [this](std::vector<DiskTask> tasks) {
    guarded([&] { write_log(std::move(tasks)); });
  });
  const auto checked = [this](DiskRead read) { listener_(DiskDone{.reads = {std::move(read)}}); };
  const auto drop_file = [this](std::uint64_t address) {
    const std::scoped_lock lock(mutex_);
    chores_.condemned_file = std::max(address, chores_.condemned_file.value_or(0));
    log_thread_->wake();
  };
  const auto mend = [this](ShardId shard) { state_thread_->push({Mend{shard}}); };
  const auto renew = [this] {
    const std::scoped_lock lock(mutex_);
    chores_.renew_small_files = true;
  };
  const auto failed = [this](const DiskFailure& cause) { fail(cause.error()); };
  scrubber_.emplace(database, pace, Scrubber::Outlets{checked, drop_file, mend, renew, failed});
  purger_.emplace(database, pace.purge_interval, Purger::Outlets{drop_file, failed});
}

// Each thread ends before those that it wakes.
Disk::~Disk() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  has_room_.notify_one();
  purger_.reset();
  scrubber_->stop();
  log_thread_->stop();
  state_thread_->stop();
}

void Disk::keep_house(bool probe) {
  const std::scoped_lock lock(mutex_);
  chores_.look = true;
  chores_.probe = chores_.probe || probe;
  log_thread_->wake();
}

void Disk::guarded(const std::function<void()>& work) {
  if (failed_) return;
  try {
    work();
  } catch (const std::runtime_error& failure) {
    fail(DiskFailure(failure.what()).error());
  }
}

void Disk::fail(const Error& error) {
  database_->note_failure();
  if (!failed_.exchange(true)) listener_(error);
}

void Disk::write_log(std::vector<DiskTask> tasks) {
  std::unique_lock lock(mutex_);
  has_room_.wait(lock, [this] { return stopping_ || queued_bytes_ < most_queued_bytes; });
  const Chores chores = std::exchange(chores_, {});
  lock.unlock();

  DiskDone done{.done = tasks.empty() ? 0 : tasks.back().ticket};
  const auto began = std::chrono::steady_clock::now();
  const std::vector<std::uint64_t> changes = database_->log().write(tasks, chores.probe);
  const auto took = std::chrono::steady_clock::now() - began;
  bool has_synced = chores.probe;
  std::vector<StateJob> logged;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    note_shard(done, tasks[i].shard);
    has_synced = has_synced || changes[i] != 0 || !involves_state(tasks[i]);
    if (involves_state(tasks[i])) logged.emplace_back(Logged{std::move(tasks[i]), changes[i]});
  }
  if (has_synced) done.sync_time = std::chrono::ceil<std::chrono::microseconds>(took);
  if (has_synced || done.done != 0) listener_(std::move(done));
  if (!logged.empty()) pass_on(std::move(logged));
  const auto next = began + pacer_.gap_after(tasks.size());
  tasks.clear();
  do_chores(chores);
  std::this_thread::sleep_until(next);
}

void Disk::do_chores(const Chores& chores) {
  if (chores.look) pacer_.adjust(CpuTimes::now());
  if (chores.renew_small_files) database_->renew_small_files();
  if (chores.condemned_file) retention_.condemn(*chores.condemned_file);
  if (!chores.look && !chores.condemned_file) return;
  Retention::Wishes wishes = retention_.look([this] { return database_->state().flushed(); });
  if (wishes.flush) state_thread_->push({Flush{}});
  // It may have a rebuild to begin.
  state_thread_->wake();
  if (!wishes.vacate.empty()) listener_(DiskDone{.wishes = std::move(wishes)});
}

void Disk::pass_on(std::vector<StateJob> logged) {
  std::size_t bytes = 0;
  for (const StateJob& job : logged) bytes += queued_weight(std::get<Logged>(job).task);
  const std::scoped_lock lock(mutex_);
  queued_bytes_ += bytes;
  state_thread_->push(std::move(logged));
}

void Disk::write_state(std::vector<StateJob> jobs) {
  State& state = database_->state();
  DiskDone done;
  std::vector<ShardId> installed;
  std::size_t bytes = 0;
  for (StateJob& job : jobs) {
    if (auto* logged = std::get_if<Logged>(&job)) {
      DiskTask& task = logged->task;
      note_shard(done, task.shard);
      done.readable = task.ticket;
      bytes += queued_weight(task);
      if (std::holds_alternative<Install>(task.work)) installed.push_back(task.shard);
      worker_.run(std::move(task), logged->change);
    } else if (const auto* mend = std::get_if<Mend>(&job)) {
      state.mend(mend->shard);
    } else {
      state.flush(false);
    }
  }
  done.reads = worker_.finish();
  // A snapshot is read back once it is written.
  for (const ShardId shard : installed) scrubber_->scrub_shard(shard);
  {
    const std::scoped_lock lock(mutex_);
    queued_bytes_ -= bytes;
  }
  has_room_.notify_one();
  if (done.readable != 0) listener_(std::move(done));
  // A salvage takes only entries from the log, so it would go back to what the snapshot replaced.
  has_new_snapshot_ = has_new_snapshot_ || !installed.empty();
  if (jobs.empty() && std::exchange(has_new_snapshot_, false)) state.flush(false);
  if (state.rebuild()) state_thread_->wake();
}

}  // namespace tenure::storage
