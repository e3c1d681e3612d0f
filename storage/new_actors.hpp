// The actors that have committed here, and that the state may not list yet. Safe from any thread.
#pragma once

#include <mutex>
#include <set>

#include "storage/commit.hpp"

namespace tenure::storage {

class NewActors {
 public:
  void add(ShardId shard, const ActorKey& actor) {
    const std::scoped_lock lock(mutex_);
    actors_.emplace(shard, actor);
  }

  void remove(ShardId shard, const ActorKey& actor) {
    const std::scoped_lock lock(mutex_);
    actors_.erase({shard, actor});
  }

  void remove_all(ShardId shard) {
    const std::scoped_lock lock(mutex_);
    actors_.erase(actors_.lower_bound({shard, ""}), actors_.lower_bound({shard.next(), ""}));
  }

  std::vector<ActorKey> with_prefix(ShardId shard, std::string_view prefix) const {
    const std::scoped_lock lock(mutex_);
    std::vector<ActorKey> found;
    for (auto at = actors_.lower_bound({shard, ActorKey(prefix)});
         at != actors_.end() && at->first == shard && at->second.starts_with(prefix); ++at) {
      found.push_back(at->second);
    }
    return found;
  }

 private:
  mutable std::mutex mutex_;
  std::set<std::pair<ShardId, ActorKey>> actors_;
};

}  // namespace tenure::storage
