// The state of all shards at one time. Safe from any thread.
#pragma once

#include <mutex>
#include <unordered_map>

#include "storage/state/rocks.hpp"
#include "storage/state/shard_view.hpp"

namespace tenure::storage {

using Roots = std::vector<std::shared_ptr<const ShardRoot>>;

// Each root is stored twice, at the two ends of the key space.
void write_root(PageSink& sink, ShardId shard, const ShardRoot& root);
// Null if neither is readable.
std::shared_ptr<const ShardRoot> read_root(const PageSource& pages, ShardId shard);
// Throws Damage for one that is not. `folder` is for its message.
Roots read_roots(const PageSource& pages, std::size_t shards, const Path& folder);

class Version {
 public:
  Version(std::shared_ptr<const Rocks> rocks, Roots roots)
      : pages_(std::make_shared<const RocksSnapshot>(std::move(rocks))), roots_(std::move(roots)) {}

  const Roots& roots() const { return roots_; }
  const RocksSnapshot& pages() const { return *pages_; }
  ShardView view(ShardId shard) const { return {shard, pages_, roots_.at(shard.value)}; }
  // For reading all of it.
  ShardView uncached_view(ShardId shard) const {
    return {shard, uncached(pages_), roots_.at(shard.value)};
  }
  // As ShardView::header. Loading an actor asks for it many times, so the last few are kept.
  std::shared_ptr<const ActorHeader> header(ShardId shard, std::string_view actor) const;

 private:
  std::shared_ptr<const RocksSnapshot> pages_;
  Roots roots_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<std::string, std::shared_ptr<const ActorHeader>> headers_;
};

}  // namespace tenure::storage
