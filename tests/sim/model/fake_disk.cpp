#include "tests/sim/model/fake_disk.hpp"

#include "wire/record.hpp"

namespace tenure::sim {
namespace {

std::string row_of(const Entry& entry) {
  return entry.payload ? *entry.payload : "";
}

struct ImageWriter {
  StoredShard& log;
  std::vector<std::string>& rows;

  void operator()(const SetFence& work) const { log.fence = work.epoch; }
  void operator()(const Truncate& work) const {
    require(work.from > log.applied, "an applied entry is never truncated");
    log.entries.resize(work.from - log.base.index - 1);
  }
  void operator()(const WriteEntries& work) const {
    require(!log.partial, "no entry is written over half a snapshot");
    for (const Entry& entry : work.entries) {
      require(entry.position.index == log.base.index + log.entries.size() + 1, "a log has no gap");
      log.entries.push_back(entry);
    }
  }
  void operator()(const Apply& work) const {
    for (const Entry& entry : work.entries) {
      require(entry.position.index == ++log.applied, "entries are applied once and in order");
      rows.push_back(row_of(entry));
    }
  }
  void operator()(const Trim& work) const {
    require(work.base.index <= log.applied, "the log is never trimmed past the applied state");
    std::erase_if(log.entries, [&](const Entry& e) { return e.position.index <= work.base.index; });
    log.base = work.base;
  }
  void operator()(const Erase& work) const {
    log = {.fence = log.fence, .partial = work.partial};
    rows.clear();
  }
  void operator()(const WriteRows& work) const {
    for (std::string& row : *unpack<std::vector<std::string>>(*work.rows)) {
      rows.push_back(std::move(row));
    }
  }
  void operator()(const Install& work) const {
    require(rows.size() == work.base.index, "an installed snapshot is whole");
    log = {.fence = log.fence, .base = work.base, .applied = work.base.index};
  }
  void operator()(const auto& /*read*/) const {}
};

void write(std::vector<ShardImage>& images, const DiskTask& task) {
  ShardImage& image = images.at(task.shard.value);
  std::visit(ImageWriter{image.log, image.rows}, task.work);
}

}  // namespace

bool ShardImage::holds(Index index, const std::string& payload) const {
  if (index <= log.applied) return rows.at(index - 1) == payload;
  const Index offset = index - log.base.index - 1;
  return offset < log.entries.size() && row_of(log.entries[offset]) == payload;
}

std::optional<DiskRead> FakeDisk::run(const DiskTask& task) {
  if (const auto* request = std::get_if<ReadLog>(&task.work)) return read(task.shard, *request);
  if (const auto* request = std::get_if<ReadSnapshot>(&task.work))
    return read(task.shard, *request);
  if (const auto* request = std::get_if<CloseSnapshot>(&task.work)) {
    cursors_.erase({task.shard, request->peer});
  }
  write(written_, task);
  unsynced_.push_back(task);
  return std::nullopt;
}

DiskRead FakeDisk::read(ShardId shard, const ReadLog& request) const {
  const StoredShard& log = written(shard).log;
  require(request.first > log.base.index, "a trimmed entry is never read");
  DiskRead result{shard, request.reader};
  std::size_t bytes = 0;
  for (Index index = request.first; index <= request.last && bytes < request.max_bytes; ++index) {
    bytes += result.entries.emplace_back(log.entries.at(index - log.base.index - 1)).weight();
  }
  return result;
}

DiskRead FakeDisk::read(ShardId shard, const ReadSnapshot& request) {
  const std::pair key(shard, request.reader.peer);
  if (request.open) cursors_[key] = {written(shard).rows};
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
          cursor.next == cursor.rows.size()};
}

void FakeDisk::sync() {
  for (const DiskTask& task : unsynced_) write(synced_, task);
  unsynced_.clear();
}

void FakeDisk::lose_power(Timeline& timeline) {
  unsynced_.resize(timeline.below(unsynced_.size() + 1));
  sync();
  written_ = synced_;
  cursors_.clear();
}

}  // namespace tenure::sim
