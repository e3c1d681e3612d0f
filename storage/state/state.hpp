// What a node has applied of all its shards. One thread changes it, in runs, and any may read it.
// Calls block, and may throw DiskFailure.
#pragma once

#include "storage/findings.hpp"
#include "storage/replication/disk.hpp"
#include "storage/state/rebuild.hpp"
#include "storage/state/shard_editor.hpp"

namespace tenure::storage {

class State {
 public:
  // A rebuild makes the next generation.
  struct Home {
    Path store;
    std::uint64_t generation = 0;
    std::size_t cache_bytes = 0;
    // Makes that generation the one that the next start opens, durably.
    std::function<void(std::uint64_t)> adopt;

    Path folder() const { return store / ("state-" + std::to_string(generation)); }
  };

  static void create(const Home& home, std::size_t shards);
  // The number of each shard's last change. Changes nothing. Throws Damage.
  static std::vector<std::uint64_t> inspect(const Home& home, std::size_t shards);
  State(Home home, std::size_t shards, Findings& findings);

  // These four are for any thread.
  std::shared_ptr<const Version> version() const;
  // How many changes, of all shards, would outlast a crash.
  std::uint64_t flushed() const;
  // RocksDB keeps its files open, and reads some only once. This tries what a start would, and
  // calls for a rebuild if that fails.
  void check_files() const;
  // As `Rocks::compact`.
  bool compact(std::atomic<bool>& stop) const {
    return !rocks()->is_stuck() && rocks()->compact(stop);
  }

  // `change` is the number that the log gave the task. It shows after the next `publish`.
  void take(replication::DiskTask task, std::uint64_t change);
  void publish();
  // Returns the number of changes that it covers.
  std::uint64_t flush(bool wait);
  // Makes the shard's indexes again, if it can be shown that they are then whole.
  void mend(ShardId shard);
  // Does a slice of any rebuild that is called for. Returns whether there is more to do.
  bool rebuild();

 private:
  std::shared_ptr<const Rocks> rocks() const;
  ShardEditor& editor(ShardId shard);
  void erase(ShardId shard, bool partial, std::uint64_t change);
  void set_root(ShardId shard, ShardRoot root);
  void write_batch();

  Home home_;
  Findings* findings_;
  // Guards the next two against readers.
  mutable std::mutex mutex_;
  std::shared_ptr<Rocks> rocks_;
  std::shared_ptr<const Version> version_;
  // With those in `batch_`.
  Roots roots_;
  PageBatch batch_;
  std::map<ShardId, ShardEditor> editors_;
  // What the editors point into, and its weight.
  std::vector<replication::DiskTask> taken_;
  std::size_t taken_bytes_ = 0;
  std::optional<Rebuild> rebuild_;
};

}  // namespace tenure::storage
