// Whose data a store holds.
#pragma once

#include "storage/replication/lease_record.hpp"
#include "wire/random.hpp"
#include "wire/text.hpp"

namespace tenure::storage {

struct Identity {
  NodeName node;
  replication::StoreId store;
  std::uint64_t shards = 0;
  // It has no etcd.
  bool single_node = false;
  // Empty until the node has first joined its cluster.
  std::string cluster_id;
  // How often some worlds of a single node have been taken back to a backup.
  std::uint64_t partial_restores = 0;

  // It is the same on all nodes, and changes whenever steps that clients have seen may be undone.
  std::string history() const {
    return to_hex(single_node ? hash_of(to_hex(store.value + partial_restores))
                              : hash_of(cluster_id));
  }

  static auto fields(auto& self) {
    return std::tie(self.node, self.store, self.shards, self.single_node, self.cluster_id,
                    self.partial_restores);
  }
};

}  // namespace tenure::storage
