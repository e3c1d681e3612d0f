#include "tests/sim/model/cluster.hpp"

#include "storage/replication/planner.hpp"
#include "storage/replication/recovery.hpp"
#include "storage/replication/takeover.hpp"

namespace tenure::sim {

Cluster::Cluster(std::uint64_t seed, const Shape& cluster_shape)
    : shape(cluster_shape),
      timeline(seed),
      coordinator(timeline, weather, shape.shards),
      checker(*this, shape.shards) {
  for (std::size_t i = 0; i < shape.nodes; ++i) {
    nodes.emplace_back(*this, NodeName(1, static_cast<char>('a' + i)));
  }
  Membership founders;
  std::vector<NodeName> names;
  names.reserve(shape.nodes);
  for (std::size_t i = 0; i < shape.nodes - shape.spares; ++i) {
    names.push_back(founders.nodes.emplace_back(entry_of(nodes[i])).name);
  }
  for (const Lease& lease : coordinator.leases()) {
    founders.plan.push_back(placement(lease.shard, names, shape.settings.copies));
  }
  founders.plan = replan(founders);
  coordinator.found(std::move(founders));

  coordinator.on_change = [this](const Lease& lease) {
    checker.record_changed(lease);
    for (Node& watcher : nodes) {
      notify(watcher, [&watcher, lease] { watcher.replica(lease.shard).confirmed(lease); });
    }
  };
  coordinator.on_amended = [this] {
    for (Node& watcher : nodes) {
      notify(watcher, [&watcher, newer = coordinator.membership()] {
        if (newer->revision > watcher.env().membership->revision) watcher.env().membership = newer;
      });
    }
  };
}

// A watch is slow at times, and resumes after an outage, but misses nothing.
void Cluster::notify(Node& node, std::function<void()> news) {
  const bool slow = node.cut_from_coordinator || timeline.chance(weather.delay_watch);
  timeline.after(timeline.up_to(slow ? 2000 : 5), [this, &node, input = std::move(news),
                                                   from = coordinator.generation()]() mutable {
    if (from != coordinator.generation()) return;
    node.cut_from_coordinator ? notify(node, std::move(input)) : node.run(std::move(input));
  });
}

NodeEntry Cluster::entry_of(const Node& node) const {
  const auto position = static_cast<std::size_t>(node.name().front() - 'a');
  return {.name = node.name(),
          .zone = shape.zones == 0 ? "" : std::to_string(position % shape.zones),
          .store = node.disk.id(),
          .copies = shape.settings.copies};
}

void Cluster::amend(const Amendment& amendment, const std::string& what) {
  if (!coordinator.amend(amendment)) return;
  timeline.tell([&] { return what; });
  ++checker.tally.amendments;
}

void Cluster::recover() {
  // A store that does not open is left out.
  for (Node& each : nodes) each.disk.has_damaged_log() ? wipe(each) : each.crash();
  timeline.tell([] { return "the coordinator's data is lost, and recovered from the disks"; });
  std::vector<Record> records;
  for (const Lease& lost : coordinator.leases()) {
    std::vector<Remains> stores;
    stores.reserve(nodes.size());
    for (const Node& each : nodes) {
      stores.push_back(
          remains_of({each.name(), each.disk.id()}, each.disk.synced(lost.shard).stored()));
    }
    const std::optional<Recovery> plan = plan_recovery(
        stores, coordinator.membership()->plan[lost.shard.value], shape.settings.min_copies);
    require(plan.has_value(), "some disk has a whole copy");
    records.push_back(plan->record);
  }
  coordinator.replace(records);
  ++checker.tally.recoveries;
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
  auto deliver = [this, &to, &from, sent_in = coordinator.generation(),
                  message = std::move(outgoing.message)]() mutable {
    if (sent_in != coordinator.generation()) return;
    to.run([&to, &from, taken = std::move(message)]() mutable {
      Replica& replica = to.replica(taken.shard);
      replica.receive(from.name(), std::move(taken));
    });
  };
  if (timeline.chance(weather.repeat_message)) timeline.after(timeline.up_to(3000), deliver);
  timeline.after(timeline.chance(weather.delay_message) ? timeline.up_to(600) : Millis{1},
                 std::move(deliver));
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
  node.disk.restart();
  node.rolled_back = true;
  ++checker.tally.rollbacks;
}

void Cluster::rot_row(Node& node, ShardId shard, Index index) {
  timeline.tell([&] {
    return node.name() + " has row " + std::to_string(index) + " of shard " +
           std::to_string(shard.value) + " rot";
  });
  node.disk.rot_row(shard, index);
  ++checker.tally.rotted_rows;
}

void Cluster::rot_entry(Node& node, ShardId shard) {
  if (!node.disk.rot_entry(shard, timeline)) return;
  timeline.tell([&] { return node.name() + " has an entry of its log rot"; });
  ++checker.tally.rotted_entries;
}

void Cluster::heal() {
  timeline.tell([] { return "all faults end"; });
  weather = {};
  coordinator.down = false;
  mend_network();
  for (Node& each : nodes) {
    each.disk_stalled = each.says_slow = each.cut_from_coordinator = false;
    each.thaw();
    each.start();
    each.env().draining = false;
    if (coordinator.membership()->find(each.name()) == nullptr) continue;
    amend(amendments::drain(each.name(), false), each.name() + " is no longer drained");
  }
}

bool Cluster::is_whole() const {
  if (!std::ranges::all_of(nodes, &Node::is_running)) return false;
  return std::ranges::all_of(coordinator.leases(), [&](const Lease& lease) {
    const Record& record = lease.record;
    const auto is_sound = [&](const NodeName& name) {
      const Node& holder = node(name);
      return record.lists(holder.env().self) && holder.replica(lease.shard).is_current() &&
             !holder.disk.synced(lease.shard).is_damaged() && !holder.disk.has_damaged_log();
    };
    return record.wanted == coordinator.membership()->plan[lease.shard.value] &&
           record.in_sync.size() == record.wanted.size() &&
           std::ranges::all_of(record.wanted, is_sound) &&
           node(record.owner).replica(lease.shard).serving() == record.epoch;
  });
}

// Rule 13 keeps such a whole copy, and cannot use it. So the operator deletes or restores what is
// damaged.
void Cluster::replace_stranded_rows() {
  for (const Lease& lease : coordinator.leases()) {
    Node& owner = node(lease.record.owner);
    const auto is_of_no_use = [&](const Node& other) {
      const ShardImage& image = other.disk.synced(lease.shard);
      const Position base = owner.disk.synced(lease.shard).base;
      const bool has_base = image.base.index >= base.index ||
                            std::ranges::count(image.entries, base, &Entry::position) > 0;
      return image.is_damaged() || !lease.record.mentions(other.name()) ||
             (!lease.record.lists({other.name(), other.disk.id()}) && !has_base);
    };
    if (!owner.disk.synced(lease.shard).is_damaged() || !std::ranges::all_of(nodes, is_of_no_use))
      continue;
    timeline.tell([&] { return "an operator replaces the damaged rows of " + owner.name(); });
    owner.disk.mend_rows(lease.shard, checker.applied(lease.shard));
    owner.run([&] { owner.replica(lease.shard).set_damaged(false); });
    ++checker.tally.strandings;
  }
}

void Cluster::check_copies_agree() {
  timeline.run_for(shape.settings.run_time + Millis{100});
  checker.check_copies_agree();
}

void Cluster::await_whole() {
  const Millis deadline = timeline.now() + Millis{60000};
  while (!is_whole()) {
    if (deadline - timeline.now() < Millis{30000}) replace_stranded_rows();
    expect(timeline.now() < deadline, "the cluster becomes whole once faults stop");
    timeline.run_for(Millis{50});
  }
}

}  // namespace tenure::sim
