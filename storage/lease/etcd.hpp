// The coordinator of a cluster with several nodes, over etcd's JSON API.
#pragma once

#include <memory>

#include "cluster-config/config.hpp"
#include "storage/lease/coordinator.hpp"

namespace tenure::lease {

// What a node does if etcd has no cluster. By default, one with a new store founds it, empty.
struct Founding {
  // Set for a single node that grows: the id to found the cluster under, and its first records.
  // `join` then goes by this id.
  std::string cluster_id;
  std::vector<replication::Lease> records;
  // Whether to leave it to the config's first node for now.
  std::function<bool()> must_wait;
};

// Sends nothing until `join`, so it cannot fail. `config` has `self`, and an etcd endpoint.
// `propose` may be called from any thread, the listener's included, once `start` has returned.
// Unanswered comes at a call's deadline, or sooner if etcd is seen to work again, so a caller may
// propose again at once without spinning.
std::unique_ptr<Coordinator> connect_etcd(const config::Config& config, NodeName self,
                                          Founding founding = {});

}  // namespace tenure::lease
