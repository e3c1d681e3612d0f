// Simulated nodes on a simulated network. A story test steers it by hand; chaos.hpp by chance.
#pragma once

#include <set>

#include "tests/sim/model/checker.hpp"
#include "tests/sim/model/fake_coordinator.hpp"

namespace tenure::sim {

struct Shape {
  // They are named "a", "b", and so on.
  std::size_t nodes = 3;
  std::size_t shards = 1;
  Settings settings;
  // The last ones are not members at first.
  std::size_t spares = 0;
  // The nodes take turns at these. With 0 they have none.
  std::size_t zones = 0;
};

class Cluster {
 public:
  // No node is started.
  Cluster(std::uint64_t seed, const Shape& cluster_shape);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  Node& node(const NodeName& name) { return nodes.at(name.front() - 'a'); }
  const Node& node(const NodeName& name) const { return nodes.at(name.front() - 'a'); }

  // Drops what `from` sends to `to`.
  void cut(const Node& from, const Node& to);
  void isolate(const Node& node);
  void mend_network() { cuts_.clear(); }
  bool reaches(const Node& from, const Node& to) const { return !cuts_.contains({&from, &to}); }
  void send(const Node& from, Outgoing outgoing);

  // Each of these cuts the node's power first.
  void wipe(Node& node);
  void roll_back(Node& node, const FakeDisk& old_copy);
  // These two go unnoticed until the node reads what they have damaged.
  void rot_row(Node& node, ShardId shard, Index index);
  void rot_entry(Node& node, ShardId shard);

  // What a node says of itself when it joins.
  NodeEntry entry_of(const Node& node) const;
  void amend(const Amendment& amendment, const std::string& what);
  // Rule 12: stops every node, and gives a new coordinator records that are made from their disks.
  void recover();

  // Ends every fault, and starts the nodes that are down.
  void heal();
  // Every node is up, and every shard is served and has the planned copies and no other, each
  // undamaged and known to be current.
  bool is_whole() const;
  // Runs until the cluster is whole. A Stall if that takes a simulated minute.
  void await_whole();
  // For a whole cluster with no clients: lets the copies apply what they have, and compares them.
  void check_copies_agree();

  const Shape shape;
  Timeline timeline;
  Weather weather;
  FakeCoordinator coordinator;
  Checker checker;
  std::deque<Node> nodes;

 private:
  void notify(Node& node, std::function<void()> news);
  // Where every in-sync copy is damaged, and no whole one can catch up from the owner's log.
  void replace_stranded_rows();

  std::set<std::pair<const Node*, const Node*>> cuts_;
};

}  // namespace tenure::sim
