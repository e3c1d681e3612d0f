#include "storage/state/rocks.hpp"

#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/flush_block_policy.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>

#include "storage/state/info_log.hpp"
#include "storage/state/rocks_status.hpp"

namespace tenure::storage {
namespace {

constexpr std::size_t memtable_bytes = std::size_t{32} << 20;
constexpr std::size_t block_bytes = std::size_t{4} << 10;
constexpr std::size_t most_kept_batch_bytes = std::size_t{4} << 20;

// No block holds pages of two actors, so that damage to one stays with it.
class BlockPerActor final : public rocksdb::FlushBlockPolicy {
 public:
  bool Update(const rocksdb::Slice& key, const rocksdb::Slice& value) override {
    std::string_view owner = key.ToStringView().substr(0, 1);
    if (key[0] == page_keys::pages_letter) {
      const std::string_view length =
          key.ToStringView().substr(page_keys::shard_bytes, actor_length_bytes);
      owner = key.ToStringView().substr(
          0, page_keys::shard_bytes + actor_length_bytes + read_number(length));
    }
    const bool is_other = owner != owner_;
    const bool ends_block = bytes_ > 0 && (is_other || bytes_ + value.size() > block_bytes);
    if (is_other) owner_ = owner;
    bytes_ = (ends_block ? 0 : bytes_) + key.size() + value.size();
    return ends_block;
  }

 private:
  std::string owner_;
  std::size_t bytes_ = 0;
};

class BlockPerActorFactory final : public rocksdb::FlushBlockPolicyFactory {
 public:
  const char* Name() const override { return "tenure.BlockPerActor"; }
  rocksdb::FlushBlockPolicy* NewFlushBlockPolicy(
      const rocksdb::BlockBasedTableOptions& /*options*/,
      const rocksdb::BlockBuilder& /*builder*/) const override {
    return new BlockPerActor();
  }
};

// By default a failed compaction refuses all writes, so one bad block would stop every world.
class CompactionWatch final : public rocksdb::EventListener {
 public:
  explicit CompactionWatch(std::shared_ptr<std::atomic<bool>> stuck) : stuck_(std::move(stuck)) {}

  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* error) override {
    if (reason != rocksdb::BackgroundErrorReason::kCompaction || error->IsNoSpace()) return;
    *stuck_ = true;
    *error = rocksdb::Status::OK();
  }

 private:
  std::shared_ptr<std::atomic<bool>> stuck_;
};

rocksdb::Options rocks_options(std::size_t cache_bytes) {
  rocksdb::BlockBasedTableOptions table;
  // The newest that RocksDB 7.8 reads, so that a store opens with whichever a node is built with.
  table.format_version = 5;
  table.block_cache = rocksdb::NewLRUCache(cache_bytes);
  table.cache_index_and_filter_blocks = true;
  // A large file's whole index or filter would not stay in the cache, and each read would load it.
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.partition_filters = true;
  table.pin_l0_filter_and_index_blocks_in_cache = true;
  // A false hit reads another actor's block, and fails if that is damaged.
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(20));
  table.flush_block_policy_factory = std::make_shared<BlockPerActorFactory>();

  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.write_buffer_size = memtable_bytes;
  options.max_write_buffer_number = 3;
  // A page of an actor that is seldom used is in no memtable, and this spares the search.
  options.memtable_whole_key_filtering = true;
  options.memtable_prefix_bloom_size_ratio = 0.02;
  options.level_compaction_dynamic_level_bytes = true;
  options.compression = rocksdb::kLZ4Compression;
  // Most pages are history, which is soon trimmed. The later they are merged, the fewer are left.
  options.level0_file_num_compaction_trigger = 12;
  options.max_open_files = 512;
  // After a failed write, nothing is known of what the disk holds.
  options.max_bgerror_resume_count = 0;
  options.allow_concurrent_memtable_write = false;
  options.info_log = no_info_log();
  return options;
}

std::optional<std::string> get_page(rocksdb::DB& db, const rocksdb::ReadOptions& options,
                                    std::string_view key) {
  std::string bytes;
  const rocksdb::Status status = db.Get(options, key, &bytes);
  if (status.IsNotFound()) return std::nullopt;
  check_read(status);
  return bytes;
}

class UncachedPages final : public PageSource {
 public:
  explicit UncachedPages(std::shared_ptr<const RocksSnapshot> pages) : pages_(std::move(pages)) {}
  std::optional<std::string> get(std::string_view key) const override {
    return pages_->get(key, false);
  }

 private:
  std::shared_ptr<const RocksSnapshot> pages_;
};

}  // namespace

PageBatch::PageBatch() : batch_(std::make_unique<rocksdb::WriteBatch>()) {}

