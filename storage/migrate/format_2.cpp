#include "storage/migrate/format_2.hpp"

#include <rocksdb/db.h>
#include <rocksdb/wal_filter.h>

#include "storage/disk/disk_writer.hpp"
#include "storage/migrate/format_2_wal.hpp"
#include "storage/state/info_log.hpp"
#include "storage/state/rocks_status.hpp"
#include "wire/record.hpp"

namespace tenure::storage {

using namespace replication;

namespace {

class NoReplay final : public rocksdb::WalFilter {
 public:
  const char* Name() const override { return "tenure.NoReplay"; }
  WalProcessingOption LogRecordFound(unsigned long long /*number*/, const std::string& /*file*/,
                                     const rocksdb::WriteBatch& /*batch*/,
                                     rocksdb::WriteBatch* /*changed*/,
                                     bool* /*is_changed*/) override {
    return WalProcessingOption::kStopReplay;
  }
};

}  // namespace

bool is_format_2_data(const std::string& name) {
  const bool is_numbered = name.find_first_not_of("0123456789") == name.find('.');
  return name == "CURRENT" || (is_numbered && (name.ends_with(".sst") || name.ends_with(".log")));
}

bool is_format_2_file(const std::string& name) {
  return is_format_2_data(name) || name.starts_with("MANIFEST-") || name.starts_with("OPTIONS-") ||
         name == "IDENTITY" || name == "LOG" || name == "LOG.1";
}

//   default: "identity", and "s" shard letter for its fence, base, applied index and partial flag
//   log:     shard, index -> Entry
//   state:   shard, and then the key of a StateRow
class Format2Store::Reader {
 public:
  enum Family : std::uint8_t { meta, log, state };

  explicit Reader(Path folder, rocksdb::WalFilter* filter = nullptr) : folder_(std::move(folder)) {
    rocksdb::DBOptions options;
    options.max_open_files = 512;
    options.wal_filter = filter;
    options.info_log = no_info_log();
    // A crash leaves a torn record before the zeros that were written ahead.
    options.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
    std::vector<rocksdb::ColumnFamilyHandle*> handles;
    rocksdb::DB* db = nullptr;
    check(rocksdb::DB::OpenForReadOnly(
        options, folder_, {{"default", {}}, {"log", {}}, {"state", {}}}, &handles, &db));
    db_.reset(db);
    for (rocksdb::ColumnFamilyHandle* handle : handles) families_.emplace_back(handle);
  }

  void check_files() const {
    NoReplay no_replay;
    const std::uint64_t flushed = Reader(folder_, &no_replay).db_->GetLatestSequenceNumber();
    const std::uint64_t recovered = db_->GetLatestSequenceNumber();
    std::optional<std::uint64_t> first;
    bool has_wal = false;
    bool has_table = false;
    for (const Path& file : std::filesystem::directory_iterator(folder_)) {
      if (!is_format_2_data(file.filename())) continue;
      has_table = has_table || file.extension() == ".sst";
      if (file.extension() != ".log") continue;
      has_wal = true;
      for (const std::uint64_t batch : outline_of_wal(read_whole(file)).batches) {
        // Only the batch after the last whole one can be torn.
        if (batch > recovered + 1) throw damage(file.string() + " goes on after a bad record");
        first = std::min(batch, first.value_or(batch));
      }
    }
    if (!has_wal && flushed > 0) throw damage("its .log file is missing");
    if (first > flushed + 1 || (has_table && flushed == 0 && !first) || has_lost_a_table()) {
      throw damage("its MANIFEST is cut short, or a .log file is missing");
    }
    check(db_->VerifyChecksum());
  }

  // A crash can tear the record of a new table too, but the log that the table was made from is
  // then still there, under a lower number.
  bool has_lost_a_table() const {
    const std::string current = read_whole(folder_ / "CURRENT");
    if (outline_of_wal(read_whole(folder_ / current.substr(0, current.find('\n')))).ends_whole) {
      return false;
    }
    std::set<std::string> unlisted;
    for (const Path& file : std::filesystem::directory_iterator(folder_)) {
      if (is_format_2_data(file.filename())) unlisted.insert(file.filename());
    }
    std::vector<rocksdb::LiveFileMetaData> tables;
    db_->GetLiveFilesMetaData(&tables);
    for (const rocksdb::LiveFileMetaData& table : tables) unlisted.erase(table.relative_filename);
    return unlisted.begin()->ends_with(".sst");
  }

