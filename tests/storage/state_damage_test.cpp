// Damage to the table files under the state.
#include "tests/storage/test_store.hpp"

namespace tenure::storage {
namespace {

// Thirty worlds, each with a row of its own noise in two tables, and an alarm.
struct Worlds : Store {
  Worlds() {
    std::vector<Commit> commits;
    commits.reserve(count);
    for (std::uint64_t i = 0; i < count; ++i) {
      commits.push_back({.actor = name(i),
                         .writes = {{{}, "l1", step(i)},
                                    {{}, "s", noise(5000, 100 + i)},
                                    {Write::Kind::set_alarm, due(i)}}});
    }
    commit(commits);
  }

  static ActorKey name(std::uint64_t i) { return "w" + std::to_string(i); }
  static std::string step(std::uint64_t i) { return noise(5000, i); }
  static std::string due(std::uint64_t i) { return "d" + noise(7, 200 + i); }
  // Puts other bytes under a key, or none, with no error from RocksDB.
  void tamper(const std::string& key, const std::optional<std::string>& bytes) {
    close();
    const Rocks rocks(options.directory / "state-1", Rocks::Mode::write, options.cache_bytes);
    PageBatch batch;
    bytes ? batch.put(key, *bytes) : batch.erase(key);
    rocks.write(batch);
    rocks.flush(true);
  }
  void tamper_and_open(const std::string& key, const std::optional<std::string>& bytes) {
    tamper(key, bytes);
    open();
  }
  void check_others_than(std::uint64_t damaged) const {
    for (std::uint64_t i = 0; i < count; ++i) {
      if (i != damaged) REQUIRE(rows(name(i)).at("l1") == step(i));
    }
  }

  static constexpr std::uint64_t count = 30;
};

}  // namespace

TEST_CASE_METHOD(Worlds, "a flipped bit in a table file damages one actor and is reported") {
  CHECK_FALSE(is_damaged());
  damage_table(step(7).substr(100, 32));
  CHECK_THROWS_AS(rows(name(7)), Damage);
  CHECK(database->findings().all().at({1}) == Findings::Actors{name(7)});
  check_others_than(7);
  CHECK(is_damaged());
  CHECK(database->findings().all().at({1}) == Findings::Actors{name(7)});
}

TEST_CASE_METHOD(
    Worlds, "a page or header that is missing or stale is damage though RocksDB reports none") {
  const std::string key =
      GENERATE(page_keys::header({1}, "w7"), page_keys::page(page_keys::table({1}, "w7", 'l'), 0));
  const std::optional<std::string> stale = database->state().version()->pages().get(key);
  REQUIRE(stale);
  write(name(7), {{{}, "l1", "newer"}});
  tamper_and_open(key, GENERATE(true, false) ? stale : std::nullopt);
  CHECK_THROWS_AS(database->get({1}, name(7), "l1"), Damage);
  check_others_than(7);
}

TEST_CASE_METHOD(Worlds, "what a write finds unreadable stays lost until it is erased") {
  tamper_and_open(page_keys::page(page_keys::table({1}, "w7", 'l'), 0), std::nullopt);
  write(name(7), {{{}, "l0", "earlier"}, {{}, "l2", "later"}});
  open();
  CHECK(database->get({1}, name(7), "l0") == "earlier");
  CHECK(database->get({1}, name(7), "l2") == "later");
  CHECK_THROWS_AS(database->get({1}, name(7), "l1"), Damage);

  Store copy;
  const replication::DiskRead piece = run(replication::ReadSnapshot{{"b"}, true, SIZE_MAX}).at(0);
  CHECK(piece.damaged);
  copy.run(replication::WriteRows{piece.rows});
  CHECK_THROWS_AS(copy.database->get({1}, name(7), "l1"), Damage);
  CHECK(copy.database->get({1}, name(7), "l2") == "later");

  write(name(7), {{Write::Kind::erase_range, "l", "l2"}});
  CHECK_FALSE(is_damaged());
}

TEST_CASE_METHOD(Worlds, "an actor whose header is lost takes commits and is whole after a reset") {
  tamper_and_open(page_keys::header({1}, name(7)), "junk");
  write(name(7), {{{}, "l2", "later"}});
  CHECK_THROWS_AS(database->seq_of({1}, name(7)), Damage);
  write(name(7), {{Write::Kind::reset}, {{}, "e", "new"}});
  CHECK(rows(name(7)) == RowMap{{"e", "new"}});
  CHECK(rows(ActorKey(alarm_index)).size() == count - 1);
  CHECK_FALSE(is_damaged());
}

TEST_CASE_METHOD(Worlds, "damaged indexes are made again from the headers") {
  const RowMap alarms = rows(ActorKey(alarm_index));
  const bool is_directory = GENERATE(true, false);
  const ShardRoot root = *database->state().version()->roots()[1];
  tamper_and_open(is_directory
                      ? page_keys::page(page_keys::directory({1}), root.directory.pages[0].id)
                      : page_keys::page(page_keys::alarms({1}), root.alarms.pages[0].id),
                  std::nullopt);
  CHECK(is_damaged());
  CHECK_THROWS_AS(is_directory ? database->actors_with_prefix({1}, "w").size() : rows("").size(),
                  IndexDamage);
  write(name(3), {{{}, "l2", "meanwhile"}});
  database->state().mend({1});
  CHECK(database->findings().all().empty());
  CHECK_FALSE(is_damaged());
  check_others_than(count);
  CHECK(rows(name(3)).at("l2") == "meanwhile");
  CHECK(rows(ActorKey(alarm_index)) == alarms);
}

TEST_CASE_METHOD(Worlds, "a directory is not made again from headers that are not all there") {
  const ShardRoot root = *database->state().version()->roots()[1];
  tamper(page_keys::header({1}, name(7)), std::nullopt);
  tamper_and_open(page_keys::page(page_keys::directory({1}), root.directory.pages[0].id),
                  std::nullopt);
  database->state().mend({1});
  CHECK_THROWS_AS(database->seq_of({1}, name(7)), Damage);
}

TEST_CASE_METHOD(Worlds, "one copy of a shard's root is enough") {
  tamper_and_open(std::string(GENERATE("a", "z")) + std::string{0, 1}, "junk");
  check_others_than(count);
}

TEST_CASE_METHOD(Worlds, "the state moves to a new RocksDB when a compaction meets damage") {
  damage_table(step(7).substr(100, 32));
  // Compactions run behind, and each write looks whether one has failed.
  int written = 0;
  for (; std::filesystem::exists(options.directory / "state-1"); ++written) {
    REQUIRE(written < 5000);
    write(name(3), {{{}, "l2", std::to_string(written)}});
    if (written < 10) database->state().flush(true);
  }
  kill();
  open();
  check_others_than(7);
  CHECK(rows(name(3)).at("l2") == std::to_string(written - 1));
  CHECK_THROWS_AS(rows(name(7)), Damage);
  CHECK(database->get({1}, name(7), "s") == noise(5000, 107));
}

TEST_CASE_METHOD(
    Worlds, "a file that only a start would read is checked and replaced while the store is open") {
  open();
  database->state().check_files();
  CHECK_FALSE(database->state().rebuild());
  const std::string name = GENERATE("CURRENT", "MANIFEST", ".sst", "NODE", "SYNCED");
  for (const auto& [file, bytes] : files_in(options.directory)) {
    if (file.filename().string().find(name) != std::string::npos) std::filesystem::remove(file);
  }
  database->state().check_files();
  database->renew_small_files();
  while (database->state().rebuild()) continue;
  kill();
  open();
  check_others_than(count);
}

}  // namespace tenure::storage
