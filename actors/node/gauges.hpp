// Sets the gauges that describe a node and its cluster. For the node actor's thread.
#pragma once

#include "actors/protocol/cluster_view.hpp"
#include "storage/shard_set.hpp"

namespace tenure::actors {

// Whenever the view has changed.
void report_view(const ClusterView& view, const replication::Environment& env);
// Now and then.
void report_backlog(const storage::ShardSet& shards, std::size_t pending_bytes);

}  // namespace tenure::actors
