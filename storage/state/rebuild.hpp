// RocksDB cannot compact past a damaged block. So the state moves to a new RocksDB, a slice at a
// time, while each of its writes goes to both. For the thread that writes the state.
#pragma once

#include "storage/state/version.hpp"

namespace tenure::storage {

class Rebuild {
 public:
  explicit Rebuild(std::shared_ptr<Rocks> target) : target_(std::move(target)) {}

  const std::shared_ptr<Rocks>& target() const { return target_; }
  // Copies some of the readable pages of the newest version. Returns whether the target is whole.
  bool advance(const Version& newest);

 private:
  void copy_actor(const ShardView& view, std::string_view actor);
  void copy_pages(const ShardView& view, const std::string& key, const std::vector<PageRef>& refs);
  void spill();

  std::shared_ptr<Rocks> target_;
  PageBatch batch_;
  std::size_t slice_bytes_ = 0;
  ShardId shard_;
  // Those of that shard that are still to be copied, by `state_key`. Nothing before its census.
  std::optional<std::vector<std::string>> actors_;
};

}  // namespace tenure::storage
