// Whose data a store holds.
#pragma once

#include "storage/replication/lease_record.hpp"

namespace tenure::storage {

struct Identity {
  NodeName node;
  replication::StoreId store;
  std::uint64_t shards = 0;
  // It has no etcd.
  bool single_node = false;
  // Empty until the node has first joined its cluster.
  std::string cluster_id;

  static auto fields(auto& self) {
    return std::tie(self.node, self.store, self.shards, self.single_node, self.cluster_id);
  }
};

}  // namespace tenure::storage
