// The admin operations that change the membership, and what `admin.status` says of it. An operation
// is answered once etcd has the change. The shards follow, and `admin.status` shows how far.
#pragma once

#include "actors/node/flows/flow.hpp"

namespace tenure::actors {

void drain_node(const FlowPtr& flow);
void move_shard(const FlowPtr& flow);
void remove_node(const FlowPtr& flow);

// The nodes that have not been removed. A single node has no membership, and is its config's.
std::vector<replication::NodeEntry> members_of(const config::Config& config,
                                               const ClusterView& view);
// Where a shard's copies should be, the preferred owner first.
const std::vector<NodeName>& planned_for(const ClusterView& view, std::size_t shard);
// One item for each shard that is on its way there.
Array moves_in_progress(const ClusterView& view);

}  // namespace tenure::actors
