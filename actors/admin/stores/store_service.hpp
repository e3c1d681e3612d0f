// A node's side of the orders in actors/admin/stores/orders.hpp. It reads the store on a thread of
// its own, so that a backup never delays replication. docs/internals/replication.md argues why a
// cut is consistent.
#pragma once

#include <memory>

#include "actors/node/node_service.hpp"
#include "storage/shard_set.hpp"

namespace tenure::actors {

// `wake` is called from that thread, and must lead to a `flush`. `shards` must outlive the service.
std::unique_ptr<NodeService> make_store_service(storage::ShardSet& shards,
                                                std::function<void()> wake);

}  // namespace tenure::actors
