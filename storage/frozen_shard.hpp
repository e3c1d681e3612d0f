// A shard's state as it was at one position of its log, read while the node goes on writing. An
// object is for one thread at a time, blocks on the disk, and may throw DiskFailure.
#pragma once

#include "storage/database.hpp"

namespace tenure::storage {

struct StoreMoment {
  std::shared_ptr<const Version> state;
  // What the log had beyond that.
  LogTails tails;
};

// The whole store at one instant. Taking one costs no I/O, but until its last copy is destroyed the
// store keeps what is overwritten. The database must outlive it.
using Moment = std::shared_ptr<const StoreMoment>;
Moment moment_of(const Database& database);

class FrozenShard {
 public:
  // It starts at what had been applied at that moment.
  FrozenShard(const Database& database, Moment moment, ShardId shard);

  ShardId shard() const { return view_.shard; }
  replication::Position position() const { return view_.root->applied; }

  // Folds the log up to a committed position, in memory. `unavailable` if the state is past it or
  // is half a snapshot, or if this copy's log does not lead there.
  Status advance_to(replication::Position target);

  // Visits the StateRows from `first` on, in order, while `visit` returns true. What they say is
  // lost, the store's findings get too.
  void scan(std::string_view first, const StateVisitor& visit) const;
  // Its reads throw Damage.
  const ShardView& view() const { return view_; }

 private:
  const Database* database_;
  Moment moment_;
  ShardView view_;
};

}  // namespace tenure::storage
