#include "tests/sim/model/cluster.hpp"

namespace tenure::sim {

Cluster::Cluster(std::uint64_t seed, const Shape& cluster_shape)
    : shape(cluster_shape),
      timeline(seed),
      coordinator(timeline, weather, shape.shards),
      checker(*this, shape.shards) {
  for (std::size_t i = 0; i < shape.nodes; ++i) {
    nodes.emplace_back(*this, NodeName(1, static_cast<char>('a' + i)));
  }
  coordinator.on_change = [this](const Lease& lease) {
    checker.record_changed(lease);
    for (Node& watcher : nodes) notify(watcher, lease);
  };
}

// A watch is slow at times, and resumes after an outage, but misses nothing.
void Cluster::notify(Node& node, const Lease& lease) {
  const bool slow = node.cut_from_coordinator || timeline.chance(weather.delay_watch);
  timeline.after(timeline.up_to(slow ? 2000 : 5), [this, &node, lease] {
    if (node.cut_from_coordinator) return notify(node, lease);
    node.run([&node, lease] { node.replica(lease.shard).confirmed(lease); });
  });
}

void Cluster::cut(const Node& from, const Node& to) {
  timeline.tell([&] { return from.name() + " cannot reach " + to.name(); });
  cuts_.emplace(&from, &to);
}

void Cluster::isolate(const Node& node) {
  for (const Node& other : nodes) {
    if (&other == &node) continue;
    cut(node, other);
    cut(other, node);
  }
}

// Worse than a real link: messages overtake each other, repeat, and outlive both ends' processes.
void Cluster::send(const Node& from, Outgoing outgoing) {
  ++checker.tally.messages;
  const auto* piece = std::get_if<SnapshotPiece>(&outgoing.message.body);
  if (piece != nullptr && piece->last) ++checker.tally.snapshots;
  Node& to = node(outgoing.to);
  if (!reaches(from, to) || timeline.chance(weather.lose_message)) return;
  const auto deliver = [&to, &from, message = std::move(outgoing.message)] {
    to.run([&to, &from, message] { to.replica(message.shard).receive(from.name(), message); });
  };
  if (timeline.chance(weather.repeat_message)) timeline.after(timeline.up_to(3000), deliver);
  timeline.after(timeline.chance(weather.delay_message) ? timeline.up_to(600) : Millis{1}, deliver);
}

void Cluster::wipe(Node& node) {
  node.crash();
  timeline.tell([&] { return node.name() + " loses its disk"; });
  node.disk = FakeDisk(StoreId{timeline.bits()}, shape.shards);
  ++checker.tally.wipes;
}

void Cluster::roll_back(Node& node, const FakeDisk& old_copy) {
  node.crash();
  timeline.tell([&] { return node.name() + " gets an old copy of its disk"; });
  node.disk = old_copy;
  node.disk.lose_power(timeline);
  node.rolled_back = true;
  ++checker.tally.rollbacks;
}

void Cluster::heal() {
  timeline.tell([] { return "all faults end"; });
  weather = {};
  coordinator.down = false;
  mend_network();
  for (Node& each : nodes) {
    each.disk_stalled = each.cut_from_coordinator = false;
    each.thaw();
    each.start();
    each.env().draining = false;
  }
}

bool Cluster::is_whole() const {
  if (!std::ranges::all_of(nodes, &Node::is_running)) return false;
  return std::ranges::all_of(coordinator.leases(), [&](const Lease& lease) {
    const Record& record = lease.record;
    const auto is_sound = [&](const NodeName& name) {
      const Node& holder = node(name);
      return record.lists(holder.env().self) && holder.replica(lease.shard).is_current();
    };
    return record.epoch > Epoch{0} && std::ranges::all_of(record.wanted, is_sound) &&
           node(record.owner).replica(lease.shard).serving() == record.epoch;
  });
}

void Cluster::await_whole() {
  const Millis deadline = timeline.now() + Millis{60000};
  while (!is_whole()) {
    require(timeline.now() < deadline, "the cluster becomes whole once faults stop");
    timeline.run_for(Millis{50});
  }
}

}  // namespace tenure::sim