  template <class T>
  std::optional<T> get(Family family, const std::string& key) const {
    std::string bytes;
    const rocksdb::Status status = db_->Get({}, families_[family].get(), key, &bytes);
    if (status.IsNotFound()) return std::nullopt;
    check(status);
    return decode<T>(bytes);
  }

  void copy_shard(ShardId shard, DiskWriter& writer) const {
    const auto field = [&]<class T>(char letter, T absent) {
      return get<T>(meta, "s" + key_of(shard) + letter).value_or(absent);
    };
    const Epoch fence = field('f', Epoch{});
    if (field('p', false)) {
      writer.run({{0, shard, SetFence{fence}}, {0, shard, Erase{.partial = true}}});
      return;
    }
    Position applied = field('b', Position{});
    if (const Index index = field('a', Index{}); index != applied.index) {
      applied = get<Entry>(log, key_of(shard, index)).value_or(Entry{}).position;
      if (applied.index != index) throw damage("a shard's log lacks an entry");
    }
    std::vector<Entry> tail;
    scan(log, key_of(shard, applied.index + 1), shard, [&](auto /*key*/, std::string_view value) {
      if (tail.emplace_back(decode<Entry>(value)).position.index != applied.index + tail.size()) {
        throw damage("a shard's log has a gap");
      }
    });
    ShardFiller filler(writer, shard);
    scan(state, key_of(shard), shard, [&](std::string_view key, std::string_view value) {
      filler.add({std::string(key.substr(key_of(shard).size())), std::string(value)});
    });
    filler.finish(fence, applied, std::move(tail));
  }

 private:
  static std::string key_of(ShardId shard, std::optional<Index> index = std::nullopt) {
    std::string key;
    append_number(key, shard.value, 2);
    if (index) append_number(key, *index);
    return key;
  }

  Damage damage(const std::string& what) const {
    return Damage{folder_.string() + ", which has an older format, is damaged (" + what + ")"};
  }

  void check(const rocksdb::Status& status) const try {
    check_read(status);
  } catch (const Damage& cause) {
    throw damage(cause.what());
  }

  template <class T>
  T decode(std::string_view bytes) const {
    Result<T> item = unpack<T>(bytes);
    if (!item) throw damage("a record is malformed");
    return *std::move(item);
  }

  // Up to the end of the shard.
  void scan(Family family, const std::string& first, ShardId shard,
            const std::function<void(std::string_view, std::string_view)>& visit) const {
    const std::string end = key_of(shard.next());
    const rocksdb::Slice bound(end);
    rocksdb::ReadOptions options;
    options.iterate_upper_bound = &bound;
    options.fill_cache = false;
    const std::unique_ptr<rocksdb::Iterator> at(db_->NewIterator(options, families_[family].get()));
    for (at->Seek(first); at->Valid(); at->Next()) {
      visit(at->key().ToStringView(), at->value().ToStringView());
    }
    check(at->status());
  }

  Path folder_;
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<std::unique_ptr<rocksdb::ColumnFamilyHandle>> families_;
};

Format2Store::Format2Store(const Path& folder) : reader_(std::make_unique<Reader>(folder)) {}

Format2Store::~Format2Store() = default;

std::optional<Identity> Format2Store::identity() const {
  return reader_->get<Identity>(Reader::meta, "identity");
}

void Format2Store::check() const {
  reader_->check_files();
}

void Format2Store::copy_into(Database& empty) const {
  DiskWriter writer(empty);
  for (ShardId shard; shard.value < empty.identity().shards; shard = shard.next()) {
    reader_->copy_shard(shard, writer);
  }
}

}  // namespace tenure::storage
