#include "storage/disk/state_worker.hpp"

#include "wire/record.hpp"

namespace tenure::storage {

using namespace replication;

bool involves_state(const DiskTask& task) {
  return !std::holds_alternative<WriteEntries>(task.work) &&
         !std::holds_alternative<SetFence>(task.work) && !std::holds_alternative<Trim>(task.work);
}

void note_loss(const ShardView& view, Findings& findings, std::string_view key,
               StateRow::Lost lost) {
  const std::string_view actor =
      lost == StateRow::Lost::actors ? alarm_index : split_state_key(key).value().actor;
  findings.note(view, actor, "a page is lost or unreadable");
}

bool check_shard(const ShardView& view, Findings& findings,
                 const std::function<bool(std::size_t)>& pace) {
  bool is_damaged = false;
  view.walk("", [&](std::string_view key, std::string_view value, StateRow::Lost lost) {
    if (lost != StateRow::Lost::nothing) {
      is_damaged = true;
      note_loss(view, findings, key, lost);
    }
    return pace(key.size() + value.size());
  });
  return is_damaged;
}

void StateWorker::run(DiskTask task, std::uint64_t change) {
  if (change != 0) {
    database_->state().take(std::move(task), change);
  } else if (const auto* entries = std::get_if<ReadLog>(&task.work)) {
    read(task.shard, *entries);
  } else if (const auto* piece = std::get_if<ReadSnapshot>(&task.work)) {
    read(task.shard, *piece);
  } else if (const auto* close = std::get_if<CloseSnapshot>(&task.work)) {
    cursors_.erase({task.shard, close->peer});
  } else if (const auto* check = std::get_if<Check>(&task.work)) {
    outlets_.check(current_view(task.shard), check->reader);
  }
}

std::vector<DiskRead> StateWorker::finish() {
  database_->state().publish();
  return std::exchange(reads_, {});
}

ShardView StateWorker::current_view(ShardId shard) const {
  database_->state().publish();
  return database_->state().version()->uncached_view(shard);
}

void StateWorker::read(ShardId shard, const ReadLog& work) {
  DiskRead& read = reads_.emplace_back(DiskRead{shard, work.reader});
  try {
    read.entries = database_->log().read(shard, work.first, work.last, work.max_bytes);
  } catch (const Damage&) {
    outlets_.log_is_damaged();
  }
}

void StateWorker::read(ShardId shard, const ReadSnapshot& work) {
  Cursor& cursor = cursors_[{shard, work.reader.peer}];
  if (work.open) cursor = {current_view(shard)};
  invariant(cursor.view.root != nullptr, "only an open snapshot is read");
  DiskRead read{shard, work.reader};
  std::vector<StateRow> rows;
  std::size_t bytes = 0;
  const std::string from = cursor.next_key;
  read.last = cursor.view.walk(from, [&](auto key, auto value, StateRow::Lost lost) {
    if (bytes >= work.max_bytes && key > from) {
      cursor.next_key = key;
      return false;
    }
    if (lost != StateRow::Lost::nothing) {
      read.damaged = true;
      note_loss(cursor.view, database_->findings(), key, lost);
    }
    rows.push_back({std::string(key), std::string(value), lost});
    bytes += key.size() + value.size();
    return true;
  });
  read.rows = std::make_shared<const std::string>(pack(rows));
  reads_.push_back(std::move(read));
}

}  // namespace tenure::storage
