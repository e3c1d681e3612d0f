// The node's log: torn tails, damage, salvage, and when its files go.
#include "storage/backup/salvage.hpp"
#include "storage/log/sync_pacer.hpp"
#include "tests/storage/test_store.hpp"

namespace tenure::storage {
namespace {

// A hundred records, each a step of one of two actors in different shards.
struct Logged : Store {
  Logged() {
    for (int i = 0; i < 100; ++i) {
      const ShardId shard{static_cast<std::uint16_t>(i % 2)};
      write(i % 2 == 0 ? "even" : "odd", {{{}, "x", value(i)}}, shard);
    }
  }

  static std::string value(int i) { return noise(200, i); }
  Path file() const { return segment_path(options.directory, 1); }
  std::size_t offset_of(int i) const { return read_whole(file()).find(value(i)); }
  std::string refusal() const {
    const auto before = files_in(options.directory);
    const Error error = error_of(Database::open(options));
    CHECK((files_in(options.directory) == before));
    CHECK(error.code == Code::corrupt);
    CHECK_THAT(error.message, Catch::Contains("tenure salvage"));
    return error.message;
  }
  SalvageReport salvage() {
    const auto before = files_in(options.directory);
    Salvage found(must(StoreFolder::lock(options.directory)));
    CHECK((files_in(options.directory) == before));
    found.keep([](Database& /*store*/) {});
    open();
    for (ShardId shard; shard.value < 2; shard = shard.next()) {
      if (auto tail = database->load(shard).tail; !tail.empty())
        run(replication::Apply{tail}, shard);
    }
    return found.report();
  }
};

}  // namespace

TEST_CASE_METHOD(Logged, "a record that a power cut has torn at any byte is dropped") {
  const std::string mark = read_whole(LogMark::file_in(options.directory));
  const std::size_t start = database->log().usage().end;
  write("odd", {{{}, "x", "unacknowledged"}});
  const std::size_t end = database->log().usage().end;
  kill();
  const std::size_t kept = GENERATE_COPY(0, 1, 23, 24, 40, static_cast<int>(end - start - 1));
  const File log(file(), O_WRONLY);
  GENERATE(true, false) ? log.truncate(start + kept)
                        : log.write(start + kept, noise(end - start, 1));
  replace_file(LogMark::file_in(options.directory), mark);
  open();
  CHECK(rows("odd").at("x") == value(99));
  --last[{1}];
  seqs["odd"] = Seq{49};
  write("odd", {{{}, "x", "next"}});
  kill();
  open();
  CHECK(rows("odd").at("x") == "next");
}

TEST_CASE_METHOD(Logged,
                 "damage to the log is refused by name and a salvage keeps one point in time") {
  const bool was_killed = GENERATE(true, false);
  was_killed ? kill() : close();
  int kept = 50;
  SECTION("a flipped bit") {
    flip_bit(file(), offset_of(50));
  }
  SECTION("a flipped bit in the last commit") {
    flip_bit(file(), offset_of(kept = 99));
  }
  SECTION("zeros") {
    File(file(), O_WRONLY).write(offset_of(50), std::string(4096, '\0'));
  }
  SECTION("a cut") {
    File(file(), O_WRONLY).truncate(offset_of(50));
  }
  SECTION("no file") {
    std::filesystem::remove(file());
    kept = 0;
  }
  CHECK_THAT(refusal(), Catch::Contains(file()));
  const SalvageReport report = salvage();
  CHECK(report.loses_nothing() == !was_killed);
  if (!was_killed) kept = 100;
  CHECK(database->seq_of({0}, "even").value_or(Seq{UINT64_MAX}).next().value == (kept + 1U) / 2);
  CHECK(database->seq_of({1}, "odd").value_or(Seq{UINT64_MAX}).next().value == kept / 2U);
}

TEST_CASE_METHOD(Logged, "a bad record before a whole one is damage even with an old mark") {
  const replication::StoreId id = database->identity().store;
  kill();
  replace_file(LogMark::file_in(options.directory), LogMark{id}.bytes());
  flip_bit(file(), offset_of(98));
  CHECK_THAT(refusal(), Catch::Contains("whole records after"));
  CHECK(salvage().set_back.at("odd") == std::pair(std::optional(Seq{48}), std::optional(Seq{49})));
}

TEST_CASE_METHOD(Logged, "a salvage loses nothing to a hole that the state has covered") {
  open();
  write("odd", {{{}, "x", "after the flush"}});
  kill();
  flip_bit(file(), offset_of(50));
  CHECK(salvage().loses_nothing());
  CHECK(rows("odd").at("x") == "after the flush");
}

TEST_CASE_METHOD(Logged, "a damaged mark or MANIFEST is refused and a salvage loses nothing") {
  close();
  const std::string name = GENERATE("SYNCED", "MANIFEST");
  const double share = GENERATE(0.0, 0.4, 0.9);
  for (const auto& [path, bytes] : files_in(options.directory)) {
    if (!path.filename().string().starts_with(name)) continue;
    std::filesystem::resize_file(
        path, static_cast<std::size_t>(share * static_cast<double>(bytes.size())));
  }
  CHECK_THAT(refusal(), Catch::Contains(name));
  CHECK(salvage().loses_nothing());
  CHECK(rows("odd").at("x") == value(99));
}

TEST_CASE_METHOD(Logged, "any one of the files that say what a store is may be lost") {
  close();
  const Path small = options.directory / GENERATE("NODE", "NODE.copy", "FORMAT", "LOCK");
  const std::string bytes = read_whole(small);
  GENERATE(true, false) ? void(std::filesystem::remove(small))
                        : replace_file(small, bytes.empty() ? "" : "2\n");
  open();
  CHECK(rows("odd").at("x") == value(99));
  CHECK(read_whole(small) == bytes);
}

TEST_CASE_METHOD(Logged, "a store that others can refill is set aside and keeps its cluster") {
  database->set_cluster_id("ours");
  const replication::StoreId id = database->identity().store;
  kill();
  flip_bit(file(), offset_of(50));
  options.can_be_refilled = true;
  open();
  CHECK(database->identity().store != id);
  CHECK(database->identity().cluster_id == "ours");
  CHECK(rows("odd").empty());
  CHECK(database->replaced_stores().size() == 1);
  database->set_cluster_id("recovered");
  CHECK(database->replaced_stores().empty());
}

TEST_CASE_METHOD(
    Store, "old files go once they are trimmed and flushed and an idle shard is asked to let go") {
  options.log_bytes = 1024;
  open();
  write("idle", {{{}, "x", "once"}}, {2});
  const auto fill = [&] {
    for (int i = 0; i < 60; ++i) {
      write("busy", {{{}, "x", noise(20000, i)}});
      run(replication::Trim{{Epoch{1}, last[{1}]}});
    }
  };
  fill();
  CHECK(std::filesystem::exists(segment_path(options.directory, 1)));
  CHECK(retention_of(*database).look([] { return 0; }).vacate ==
        std::vector<ShardPrefix>{{{2}, 1}});
  run(replication::Trim{{Epoch{1}, 1}}, {2});
  fill();
  CHECK(segment_files(options.directory).size() <= 7);
  kill();
  open();
  CHECK(rows("busy").at("x") == noise(20000, 59));
  CHECK(rows("idle", {2}).at("x") == "once");
}

TEST_CASE("syncs are spaced out only on a busy machine and never for a few clients") {
  using std::chrono::microseconds;
  SyncPacer pacer;
  CpuTimes times;
  const auto pass = [&](std::uint64_t idle_percent) {
    for (int i = 0; i < 20; ++i)
      pacer.adjust(times = {times.idle + idle_percent, times.total + 100});
  };
  pass(40);
  CHECK(pacer.gap_after(1000) == microseconds(0));
  pass(2);
  CHECK(pacer.gap_after(1000) == microseconds(10000));
  CHECK(pacer.gap_after(1) <= microseconds(200));
  pass(40);
  CHECK(pacer.gap_after(1000) == microseconds(0));
}

}  // namespace tenure::storage
