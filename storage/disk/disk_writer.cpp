#include "storage/disk/disk_writer.hpp"

#include "storage/replication/environment.hpp"
#include "wire/record.hpp"

namespace tenure::storage {

using namespace replication;

Retention retention_of(const Database& database) {
  const DatabaseOptions& options = database.options();
  return {database.log(), options.segment_bytes(),
          std::uint64_t{held_back_factor} * options.shards * options.log_bytes};
}

DiskWriter::DiskWriter(Database& database)
    : database_(&database),
      retention_(retention_of(database)),
      worker_(database,
              {[this](const ShardView& view, Reader reader) {
                 const bool damaged =
                     check_shard(view, database_->findings(), [](std::size_t) { return true; });
                 checks_.push_back({view.shard, std::move(reader), {}, {}, false, damaged});
               },
               [] {}}) {}

std::vector<DiskRead> DiskWriter::run(const std::vector<DiskTask>& tasks) try {
  const std::vector<std::uint64_t> changes = database_->log().write(tasks);
  for (std::size_t i = 0; i < tasks.size(); ++i) worker_.run(tasks[i], changes[i]);
  std::vector<DiskRead> reads = worker_.finish();
  std::ranges::move(std::exchange(checks_, {}), std::back_inserter(reads));
  State& state = database_->state();
  if (retention_.look([&] { return state.flushed(); }).flush) state.flush(true);
  while (state.rebuild()) continue;
  return reads;
} catch (const DiskFailure&) {
  database_->note_failure();
  throw;
}

void ShardFiller::add(StateRow row) {
  constexpr std::size_t batch_bytes = std::size_t{1} << 20;
  bytes_ += row.key.size() + row.value.size();
  rows_.push_back(std::move(row));
  if (bytes_ >= batch_bytes) writer_->run({take_rows()});
}

DiskTask ShardFiller::take_rows() {
  bytes_ = 0;
  return {0, shard_,
          WriteRows{std::make_shared<const std::string>(pack(std::exchange(rows_, {})))}};
}

void ShardFiller::finish(Epoch fence, Position applied, std::vector<Entry> tail) {
  writer_->run({take_rows(),
                {0, shard_, SetFence{fence}},
                {0, shard_, Install{applied}},
                {0, shard_, WriteEntries{std::move(tail)}}});
}

}  // namespace tenure::storage
