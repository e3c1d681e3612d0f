#include "tests/sim/model/fake_disk.hpp"

#include "wire/record.hpp"

namespace tenure::sim {
namespace {

std::string row_of(const Entry& entry) {
  return entry.payload ? *entry.payload : "";
}

struct ImageWriter {
  ShardImage& image;

  void operator()(const SetFence& work) const { image.fence = work.epoch; }
  void operator()(const WriteEntries& work) const {
    require(!image.partial, "no entry is written over half a snapshot");
    for (const Entry& entry : work.entries) {
      require(entry.position.index > image.applied(), "an applied entry is never replaced");
      const std::size_t before = entry.position.index - image.base.index - 1;
      require(before <= image.entries.size(), "a log has no gap");
      image.entries.resize(before);
      image.entries.push_back(entry);
    }
  }
  void operator()(const Apply& work) const {
    for (const Entry& entry : work.entries) {
      const Index index = entry.position.index;
      require(index == image.applied() + 1, "entries are applied once and in order");
      require(image.entries.at(index - image.base.index - 1).position == entry.position,
              "what is applied is in the log");
      image.rows.push_back(row_of(entry));
    }
  }
  void operator()(const Trim& work) const {
    require(work.base.index <= image.applied(), "the log is never trimmed past the applied state");
    std::erase_if(image.entries,
                  [&](const Entry& e) { return e.position.index <= work.base.index; });
    std::erase_if(image.unreadable, [&](Index index) { return index <= work.base.index; });
    image.base = work.base;
  }
  void operator()(const Erase& work) const {
    image = {.fence = image.fence, .partial = work.partial};
  }
  void operator()(const WriteRows& work) const {
    for (std::string& row : *unpack<std::vector<std::string>>(*work.rows)) {
      image.rows.push_back(std::move(row));
    }
  }
  void operator()(const Install& work) const {
    require(image.rows.size() == work.base.index, "an installed snapshot is whole");
    image.base = work.base;
    image.partial = false;
  }
  void operator()(const auto& /*read*/) const {}
};

}  // namespace

StoredShard ShardImage::stored() const {
  StoredShard shard{.fence = fence, .base = base, .partial = partial};
  for (const Entry& entry : entries) {
    if (entry.position.index <= applied()) {
      shard.applied.push_back({entry.position, entry.weight()});
    } else {
      shard.tail.push_back(entry);
    }
  }
  return shard;
}

bool ShardImage::holds(Index index, const std::string& payload) const {
  if (index <= applied()) return rows[index - 1] == payload || rows[index - 1] == lost_row;
  const Index offset = index - base.index - 1;
  return offset < entries.size() && row_of(entries[offset]) == payload;
}

void FakeDisk::log(const DiskTask& task) {
  std::visit(ImageWriter{synced_.at(task.shard.value)}, task.work);
}

std::optional<DiskRead> FakeDisk::show(const DiskTask& task) {
  if (const auto* request = std::get_if<ReadLog>(&task.work)) return read(task.shard, *request);
  if (const auto* request = std::get_if<ReadSnapshot>(&task.work))
    return read(task.shard, *request);
  if (const auto* request = std::get_if<Check>(&task.work)) {
    return DiskRead{
        .shard = task.shard, .reader = request->reader, .damaged = shown(task.shard).is_damaged()};
  }
  if (const auto* request = std::get_if<CloseSnapshot>(&task.work)) {
    cursors_.erase({task.shard, request->peer});
  }
  std::visit(ImageWriter{shown_.at(task.shard.value)}, task.work);
  return std::nullopt;
}

void FakeDisk::restart() {
  shown_ = synced_;
  cursors_.clear();
}

void FakeDisk::rot_row(ShardId shard, Index index) {
  for (ShardImage* image : {&synced_.at(shard.value), &shown_.at(shard.value)}) {
    if (index <= image->rows.size()) image->rows[index - 1] = lost_row;
  }
}

void FakeDisk::mend_rows(ShardId shard, const std::vector<std::string>& rows) {
  for (ShardImage* image : {&synced_.at(shard.value), &shown_.at(shard.value)}) {
    for (std::size_t i = 0; i < image->rows.size(); ++i) {
      if (image->rows[i] == lost_row) image->rows[i] = rows.at(i);
    }
  }
}

bool FakeDisk::rot_entry(ShardId shard, Timeline& timeline) {
  ShardImage& image = synced_.at(shard.value);
  if (image.applied() <= image.base.index) return false;
  image.unreadable.insert(image.base.index + 1 +
                          timeline.below(image.applied() - image.base.index));
  return true;
}

bool FakeDisk::has_damaged_log() const {
  return std::ranges::any_of(synced_,
                             [](const ShardImage& image) { return !image.unreadable.empty(); });
}

// The log is ahead of the state, so it may have been trimmed since the request.
DiskRead FakeDisk::read(ShardId shard, const ReadLog& request) const {
  const ShardImage& log = synced(shard);
  DiskRead result{shard, request.reader};
  const Index last = std::min(request.last, log.base.index + log.entries.size());
  std::size_t bytes = 0;
  for (Index index = request.first;
       index > log.base.index && index <= last && bytes < request.max_bytes; ++index) {
    if (log.unreadable.contains(index)) return {shard, request.reader};
    bytes += result.entries.emplace_back(log.entries[index - log.base.index - 1]).weight();
  }
  return result;
}

DiskRead FakeDisk::read(ShardId shard, const ReadSnapshot& request) {
  const std::pair key(shard, request.reader.peer);
  if (request.open) cursors_[key] = {shown(shard).rows};
  require(cursors_.contains(key), "only an open snapshot is read");
  Cursor& cursor = cursors_[key];
  std::vector<std::string> rows;
  for (std::size_t bytes = 0; cursor.next < cursor.rows.size() && bytes < request.max_bytes;) {
    bytes += 1 + rows.emplace_back(cursor.rows[cursor.next++]).size();
  }
  return {shard,
          request.reader,
          {},
          std::make_shared<const std::string>(pack(rows)),
          cursor.next == cursor.rows.size(),
          std::ranges::count(rows, lost_row) > 0};
}

}  // namespace tenure::sim
