#include "storage/log/node_log.hpp"

#include "storage/prefetch.hpp"
#include "wire/record.hpp"

namespace tenure::storage {

using namespace replication;

namespace {

// Summaries show a salvage what a hole in the log cannot have held. This keeps them under 1% of it.
constexpr std::size_t bytes_between_summaries_per_shard = std::size_t{16} << 10;
constexpr std::size_t most_kept_record_bytes = std::size_t{1} << 20;

// Another core has written them, and each is three pointers away. So each step is taken a few tasks
// early.
void prefetch_entries(const std::vector<DiskTask>& tasks, std::size_t now) {
  const auto first_entry = [&](std::size_t ahead) -> const Entry* {
    const auto* work =
        now + ahead < tasks.size() ? std::get_if<WriteEntries>(&tasks[now + ahead].work) : nullptr;
    return work != nullptr && !work->entries.empty() ? work->entries.data() : nullptr;
  };
  __builtin_prefetch(first_entry(6));
  if (const Entry* entry = first_entry(4)) __builtin_prefetch(entry->payload.get());
  if (const Entry* entry = first_entry(2)) prefetch_bytes(entry->payload);
}

}  // namespace

std::optional<std::vector<Entry>> LogTails::read(ShardId shard, Index first, Index last) const {
  const Tail& tail = tails_.at(shard);
  std::vector<Entry> entries;
  for (Index index = first; index <= last; ++index) {
    if (index < tail.first || index - tail.first >= tail.entries.size()) return std::nullopt;
    entries.push_back(read_entry(segments_, tail.entries[index - tail.first]));
  }
  return entries;
}

NodeLog::NodeLog(const Path& folder, StoreId store, std::size_t shards, Options options)
    : segment_bytes_(options.segment_bytes),
      shards_(shards),
      appender_(folder, LogMark{store}, nullptr, std::move(options.sync)),
      changes_(shards) {
  start_file();
}

NodeLog::NodeLog(const Path& folder, Replay& replay, Options options)
    : segment_bytes_(options.segment_bytes),
      shards_(std::move(replay.shards)),
      segments_(replay.segments),
      appender_(folder, replay.mark, &segments_.rbegin()->second, std::move(options.sync)) {
  for (const ShardIndex& shard : shards_) changes_.push_back(shard.summary().changes);
}

std::uint64_t NodeLog::end() const {
  return segments_.empty() ? 0 : segments_.rbegin()->first + segments_.rbegin()->second.size;
}

void NodeLog::begin_record() {
  if (record_.capacity() > most_kept_record_bytes) std::string().swap(record_);
  record_.assign(LogRecord::head_bytes, '\0');
  items_.clear();
}

void NodeLog::add(LogItem item) {
  const std::size_t offset = record_.size();
  pack_onto(record_, item);
  items_.emplace_back(item, Location::of(std::string_view(record_).substr(offset), end() + offset));
}

std::uint64_t NodeLog::add(const DiskTask& task) {
  const ShardId shard = task.shard;
  const auto change = [&](auto what) {
    add({shard, ++changes_.at(shard.value), what});
    return changes_[shard.value];
  };
  if (const auto* work = std::get_if<WriteEntries>(&task.work)) {
    for (const auto& [position, payload] : work->entries) {
      add({shard, 0, payload ? LogItem::Entry{position, *payload} : LogItem::Entry{position}});
    }
  } else if (const auto* fence = std::get_if<SetFence>(&task.work)) {
    add({shard, 0, LogItem::Fence{fence->epoch}});
  } else if (const auto* trim = std::get_if<Trim>(&task.work)) {
    add({shard, 0, LogItem::Trimmed{trim->base}});
  } else if (const auto* apply = std::get_if<Apply>(&task.work)) {
    return change(LogItem::Applied{apply->entries.back().position.index});
  } else if (const auto* erase = std::get_if<Erase>(&task.work)) {
    return change(LogItem::Erased{erase->partial});
  } else if (const auto* rows = std::get_if<WriteRows>(&task.work)) {
    return change(LogItem::Rows{*rows->rows});
  } else if (const auto* install = std::get_if<Install>(&task.work)) {
    return change(LogItem::Installed{install->base});
  }
  return 0;
}

void NodeLog::add_summaries() {
  for (ShardId shard; shard.value < shards_.size(); shard = shard.next()) {
    add({shard, 0, shards_[shard.value].summary()});
  }
  summarized_at_ = end();
}

void NodeLog::commit_record() {
  appender_.append(record_);
  const std::scoped_lock lock(mutex_);
  segments_.rbegin()->second.size += record_.size();
  for (const auto& [item, location] : items_) {
    invariant(shards_.at(item.shard.value).follow(item, location),
              "an item of the log follows those before it");
  }
}

std::vector<std::uint64_t> NodeLog::write(const std::vector<DiskTask>& tasks, bool probe) {
  if (segments_.rbegin()->second.size >= segment_bytes_) start_file();
  begin_record();
  if (end() - summarized_at_ >= shards_.size() * bytes_between_summaries_per_shard) add_summaries();
  std::vector<std::uint64_t> changes;
  changes.reserve(tasks.size());
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    prefetch_entries(tasks, i);
    changes.push_back(add(tasks[i]));
  }
  if (probe || !items_.empty()) commit_record();
  return changes;
}

