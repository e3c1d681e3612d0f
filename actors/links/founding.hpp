// What a node brings to an etcd that has no cluster yet. A single node that grows into a cluster
// brings its records, so no other node may get there first with empty ones.
#pragma once

#include "storage/database.hpp"
#include "storage/lease/etcd.hpp"

namespace tenure::actors {

// For a config with several nodes. Refuses a single node's store unless it is the first of them.
Result<lease::Founding> founding_of(const config::Config& config, const storage::Database& store);

}  // namespace tenure::actors