PageBatch::~PageBatch() = default;

void PageBatch::put(std::string_view key, std::string_view bytes) {
  check_write(batch_->Put(key, bytes));
}

void PageBatch::erase(std::string_view key) {
  check_write(batch_->Delete(key));
}

void PageBatch::erase_range(std::string_view first, std::string_view end) {
  check_write(batch_->DeleteRange(first, end));
}

std::size_t PageBatch::bytes() const {
  return batch_->GetDataSize();
}

void PageBatch::clear() {
  if (bytes() > most_kept_batch_bytes) batch_ = std::make_unique<rocksdb::WriteBatch>();
  batch_->Clear();
}

Rocks::Rocks(Path folder, Mode mode, std::size_t cache_bytes) : folder_(std::move(folder)) {
  rocksdb::Options options = rocks_options(cache_bytes);
  options.create_if_missing = mode == Mode::create;
  options.paranoid_checks = mode != Mode::salvage;
  rocksdb::DB* db = nullptr;
  rocksdb::Status status;
  if (mode == Mode::create || mode == Mode::write) {
    options.info_log = open_info_log(folder_);
    options.listeners.push_back(std::make_shared<CompactionWatch>(stuck_));
    status = rocksdb::DB::Open(options, folder_, &db);
  } else {
    status = rocksdb::DB::OpenForReadOnly(options, folder_, &db);
  }
  db_.reset(db);
  if (mode == Mode::create) {
    check_write(status);
    sync_folder(std::filesystem::absolute(folder_).parent_path());
  }
  try {
    check_read(status);
  } catch (const Damage& damage) {
    throw Damage("the MANIFEST or a table file of " + folder_.string() +
                 " is damaged or missing (" + damage.what() + ")");
  }
}

Rocks::~Rocks() {
  db_.reset();
  // The next start deletes it if this fails.
  std::error_code stays;
  if (discarded_) std::filesystem::remove_all(folder_, stays);
}

void Rocks::repair(const Path& folder) {
  check_read(rocksdb::RepairDB(folder, rocks_options(block_bytes)));
}

void Rocks::write(PageBatch& batch) const {
  rocksdb::WriteOptions options;
  options.disableWAL = true;
  check_write(db_->Write(options, batch.batch_.get()));
}

void Rocks::flush(bool wait) const {
  rocksdb::FlushOptions options;
  options.wait = wait;
  options.allow_write_stall = true;
  check_write(db_->Flush(options));
}

bool Rocks::compact(std::atomic<bool>& stop) const {
  rocksdb::CompactRangeOptions options;
  options.exclusive_manual_compaction = false;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  options.canceled = &stop;
  return db_->CompactRange(options, nullptr, nullptr).ok();
}

std::optional<std::string> Rocks::get_flushed(std::string_view key) const {
  rocksdb::ReadOptions options;
  options.read_tier = rocksdb::kPersistedTier;
  return get_page(*db_, options, key);
}

void Rocks::holding_files(const std::function<void()>& work) const {
  check_write(db_->DisableFileDeletions());
  work();
#if ROCKSDB_MAJOR < 9
  // By default it would also end the hold that RocksDB takes after a failed write of its MANIFEST.
  check_write(db_->EnableFileDeletions(false));
#else
  check_write(db_->EnableFileDeletions());
#endif
}

void Rocks::stop_compacting() const {
  check_write(db_->SetOptions({{"disable_auto_compactions", "true"}}));
}

RocksSnapshot::RocksSnapshot(std::shared_ptr<const Rocks> rocks)
    : rocks_(std::move(rocks)), snapshot_(rocks_->db_->GetSnapshot()) {}

RocksSnapshot::~RocksSnapshot() {
  rocks_->db_->ReleaseSnapshot(snapshot_);
}

std::optional<std::string> RocksSnapshot::get(std::string_view key, bool fills_cache) const {
  rocksdb::ReadOptions options;
  options.snapshot = snapshot_;
  options.fill_cache = fills_cache;
  return get_page(*rocks_->db_, options, key);
}

std::optional<std::string> RocksSnapshot::first_key(const KeyRange& range) const {
  const rocksdb::Slice bound(range.end);
  rocksdb::ReadOptions options;
  options.snapshot = snapshot_;
  options.iterate_upper_bound = &bound;
  const std::unique_ptr<rocksdb::Iterator> at(rocks_->db_->NewIterator(options));
  at->Seek(range.first);
  check_read(at->status());
  return at->Valid() ? std::optional(at->key().ToString()) : std::nullopt;
}

std::shared_ptr<const PageSource> uncached(std::shared_ptr<const RocksSnapshot> pages) {
  return std::make_shared<UncachedPages>(std::move(pages));
}

}  // namespace tenure::storage
