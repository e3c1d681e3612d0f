#include "storage/state/state.hpp"

#include "wire/record.hpp"

namespace tenure::storage {

using namespace replication;

namespace {

// The sum of the roots' changes, in each batch. As flushed, it tells how much log is still needed.
constexpr std::string_view progress_key = "b";
constexpr std::size_t most_taken_bytes = std::size_t{4} << 20;

std::uint64_t changes_in(const Roots& roots) {
  std::uint64_t sum = 0;
  for (const auto& root : roots) sum += root->changes;
  return sum;
}

}  // namespace

void State::create(const Home& home, std::size_t shards) {
  const Rocks rocks(home.folder(), Rocks::Mode::create, home.cache_bytes);
  PageBatch batch;
  for (ShardId shard; shard.value < shards; shard = shard.next()) write_root(batch, shard, {});
  rocks.write(batch);
  rocks.flush(true);
}

std::vector<std::uint64_t> State::inspect(const Home& home, std::size_t shards) {
  const RocksSnapshot pages(
      std::make_shared<const Rocks>(home.folder(), Rocks::Mode::read, home.cache_bytes));
  std::vector<std::uint64_t> changes;
  for (const auto& root : read_roots(pages, shards, home.folder()))
    changes.push_back(root->changes);
  return changes;
}

State::State(Home home, std::size_t shards, Findings& findings)
    : home_(std::move(home)),
      findings_(&findings),
      rocks_(std::make_shared<Rocks>(home_.folder(), Rocks::Mode::write, home_.cache_bytes)),
      roots_(read_roots(RocksSnapshot(rocks_), shards, home_.folder())) {
  // One of a root's two copies may be damaged.
  for (ShardId shard; shard.value < shards; shard = shard.next()) {
    write_root(batch_, shard, *roots_[shard.value]);
  }
  write_batch();
}

std::shared_ptr<const Version> State::version() const {
  const std::scoped_lock lock(mutex_);
  return version_;
}

std::shared_ptr<const Rocks> State::rocks() const {
  const std::scoped_lock lock(mutex_);
  return rocks_;
}

void State::check_files() const {
  constexpr std::size_t small_cache = std::size_t{1} << 20;
  const std::uint64_t known = flushed();
  const std::shared_ptr<const Rocks> open = rocks();
  if (open->is_stuck()) return;
  open->holding_files([&] {
    try {
      const RocksSnapshot pages(
          std::make_shared<const Rocks>(open->folder(), Rocks::Mode::read, small_cache));
      if (changes_in(read_roots(pages, version()->roots().size(), open->folder())) < known)
        open->condemn();
    } catch (const Damage&) {
      open->condemn();
    }
  });
}

std::uint64_t State::flushed() const try {
  const std::string stored = rocks()->get_flushed(progress_key).value_or("");
  return read_number(unsealed(stored).value_or(""));
} catch (const Damage&) {
  // The next flush writes it again.
  return 0;
}

ShardEditor& State::editor(ShardId shard) {
  return editors_.try_emplace(shard, version_->view(shard)).first->second;
}

void State::take(DiskTask task, std::uint64_t change) {
  if (const auto* work = std::get_if<Erase>(&task.work)) {
    return erase(task.shard, work->partial, change);
  }
  ShardEditor& shard = editor(task.shard);
  shard.root().changes = change;
  if (const auto* apply = std::get_if<Apply>(&task.work)) {
    shard.apply(apply->entries);
    for (const Entry& entry : apply->entries) taken_bytes_ += entry.weight();
  } else if (const auto* rows = std::get_if<WriteRows>(&task.work)) {
    shard.import(*rows->rows);
    taken_bytes_ += rows->rows->size();
  } else {
    shard.root().applied = std::get<Install>(task.work).base;
    shard.root().partial = false;
  }
  taken_.push_back(std::move(task));
  if (taken_bytes_ >= most_taken_bytes) publish();
}

void State::erase(ShardId shard, bool partial, std::uint64_t change) {
  publish();
  const ShardRoot& old = *roots_[shard.value];
  // Each range deletion slows all reads until it is compacted away.
  if (old.next_page > 0)
    batch_.erase_range(page_keys::shard(shard), page_keys::shard(shard.next()));
  set_root(shard, {.changes = change, .erased_at = change, .partial = partial});
  write_batch();
  findings_->erased(shard, change);
}

void State::publish() {
  if (editors_.empty()) return;
  for (auto& [shard, editor] : editors_) {
    set_root(shard, editor.write(batch_));
    for (const ActorKey& actor : editor.damaged()) {
      findings_->note(version_->view(shard), actor, "a page is lost or unreadable");
    }
  }
  editors_.clear();
  taken_.clear();
  taken_bytes_ = 0;
  write_batch();
}

void State::set_root(ShardId shard, ShardRoot root) {
  write_root(batch_, shard, root);
  roots_[shard.value] = std::make_shared<const ShardRoot>(std::move(root));
}

void State::write_batch() {
  std::string progress;
  append_number(progress, changes_in(roots_));
  seal(progress);
  batch_.put(progress_key, progress);
  rocks_->write(batch_);
  if (rebuild_) rebuild_->target()->write(batch_);
  batch_.clear();
  auto newer = std::make_shared<const Version>(rocks_, roots_);
  const std::scoped_lock lock(mutex_);
  version_.swap(newer);
}

std::uint64_t State::flush(bool wait) {
  publish();
  write_batch();
  rocks_->flush(wait);
  return changes_in(roots_);
}

void State::mend(ShardId shard) {
  publish();
  std::optional<ShardRoot> root = mend_indexes(*version_, shard, batch_);
  if (!root) return;
  set_root(shard, *std::move(root));
  write_batch();
  findings_->tell({false, shard, {}, "has new indexes, made from its actors' headers"});
  findings_->withdraw(shard, {ActorKey(alarm_index)});
}

bool State::rebuild() {
  if (!rocks_->is_stuck()) return false;
  publish();
  Home next = home_;
  ++next.generation;
  if (!rebuild_) {
    findings_->tell({.what = "a file of " + home_.folder().string() + " is damaged or missing"});
    rocks_->stop_compacting();
    rebuild_.emplace(
        std::make_shared<Rocks>(next.folder(), Rocks::Mode::create, home_.cache_bytes));
  }
  if (!rebuild_->advance(*version_)) return true;
  write_batch();
  rebuild_->target()->flush(true);
  home_.adopt(next.generation);
  home_ = next;
  rocks_->discard();
  {
    const std::scoped_lock lock(mutex_);
    rocks_ = rebuild_->target();
  }
  rebuild_.reset();
  write_batch();
  findings_->tell(
      {.is_damage = false, .what = "all readable state has moved to " + home_.folder().string()});
  return false;
}

}  // namespace tenure::storage
