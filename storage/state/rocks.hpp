// The RocksDB under the state. It has no write-ahead log: the node's log is that. Calls block, are
// safe from any thread, and throw DiskFailure or Damage.
#pragma once

#include <atomic>
#include <functional>

#include "storage/files.hpp"
#include "storage/state/pages.hpp"

namespace rocksdb {
class DB;
class Snapshot;
class WriteBatch;
}  // namespace rocksdb

namespace tenure::storage {

// Writes that take effect together.
class PageBatch final : public PageSink {
 public:
  PageBatch();
  ~PageBatch() override;

  void put(std::string_view key, std::string_view bytes) override;
  void erase(std::string_view key) override;
  void erase_range(std::string_view first, std::string_view end) override;
  std::size_t bytes() const;
  void clear();

 private:
  friend class Rocks;
  std::unique_ptr<rocksdb::WriteBatch> batch_;
};

class Rocks {
 public:
  enum class Mode {
    create,
    write,
    // These two change no file.
    read,
    // It opens what it can.
    salvage,
  };

  Rocks(Path folder, Mode mode, std::size_t cache_bytes);
  ~Rocks();
  // Makes a new MANIFEST from the table files, and sets aside those that it cannot read.
  static void repair(const Path& folder);

  const Path& folder() const { return folder_; }
  void write(PageBatch& batch) const;
  void flush(bool wait) const;
  // Rewrites every table file without what is erased. False if it was stopped, or met damage.
  bool compact(std::atomic<bool>& stop) const;
  // Ignores what is not yet flushed.
  std::optional<std::string> get_flushed(std::string_view key) const;
  // A compaction has met damage, as will every later one that includes that file. Or `condemn`.
  bool is_stuck() const { return *stuck_; }
  void condemn() const { *stuck_ = true; }
  // No file is deleted while `work` runs.
  void holding_files(const std::function<void()>& work) const;
  // It is being replaced. No compaction runs from here on.
  void stop_compacting() const;
  // Its folder goes with it.
  void discard() { discarded_ = true; }

 private:
  friend class RocksSnapshot;

  Path folder_;
  std::shared_ptr<std::atomic<bool>> stuck_ = std::make_shared<std::atomic<bool>>(false);
  std::unique_ptr<rocksdb::DB> db_;
  std::atomic<bool> discarded_ = false;
};

// Until it is destroyed, RocksDB keeps what is overwritten.
class RocksSnapshot final : public PageSource {
 public:
  explicit RocksSnapshot(std::shared_ptr<const Rocks> rocks);
  RocksSnapshot(const RocksSnapshot&) = delete;
  RocksSnapshot& operator=(const RocksSnapshot&) = delete;
  ~RocksSnapshot() override;

  std::optional<std::string> get(std::string_view key) const override { return get(key, true); }
  std::optional<std::string> get(std::string_view key, bool fills_cache) const;
  // The first key in the range. A scan can skip keys and report nothing, so this proves nothing.
  std::optional<std::string> first_key(const KeyRange& range) const;

 private:
  std::shared_ptr<const Rocks> rocks_;
  const rocksdb::Snapshot* snapshot_;
};

// The same pages for a reader of whole shards, which would displace all else in the cache.
std::shared_ptr<const PageSource> uncached(std::shared_ptr<const RocksSnapshot> pages);

}  // namespace tenure::storage
