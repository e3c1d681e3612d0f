// The damage that a running node knows of. It is not stored: the scrub after a start finds it
// again. Safe from any thread.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "storage/state/shard_view.hpp"

namespace tenure::storage {

class Findings {
 public:
  // The alarm index stands for a shard's two indexes.
  using Actors = std::set<ActorKey>;

  // Something that has been found or mended, for the operator.
  struct Event {
    bool is_damage = true;
    std::optional<ShardId> shard;
    ActorKey actor;
    std::string what;
  };
  struct News {
    // Those that have become damaged or whole.
    std::set<ShardId> shards;
    std::vector<Event> events;
  };

  // It is ignored if the shard has been erased since that view.
  void note(const ShardView& view, std::string_view actor, std::string_view what);
  // They have been read whole again.
  void withdraw(ShardId shard, const Actors& actors);
  // `change` is the number of the Erase.
  void erased(ShardId shard, std::uint64_t change);
  void tell(Event event);

  std::map<ShardId, Actors> all() const;
  bool is_damaged(ShardId shard) const;
  // Cheap.
  bool has_news() const { return has_news_.load(std::memory_order_acquire); }
  News take_news();

 private:
  void add(Event event);
  void forget(ShardId shard);

  mutable std::mutex mutex_;
  std::map<ShardId, Actors> damaged_;
  std::map<ShardId, std::uint64_t> erased_at_;
  News news_;
  std::atomic<bool> has_news_ = false;
};

}  // namespace tenure::storage
