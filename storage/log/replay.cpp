#include "storage/log/replay.hpp"

#include <numeric>

#include "wire/record.hpp"

namespace tenure::storage {

using namespace replication;

namespace {

Damage state_is_behind(const Path& folder) {
  return Damage{"the state in " + folder.string() +
                " lacks changes that it had stored, so its MANIFEST is cut short or damaged, or a "
                "table file is"};
}

Damage log_is_broken(const Path& folder, ShardId shard) {
  return Damage{"the log in " + folder.string() + " lacks entries of shard " +
                std::to_string(shard.value) + "; are its files from different times?"};
}

Replay::Redo redo_of(const LogItem& item, Location location, const ShardIndex& before,
                     const Path& folder) {
  Replay::Redo redo{location};
  const auto* applied = std::get_if<LogItem::Applied>(&item.what);
  if (applied == nullptr) return redo;
  const Index first = before.summary().applied + 1;
  if (first < before.first()) throw state_is_behind(folder);
  for (Index index = first; index <= std::min(applied->last, before.summary().last); ++index) {
    redo.entries.push_back(before.at(index).location);
  }
  return redo;
}

}  // namespace

Replay::Replay(const Path& folder, StoreId store, const std::vector<std::uint64_t>& flushed)
    : mark(LogMark::read(folder, store)) {
  const auto take = [&](const LogItem& item, Location location) {
    const std::size_t shard = item.shard.value;
    const auto* start = std::get_if<LogItem::Summary>(&item.what);
    if (start != nullptr && shard == shards.size() && shard < flushed.size()) {
      if (flushed[shard] < start->changes) throw state_is_behind(folder);
      shards.emplace_back(*start);
    }
    if (shard >= shards.size()) throw log_is_broken(folder, item.shard);
    if (item.change > flushed[shard]) {
      unflushed.push_back(redo_of(item, location, shards[shard], folder));
    }
    if (!shards[shard].follow(item, location)) throw log_is_broken(folder, item.shard);
  };
  ScannedLog log = scan_log(folder, mark, [&](const LogRecord& record, std::uint64_t address) {
    address += record.offset + LogRecord::head_bytes;
    for (const auto& [item, bytes] : record.items()) {
      take(item, Location::of(bytes, address));
      address += bytes.size();
    }
  });
  for (ShardId shard; shard.value < flushed.size(); shard = shard.next()) {
    if (shard.value >= shards.size()) throw log_is_broken(folder, shard);
    const ShardIndex& index = shards[shard.value];
    if (index.first() != index.summary().base.index + 1 ||
        index.summary().changes < flushed[shard.value]) {
      throw log_is_broken(folder, shard);
    }
  }
  if (std::reduce(flushed.begin(), flushed.end()) < mark.flushed) throw state_is_behind(folder);
  segments = std::move(log.segments);
  mark.last = log.last_record;
}

void Replay::redo(const std::function<void(const DiskTask&, std::uint64_t)>& visit) const {
  for (const Redo& change : unflushed) {
    const std::string bytes = read_item(segments, change.item);
    const LogItem item = *unpack<LogItem>(bytes);
    DiskTask task{.shard = item.shard};
    if (const auto* erased = std::get_if<LogItem::Erased>(&item.what)) {
      task.work = Erase{erased->partial};
    } else if (const auto* rows = std::get_if<LogItem::Rows>(&item.what)) {
      task.work = WriteRows{std::make_shared<const std::string>(rows->rows)};
    } else if (const auto* installed = std::get_if<LogItem::Installed>(&item.what)) {
      task.work = Install{installed->base};
    } else {
      std::vector<Entry>& entries = task.work.emplace<Apply>().entries;
      for (const Location entry : change.entries) entries.push_back(read_entry(segments, entry));
    }
    visit(task, item.change);
  }
}

}  // namespace tenure::storage
