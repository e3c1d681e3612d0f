// A real store of three shards with no threads, and ways to damage it.
#pragma once

#include <fcntl.h>
#include <random>

#include "storage/disk/disk_writer.hpp"
#include "storage/frozen_shard.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/sandbox.hpp"
#include "wire/record.hpp"

namespace tenure::storage {

using RowMap = std::map<std::string, std::string>;

inline replication::Entry entry_of(replication::Index index, const Commit& commit) {
  return {{Epoch{1}, index}, std::make_shared<const std::string>(pack(commit))};
}

// Bytes that no compression changes, so that a test can find them in a file.
inline std::string noise(std::size_t size, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::string bytes;
  while (bytes.size() < size) append_number(bytes, random());
  return bytes.substr(0, size);
}

inline std::map<Path, std::string> files_in(const Path& folder) {
  std::map<Path, std::string> files;
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
    if (file.is_regular_file()) files[file] = read_whole(file);
  }
  return files;
}

// RocksDB's own threads write and delete files, so it copies until none has changed meanwhile.
inline void copy_at_one_moment(const Path& folder, const Path& copy) {
  const auto sizes = [&] {
    std::map<Path, std::uintmax_t> all;
    std::error_code gone;
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder))
      all[file] = file.file_size(gone);
    return all;
  };
  for (int tries = 0; tries < 10'000; ++tries) {
    std::filesystem::remove_all(copy);
    const auto before = sizes();
    std::error_code failure;
    std::filesystem::copy(folder, copy, std::filesystem::copy_options::recursive, failure);
    if (!failure && sizes() == before) return;
  }
  FAIL("the store cannot be copied, or never stands still");
}

inline void flip_bit(const Path& file, std::size_t offset) {
  const File opened(file, O_RDWR);
  opened.write(offset, std::string(1, static_cast<char>(opened.read(offset, 1).at(0) ^ 4)));
}

inline std::vector<StateRow> frozen_rows(const FrozenShard& shard, std::string_view first = {}) {
  std::vector<StateRow> rows;
  shard.scan(first, [&](std::string_view key, std::string_view value, StateRow::Lost lost) {
    rows.push_back({std::string(key), std::string(value), lost});
    return true;
  });
  return rows;
}

// Unless told otherwise it works on shard 1, which has a neighbour on each side.
struct Store {
  Store() { open(); }

  void open() {
    close();
    database = must(Database::open(options));
    writer.emplace(*database);
  }
  void close() {
    writer.reset();
    database.reset();
  }
  // Leaves the files as they are now.
  void kill() {
    const Path copy = folder.path() / "copy";
    copy_at_one_moment(options.directory, copy);
    close();
    std::filesystem::remove_all(options.directory);
    std::filesystem::rename(copy, options.directory);
  }

  std::vector<replication::DiskRead> run(replication::DiskTask::Work work, ShardId shard = {1}) {
    return writer->run({{1, shard, std::move(work)}});
  }
  // Logs and applies them, each as its actor's next step.
  void commit(std::vector<Commit> commits, ShardId shard = {1}) {
    std::vector<replication::Entry> entries;
    for (Commit& each : commits) {
      each.epoch = Epoch{1};
      each.expected = seqs[each.actor];
      each.seq = seqs[each.actor] = each.expected ? each.expected->next() : Seq{0};
      entries.push_back(entry_of(++last[shard], each));
    }
    writer->run(
        {{1, shard, replication::WriteEntries{entries}}, {2, shard, replication::Apply{entries}}});
  }
  void write(const ActorKey& actor, std::vector<Write> writes, ShardId shard = {1}) {
    commit({{.actor = actor, .writes = std::move(writes)}}, shard);
  }

  RowMap rows(const ActorKey& actor, ShardId shard = {1}) const {
    RowMap found;
    database->scan(shard, actor, "", end_of_rows,
                   [&](auto row, auto value) { return found.emplace(row, value).second; });
    return found;
  }
  bool is_damaged() { return run(replication::Check{}).at(0).damaged; }

  // Closes the store, flips a bit of those bytes wherever a table file has them, and opens it.
  void damage_table(const std::string& bytes) {
    close();
    int flipped = 0;
    for (const auto& [file, contents] : files_in(options.directory)) {
      if (file.extension() != ".sst" || contents.find(bytes) == std::string::npos) continue;
      flip_bit(file, contents.find(bytes));
      ++flipped;
    }
    REQUIRE(flipped > 0);
    open();
  }

  testing::TempDir folder;
  DatabaseOptions options{folder.path() / "store", "a", 3};
  std::map<ActorKey, std::optional<Seq>> seqs;
  std::map<ShardId, replication::Index> last;
  std::unique_ptr<Database> database;
  std::optional<DiskWriter> writer;
};

}  // namespace tenure::storage
