// Frozen shards, and the backup file.
#include "storage/backup/backup_file.hpp"
#include "tests/storage/test_store.hpp"

namespace tenure::storage {
namespace {

// Few names, so that writes, erasures and ranges often meet.
Commit scrambling_commit(std::mt19937& random, std::map<ActorKey, std::optional<Seq>>& seqs) {
  const auto name = [&] { return std::string(1, static_cast<char>('a' + random() % 12)); };
  Commit commit{random() % 2 == 0 ? "one" : "other", Epoch{1}};
  commit.expected = seqs[commit.actor];
  commit.seq = seqs[commit.actor] = commit.expected.value_or(Seq{}).next();
  for (int i = 0; i < 4; ++i) {
    const auto kind = static_cast<Write::Kind>(random() % 2 == 0 ? 0 : random() % 5);
    Write write{kind, name(), name()};
    if (kind == Write::Kind::erase_range && write.value < write.row) write.row.swap(write.value);
    if (kind >= Write::Kind::set_alarm) write.row.resize(due_time_bytes);
    commit.writes.push_back(std::move(write));
  }
  return commit;
}

Result<std::vector<StateRow>> rows_in_backup(const std::filesystem::path& file) {
  Result<BackupReader> reader = BackupReader::open(file);
  if (!reader) return reader.error();
  for (std::vector<StateRow> all;;) {
    const Result<std::vector<StateRow>> rows = reader->next_rows();
    if (!rows) return rows.error();
    if (rows->empty()) return all;
    all.insert(all.end(), rows->begin(), rows->end());
  }
}

}  // namespace

TEST_CASE("a frozen shard that folds the log shows what the store shows after applying it") {
  const testing::TempDir folder;
  const auto database = must(Database::open({folder.path(), "a"}));
  DiskWriter writer(*database);
  const ShardId shard{1};
  std::mt19937 random(7);
  std::map<ActorKey, std::optional<Seq>> seqs;
  replication::Position last{Epoch{1}, 0};
  for (int round = 0; round < 60; ++round) {
    std::vector<replication::Entry> entries;
    for (auto left = 1 + random() % 4; left > 0; --left) {
      ++last.index;
      entries.push_back(
          {last, std::make_shared<std::string>(pack(scrambling_commit(random, seqs)))});
    }
    // One moment lacks the entries, and the other outlives them.
    FrozenShard early(*database, moment_of(*database), shard);
    writer.run({{0, shard, replication::WriteEntries{entries}}});
    FrozenShard late(*database, moment_of(*database), shard);
    writer.run({{0, shard, replication::Apply{entries}}});
    CHECK_FALSE(FrozenShard(early).advance_to({Epoch{2}, last.index}));
    must(early.advance_to(last));
    if (round % 2 == 0) writer.run({{0, shard, replication::Trim{last}}});
    must(late.advance_to(last));

    FrozenShard applied(*database, moment_of(*database), shard);
    REQUIRE(applied.position() == last);
    REQUIRE(frozen_rows(early) == frozen_rows(applied));
    REQUIRE(frozen_rows(late) == frozen_rows(applied));
    const std::string middle = state_key("one") + "f";
    REQUIRE(frozen_rows(late, middle) == frozen_rows(applied, middle));
    CHECK_FALSE(applied.advance_to({Epoch{1}, last.index - 1}));
  }
}

TEST_CASE("a backup is refused after any change of a byte or of its length") {
  const testing::TempDir folder;
  const std::filesystem::path file = folder.path() / "b";
  const std::vector<StateRow> rows{{state_key("one"), pack(Seq{1})},
                                   {state_key("one") + "row", "value"}};
  const auto writer = must(BackupWriter::create(file));
  CHECK_THAT(error_of(BackupWriter::create(file)).message, Catch::Contains("another backup"));
  for (int attempt = 0; attempt < 2; ++attempt) {
    must(writer->begin({"id", "demo", 5, 64, 1}));
    for (const StateRow& row : rows) must(writer->add_rows(pack(std::vector{row})));
  }
  CHECK_FALSE(std::filesystem::exists(file));
  CHECK(error_of(rows_in_backup(folder.path() / "b.partial")).code == Code::corrupt);
  must(writer->finish());
  CHECK(must(rows_in_backup(file)) == rows);
  CHECK_THAT(error_of(BackupWriter::create(file)).message, Catch::Contains("exists already"));

  const std::string whole = testing::read_file(file);
  CHECK_FALSE(rows_in_backup(folder.write("bad", whole + "x")));
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 2;
    REQUIRE_FALSE(rows_in_backup(folder.write("bad", changed)));
    REQUIRE_FALSE(rows_in_backup(folder.write("bad", whole.substr(0, at))));
  }
}

TEST_CASE("a backup of a newer format or of a newer store is refused") {
  const testing::TempDir folder;
  const auto writer = must(BackupWriter::create(folder.path() / "store"));
  must(writer->begin({"id", "demo", 5, 64, format_version + 1}));
  must(writer->finish());
  for (const auto& file : {folder.path() / "store", folder.write("file", "tenure-backup 2\n?")}) {
    CHECK_THAT(error_of(BackupReader::open(file)).message, Catch::Contains("use a newer tenure"));
  }
}

}  // namespace tenure::storage