void NodeLog::start_file() {
  Segment segment = appender_.start_file();
  {
    const std::scoped_lock lock(mutex_);
    segments_.emplace(end(), std::move(segment));
  }
  begin_record();
  add_summaries();
  commit_record();
}

void NodeLog::drop_before(std::uint64_t address, std::uint64_t flushed) {
  const Segments dropped(segments_.begin(), segments_.find(address));
  appender_.move_mark(segments_.at(address).first_record, flushed);
  {
    const std::scoped_lock lock(mutex_);
    segments_.erase(segments_.begin(), segments_.find(address));
  }
  // The next start deletes any that stays.
  std::error_code stays;
  for (const auto& [start, segment] : dropped) std::filesystem::remove(segment.file->path(), stays);
}

void NodeLog::close(std::uint64_t flushed) {
  begin_record();
  add_summaries();
  commit_record();
  const auto is_applied = [](const ShardIndex& shard) {
    return shard.summary().applied == shard.summary().last;
  };
  appender_.close(flushed, flushed == usage().changes && std::ranges::all_of(shards_, is_applied));
}

StoredShard NodeLog::load(ShardId shard) const {
  const std::scoped_lock lock(mutex_);
  const ShardIndex& index = shards_.at(shard.value);
  const LogItem::Summary& now = index.summary();
  StoredShard stored{.fence = now.fence, .base = now.base, .partial = now.partial};
  for (Index at = index.first(); at <= now.last; ++at) {
    const auto& [epoch, location] = index.at(at);
    if (at <= now.applied) {
      stored.applied.push_back({{epoch, at}, location.size});
    } else {
      stored.tail.push_back(read_entry(segments_, location));
    }
  }
  return stored;
}

Epoch NodeLog::fence(ShardId shard) const {
  const std::scoped_lock lock(mutex_);
  return shards_.at(shard.value).summary().fence;
}

std::vector<Entry> NodeLog::read(ShardId shard, Index first, Index last,
                                 std::size_t max_bytes) const {
  std::unique_lock lock(mutex_);
  const ShardIndex& index = shards_.at(shard.value);
  if (first < index.first()) return {};
  last = std::min(last, index.summary().last);
  std::vector<Location> locations;
  for (std::size_t bytes = 0; first <= last && bytes < max_bytes; ++first) {
    bytes += locations.emplace_back(index.at(first).location).size;
  }
  const Segments files = segments_;
  lock.unlock();
  std::vector<Entry> entries;
  entries.reserve(locations.size());
  for (const Location location : locations) entries.push_back(read_entry(files, location));
  return entries;
}

LogTails NodeLog::tails(const std::function<Index(ShardId)>& applied) const {
  const std::scoped_lock lock(mutex_);
  LogTails all;
  all.segments_ = segments_;
  for (ShardId shard; shard.value < shards_.size(); shard = shard.next()) {
    const ShardIndex& index = shards_[shard.value];
    LogTails::Tail& tail = all.tails_[shard];
    tail.first = std::max(index.first(), applied(shard) + 1);
    for (Index at = tail.first; at <= index.summary().last; ++at) {
      tail.entries.push_back(index.at(at).location);
    }
  }
  return all;
}

Segments NodeLog::segments() const {
  const std::scoped_lock lock(mutex_);
  return segments_;
}

NodeLog::Usage NodeLog::usage() const {
  const std::scoped_lock lock(mutex_);
  Usage usage{.start = segments_.begin()->first, .end = end()};
  std::uint64_t oldest = usage.end;
  for (const ShardIndex& shard : shards_) {
    usage.live += shard.bytes();
    usage.changes += shard.summary().changes;
    if (shard.bytes() > 0) oldest = std::min(oldest, shard.at(shard.first()).location.address);
  }
  const auto& [start, segment] = *std::prev(segments_.upper_bound(oldest));
  usage.needed_from = start;
  usage.oldest_needed_end = start + segment.size;
  return usage;
}

std::vector<ShardPrefix> NodeLog::entries_before(std::uint64_t address) const {
  const std::scoped_lock lock(mutex_);
  std::vector<ShardPrefix> found;
  for (ShardId shard; shard.value < shards_.size(); shard = shard.next()) {
    if (const auto last = shards_[shard.value].last_before(address))
      found.emplace_back(shard, *last);
  }
  return found;
}

}  // namespace tenure::storage
