// The certificates with which nodes and a managed etcd know each other, where the config has no
// [tls]. All nodes are then on one machine, whose loopback any user and any web page can reach.
//
// The nodes share an authority, of which each keeps a copy. One that has none takes it from the
// data directory of another, so it outlasts the loss of any but the last. Nothing stored depends
// on it: after that a new one does as well.
//
//   <data>/etcd-keys/authority.pem   the authority's certificate and key
//   <data>/etcd-keys/ca.pem          its certificate alone
//   <data>/etcd-keys/node.pem        this node's certificate and key, made at each start
#pragma once

#include "cluster-config/config.hpp"

namespace tenure::lease {

// The files that `node` and its member use: those of [tls], or else those above if etcd is managed.
std::optional<config::Tls> etcd_tls(const config::Config& config, const config::Node& node);

// Writes the files above, if they are the ones to use. Nodes may call it at the same moment.
Status provide_etcd_keys(const config::Config& config, const config::Node& node);

}  // namespace tenure::lease
