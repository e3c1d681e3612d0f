#include "storage/shard_set.hpp"
#include "tests/storage/test_store.hpp"

namespace tenure::storage {
namespace {

using namespace replication;
using Catch::Contains;

Commit creation(const ActorKey& actor, int rows) {
  Commit commit{actor, Epoch{1}, std::nullopt, Seq{0}};
  for (int i = 0; i < rows; ++i) commit.writes.push_back({{}, "r" + std::to_string(i), actor});
  return commit;
}

}  // namespace

TEST_CASE("a store keeps its id and refuses what it was not made for") {
  const testing::TempDir folder;
  const DatabaseOptions options{folder.path() / "new" / "store", "a", 4};
  StoreId id;
  {
    const auto database = must(Database::open(options));
    id = database->identity().store;
    CHECK_THAT(error_of(Database::open(options)).message, Contains("in use by another process"));
  }
  const auto refusal = [](const DatabaseOptions& other) {
    return error_of(Database::open(other)).message;
  };
  CHECK_THAT(refusal({options.directory, "b", 4}), Contains(R"(node "a", not "b")"));
  CHECK_THAT(refusal({options.directory, "a", 8}), Contains("4 shards, not 8"));
  CHECK_THAT(refusal({options.directory, "a", 4, true}), Contains("one node of a cluster"));
  CHECK(must(Database::open(options))->identity().store == id);

  std::filesystem::remove_all(options.directory);
  CHECK(must(Database::open(options))->identity().store != id);
}

TEST_CASE("a store of a newer format is refused and left untouched") {
  const testing::TempDir folder;
  folder.write("FORMAT", "4\n");
  CHECK_THAT(error_of(Database::open({folder.path(), "a"})).message, Contains("has format 4"));
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE_METHOD(Store, "a node stops if a record is below its fence") {
  run(SetFence{Epoch{5}});
  const std::vector<Lease> leases{{ShardId{0}}, {ShardId{1}, {9}, {Epoch{4}}}, {ShardId{2}}};
  CHECK_THAT(error_of(ShardSet::open(*database, {}, leases, [](const auto&) {})).message,
             Contains("has seen epoch 5"));
}

TEST_CASE_METHOD(Store, "applying a commit of another seq or epoch is fatal") {
  commit({creation("w", 1)});
  const Entry wrong = entry_of(
      2, GENERATE(Commit{"w", Epoch{1}, Seq{4}, Seq{5}}, Commit{"w", Epoch{2}, Seq{0}, Seq{1}}));
  run(WriteEntries{{wrong}});
  CHECK_THROWS_AS(run(Apply{{wrong}}), DiskFailure);
}

TEST_CASE_METHOD(Store, "the log is read back as it was written and truncated and trimmed") {
  std::vector<Entry> entries;
  for (Index i = 1; i <= 5; ++i) entries.push_back(entry_of(i, creation(std::to_string(i), 1)));
  run(WriteEntries{entries});
  run(WriteEntries{entries}, ShardId{2});
  run(WriteEntries{{entries[3]}});
  run(Apply{{entries[0], entries[1], entries[2]}});
  run(Trim{entries[1].position});
  if (GENERATE(false, true)) {
    kill();
    open();
  }

  const StoredShard shard = database->load(ShardId{1});
  CHECK(shard.base.index == 2);
  CHECK(shard.applied.size() == 1);
  REQUIRE(shard.tail.size() == 1);
  CHECK(*shard.tail[0].payload == *entries[3].payload);
  CHECK(run(ReadLog{{}, 2, 4, 1}).at(0).entries.empty());
  CHECK(run(ReadLog{{}, 3, 4, 1}).at(0).entries.size() == 1);
  CHECK(database->load(ShardId{2}).tail.size() == 5);
}

TEST_CASE_METHOD(Store, "a snapshot is streamed in pieces as of the moment it was opened") {
  commit({creation("w", 50), creation("w1", 3)});
  commit({creation("neighbour", 3)}, ShardId{2});
  const auto expected = rows("w");

  Store copy;
  copy.commit({creation("stale", 3)});
  copy.commit({creation("own", 3)}, ShardId{2});
  copy.run(Erase{.partial = true});
  int pieces = 0;
  for (bool last = false; !last; ++pieces) {
    const DiskRead piece = run(ReadSnapshot{{"b"}, pieces == 0, 64}).at(0);
    if (pieces == 0) write("w", {{Write::Kind::erase_range, "r", "s"}});
    CHECK(copy.database->load(ShardId{1}).partial);
    copy.run(WriteRows{piece.rows});
    last = piece.last;
  }
  copy.run(Install{{Epoch{1}, 2}});
  if (GENERATE(false, true)) {
    copy.kill();
    copy.open();
  }

  CHECK(pieces > 5);
  CHECK(rows("w").empty());
  CHECK(copy.rows("w") == expected);
  CHECK(copy.rows("w1").size() == 3);
  CHECK(copy.database->seq_of(ShardId{1}, "w") == Seq{0});
  CHECK_FALSE(copy.database->seq_of(ShardId{1}, "stale"));
  CHECK(copy.rows("own", ShardId{2}).size() == 3);
  CHECK(copy.database->load(ShardId{1}).base.index == 2);
  CHECK_FALSE(copy.database->load(ShardId{1}).partial);
}

TEST_CASE_METHOD(Store, "rows among erased ranges equal a model across stops and kills") {
  std::mt19937_64 random(GENERATE(1, 2, 3));
  std::map<ActorKey, RowMap> model;
  std::uint64_t appended = 10'000'000;
  const auto any_row = [&] {
    return static_cast<char>('k' + (random() % 3)) + std::to_string(10'000'000 + (random() % 1500));
  };
  const auto any_write = [&](RowMap& expected) -> Write {
    const std::string row = random() % 3 == 0 ? "l" + std::to_string(++appended) : any_row();
    if (const std::string end = any_row(); random() % 400 == 0 && row < end) {
      expected.erase(expected.lower_bound(row), expected.lower_bound(end));
      return {Write::Kind::erase_range, row, end};
    }
    if (random() % 6 != 0) return {{}, row, expected[row] = noise(random() % 900, random())};
    expected.erase(row);
    return {Write::Kind::erase, row};
  };
  for (int round = 1; round <= 150; ++round) {
    std::vector<Commit> commits(1 + (random() % 6));
    for (Commit& each : commits) {
      each.actor = "w" + std::to_string(random() % 2 == 0 ? 0 : random() % 200);
      for (auto left = random() % 20; left > 0; --left)
        each.writes.push_back(any_write(model[each.actor]));
    }
    commit(commits);
    if (round % 25 != 0) continue;
    if (round % 50 == 0) kill();
    open();
    for (const auto& [actor, expected] : model) REQUIRE(rows(actor) == expected);
    for (int i = 0; i < 100; ++i) {
      const std::string row = any_row();
      const auto found = model["w0"].find(row);
      REQUIRE(database->get({1}, "w0", row) ==
              (found == model["w0"].end() ? std::nullopt : std::optional(found->second)));
    }
  }
  CHECK_FALSE(is_damaged());
  CHECK(database->actors_with_prefix({1}, "w").size() == seqs.size());
  CHECK(std::cmp_equal(
      database->actors_with_prefix({1}, "w1").size(),
      std::ranges::count_if(seqs, [](const auto& each) { return each.first.starts_with("w1"); })));
}

TEST_CASE_METHOD(Store, "no page outlives its rows") {
  for (int round = 0; round < 40; ++round) {
    std::vector<Write> writes;
    writes.reserve(30);
    for (int i = 0; i < 30; ++i)
      writes.push_back({{}, "l" + std::to_string(1000 + (30 * round) + i), noise(2000, i)});
    write("w", writes);
  }
  write("w", {{Write::Kind::erase_range, "l1000", "l1700"}});
  write("w", {{Write::Kind::erase_range, "l", "m"}});
  const std::string header = page_keys::header({1}, "w");
  CHECK_FALSE(
      database->state().version()->pages().first_key({header + '\0', page_keys::end_of(header)}));
}

}  // namespace tenure::storage
