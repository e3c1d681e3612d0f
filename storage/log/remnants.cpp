#include "storage/log/remnants.hpp"

#include <fcntl.h>

#include "wire/record.hpp"

namespace tenure::storage {

using namespace replication;

namespace {

// With zeros for what the disk cannot read.
std::string readable_bytes(const Path& path) {
  constexpr std::size_t sector_bytes = 4096;
  const File file(path, O_RDONLY);
  std::string bytes;
  for (std::uint64_t offset = 0, size = file.size(); offset < size; offset += sector_bytes) {
    try {
      bytes += file.read(offset, sector_bytes);
    } catch (const Damage&) {
      bytes.append(sector_bytes, '\0');
    }
  }
  return bytes;
}

}  // namespace

std::optional<LogMark> mark_if_whole(const Path& folder, StoreId store) try {
  return LogMark::read(folder, store);
} catch (const Damage&) {
  return std::nullopt;
}

LogRemnants::LogRemnants(const Path& folder, StoreId store, const Roots& roots) {
  std::uint64_t changes = 0;
  for (const auto& root : roots) {
    shards_.push_back({{root->applied.epoch, {}, root->applied.index}, {}, root});
    changes += root->changes;
  }
  const std::optional<LogMark> mark = mark_if_whole(folder, store);
  const std::map<std::uint64_t, Path> files = segment_files(folder);
  // Files that were deleted in good order held only what the state had then.
  if (mark) next_ = changes >= mark->flushed ? mark->first : 1;
  for (const auto& [first, file] : files) read_file(file, store);
  if (mark ? next_ <= mark->last : files.empty()) open_hole();
  for (Reading& shard : shards_) close_hole(shard, UINT64_MAX);
  if (mark && mark->settled && changes >= mark->flushed) cut_.reset();

  for (Reading& shard : shards_) {
    std::vector<Entry>& entries = shard.kept.entries;
    for (; cut_ && !entries.empty() && shard.records.back() >= *cut_; entries.pop_back()) {
      if (entries.back().payload) drop(*entries.back().payload);
      shard.records.pop_back();
    }
  }
}

void LogRemnants::read_file(const Path& file, StoreId store) {
  const std::string bytes = readable_bytes(file);
  for (std::size_t offset = 0; const auto record = record_from(bytes, offset, store);) {
    offset = record->end;
    if (record->number < next_) continue;
    if (record->number > next_) open_hole();
    for (const auto& [item, item_bytes] : record->items()) take(item, record->number);
    next_ = record->number + 1;
  }
}

void LogRemnants::take(const LogItem& item, std::uint64_t record) {
  Reading& shard = shards_.at(item.shard.value);
  Shard& kept = shard.kept;
  if (const auto* entry = std::get_if<LogItem::Entry>(&item.what)) {
    take(shard, *entry, record);
  } else if (const auto* fence = std::get_if<LogItem::Fence>(&item.what)) {
    kept.fence = std::max(kept.fence, fence->epoch);
  } else if (const auto* summary = std::get_if<LogItem::Summary>(&item.what)) {
    kept.fence = std::max(kept.fence, summary->fence);
    kept.known_last = std::max(kept.known_last, summary->last);
    close_hole(shard, summary->last);
  } else if (item.change != 0 && !std::holds_alternative<LogItem::Applied>(item.what)) {
    kept.is_replaced = item.change > shard.root->changes;
    if (kept.is_replaced) return;
    kept.entries.clear();
    shard.records.clear();
  }
}

void LogRemnants::take(Reading& shard, const LogItem::Entry& entry, std::uint64_t record) {
  const auto [epoch, index] = entry.position;
  Shard& kept = shard.kept;
  kept.fence = std::max(kept.fence, epoch);
  kept.known_last = std::max(kept.known_last, index);
  close_hole(shard, index - 1);
  if (kept.is_replaced || index > shard.last() + 1) return drop(entry.payload.value_or(""));
  const Index applied = shard.root->applied.index;
  kept.entries.resize(std::max(index - 1, applied) - applied);
  shard.records.resize(kept.entries.size());
  if (index <= applied) return;
  kept.entries.push_back({entry.position, entry.payload
                                              ? std::make_shared<const std::string>(*entry.payload)
                                              : nullptr});
  shard.records.push_back(record);
}

void LogRemnants::open_hole() {
  for (Reading& shard : shards_) shard.hole = shard.hole.value_or(next_);
}

void LogRemnants::close_hole(Reading& shard, Index last_after_it) {
  const std::optional<std::uint64_t> hole = std::exchange(shard.hole, std::nullopt);
  if (hole && last_after_it > shard.last()) cut_ = std::min(*hole, cut_.value_or(*hole));
}

void LogRemnants::drop(std::string_view commit) {
  const Result<Commit> read = unpack<Commit>(commit);
  if (read) dropped_[read->actor] = std::max(dropped_[read->actor], read->seq);
}

}  // namespace tenure::storage
