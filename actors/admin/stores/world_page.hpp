// Lists worlds straight from their stored rows, so that none is activated and no game code runs.
#pragma once

#include "actors/admin/stores/orders.hpp"
#include "storage/frozen_shard.hpp"
#include "wire/value.hpp"

namespace tenure::actors {

struct WorldPage {
  // The shards that it covers.
  Marks marks;
  // In order.
  Array worlds;
  // The last world that was looked at. Empty if the shards have no more.
  std::string reached;

  static auto fields(auto& self) { return std::tie(self.marks, self.worlds, self.reached); }
};

// The store's order: shorter ids first, and then by bytes.
inline bool lists_before(std::string_view one, std::string_view other) {
  return std::pair(one.size(), one) < std::pair(other.size(), other);
}

// It stops at the query's limit, or when it has looked at 2,000 worlds or read 16 MiB. Leaves
// `marks` empty. It blocks, and may throw storage::DiskFailure or storage::Damage.
WorldPage list_worlds(const std::vector<storage::FrozenShard>& shards, const WorldQuery& query);

}  // namespace tenure::actors
