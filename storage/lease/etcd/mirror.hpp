// What this node has learned from etcd. It turns answers into events, and is the one place that
// decides that the records are lost (rule 12). No I/O; one thread at a time.
#pragma once

#include <set>

#include "cluster-config/config.hpp"
#include "storage/lease/coordinator.hpp"
#include "storage/lease/etcd/keyspace.hpp"

namespace tenure::lease {

class Mirror {
 public:
  explicit Mirror(const config::Cluster& cluster)
      : keys_(cluster.name), revisions_(cluster.shards) {}

  const Keyspace& keys() const { return keys_; }
  std::size_t shards() const { return revisions_.size(); }
  // The `cluster` key's value, on which every proposal is conditional.
  const std::string& identity() const { return identity_; }
  // The highest revision of etcd that any answer has shown.
  replication::Revision newest() const { return newest_; }
  bool is_alive(const NodeName& node) const { return alive_.contains(node); }
  // Null until one has been seen.
  const Members& membership() const { return membership_; }
  bool is_lost() const { return lost_; }

  // Listings are read through etcd's log.
  // Takes the first listing of all keys. An empty `cluster_id` adopts the one listed.
  Result<Joined> join(const Value& listing, const std::string& cluster_id);
  // Reports the live nodes, and from then on every event.
  void start(Listener listener);

  // A later listing of all keys.
  void on_listing(const Value& listing);
  // A watch's events, in order.
  void on_changes(const Array& changes);
  // A read of the `cluster` key, sent when `newest()` was `known`. The first takes an ordinary one,
  // and is false if that shows a loss, which it may by being stale. The second takes one that went
  // through etcd's log, and reports the loss.
  bool accepts_cluster_key(const Value& response, replication::Revision known);
  void on_cluster_key(const Value& response, replication::Revision known);
  // A read or a write of the `membership` key. It is kept and reported if it is the newest.
  Status on_membership(const KeyValue& pair);
  // A proposal that lost, with the read of its record. Nothing if that shows the records are lost.
  std::optional<replication::Lease> winner_over(const replication::Proposal& proposal,
                                                const Value& response);

  void confirm(std::vector<replication::Lease> leases);
  void unanswered(std::vector<replication::Proposal> proposals);

 private:
  Result<std::vector<replication::Lease>> read_listing(const Value& listing);
  Status check_cluster_key(const Value& response, replication::Revision known);
  Status check_identity(const std::vector<KeyValue>& pairs);
  Result<replication::Lease> read_lease(ShardId shard, const KeyValue& pair) const;
  Error gone(std::string_view name, std::string_view fate) const;
  void remember(const std::vector<replication::Lease>& leases);
  void report_alive();
  void lose(Error error);

  Keyspace keys_;
  std::string cluster_id_;
  std::string identity_;
  std::vector<replication::Revision> revisions_;
  replication::Revision newest_;
  std::set<NodeName> alive_;
  std::optional<std::set<NodeName>> reported_alive_;
  Members membership_;
  Listener listener_;
  bool lost_ = false;
};

}  // namespace tenure::lease
