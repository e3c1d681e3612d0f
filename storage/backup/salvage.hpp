// Reads a damaged store as far as it can be read, and makes a new one of what it finds. It is for
// one thread, blocks, and throws std::runtime_error.
#pragma once

#include "storage/disk/disk_writer.hpp"
#include "storage/log/remnants.hpp"

namespace tenure::storage {

struct SalvageReport {
  // Why the store does not open, if it does not.
  std::string refusal;
  std::size_t whole_actors = 0;
  // They are kept as damaged, with whatever rows are readable.
  std::set<ActorKey> damaged;
  // Each goes back from the second seq, or a later one, to the first.
  std::map<ActorKey, std::pair<std::optional<Seq>, std::optional<Seq>>> set_back;
  // At least. Others may have been in what is unreadable, if `has_unknown_losses`.
  std::uint64_t lost_entries = 0;
  bool has_unknown_losses = false;
  // Their directories are damaged, and nothing shows that all their actors were found.
  std::set<ShardId> unproven_shards;
  // A restore or a refill filled them, and the state that it made is unreadable.
  std::set<ShardId> emptied_shards;
  // Their indexes are damaged, and are made again with no loss.
  std::set<ShardId> mended_shards;

  bool loses_nothing() const {
    return damaged.empty() && lost_entries == 0 && !has_unknown_losses && unproven_shards.empty() &&
           emptied_shards.empty();
  }
  bool is_whole() const { return refusal.empty() && loses_nothing() && mended_shards.empty(); }
};

class Salvage {
 public:
  // Changes no file of the store.
  explicit Salvage(std::shared_ptr<StoreFolder> folder);
  ~Salvage();

  const Identity& identity() const { return node_.identity; }
  const SalvageReport& report() const { return report_; }
  // Puts the new store in the old one's place, and gives where the old one now is. `finish` may
  // change the new one first.
  Path keep(const std::function<void(Database&)>& finish);

  // While this folder exists, a `keep` has made the new store, and not yet put it in its place.
  static Path finished_store(const Path& store) { return Path(store) += ".salvaged"; }
  // The last step of `keep`.
  static Path swap_in(const Path& store);

 private:
  void open_state();
  void review(ShardId shard);
  void fill(DiskWriter& writer, ShardId shard);
  void walk(ShardId shard, const StateVisitor& visit);
  Path scratch() const { return Path(folder_->path()) += ".scratch"; }

  std::shared_ptr<StoreFolder> folder_;
  NodeFile node_;
  std::shared_ptr<const Rocks> rocks_;
  Roots roots_;
  std::optional<Version> state_;
  std::optional<LogRemnants> log_;
  SalvageReport report_;
  // The log has commits of these, and the state lacks what they follow.
  std::map<ShardId, std::set<ActorKey>> orphans_;
};

}  // namespace tenure::storage
