#include "tests/sim/model/chaos.hpp"

namespace tenure::sim {
namespace {

// Small limits and short waits, so that trimming, windows and snapshots all happen in seconds.
Shape random_shape(std::uint64_t seed) {
  Timeline dice(~seed);
  Shape shape{.nodes = dice.chance(75) ? 3U : 5U, .shards = 1 + dice.below(2)};
  Settings& settings = shape.settings;
  settings.copies = shape.nodes == 5 && dice.chance(40) ? 5 : 3;
  settings.min_copies = settings.copies == 5 ? 2 + dice.below(2) : 2;
  settings.log_bytes = 200U << dice.below(5);
  settings.message_bytes = 64U << dice.below(4);
  settings.window_bytes = settings.message_bytes << dice.below(4);
  settings.slow_copy_after = Millis{300} + dice.up_to(700);
  settings.takeover_step = dice.up_to(150);
  settings.rebalance_after = Millis{300} + dice.up_to(3000);
  settings.start_grace = dice.up_to(500);
  return shape;
}

class Chaos {
 public:
  explicit Chaos(Cluster& cluster) : cluster_(cluster), dice_(cluster.timeline) {}

  void storm(Millis span) {
    change_weather();
    const std::size_t mean_gap = 100U << dice_.below(4);
    for (const Millis end = dice_.now() + span; dice_.now() < end;) {
      serve_clients(dice_.up_to(2 * mean_gap));
      strike(any_node());
    }
  }

  // The rules survive one lost or outdated disk at a time, so this is for a whole cluster.
  void damage_a_disk() {
    for (Node& node : cluster_.nodes) node.rolled_back = false;
    Node& victim = any_node();
    const FakeDisk old_copy = victim.disk;
    serve_clients(dice_.up_to(600));
    if (!cluster_.is_whole()) return;
    dice_.chance(40) ? cluster_.wipe(victim) : cluster_.roll_back(victim, old_copy);
    if (dice_.chance(60)) victim.start();
    if (dice_.chance(50)) any_node().crash();
  }

  // Clients try every node that believes it is an owner.
  void serve_clients(Millis span) {
    for (const Millis end = dice_.now() + span; dice_.now() < end;) {
      for (Node& node : cluster_.nodes) {
        const ShardId shard{static_cast<std::uint16_t>(dice_.below(cluster_.shape.shards))};
        dice_.chance(60) ? node.write(shard) : node.read(shard);
      }
      dice_.run_for(dice_.up_to(dice_.chance(50) ? 2 : 50));
    }
  }

 private:
  Node& any_node() { return cluster_.nodes[dice_.below(cluster_.nodes.size())]; }

  void change_weather() {
    const auto sometimes = [&](unsigned most) {
      return dice_.chance(50) ? static_cast<unsigned>(dice_.below(most + 1)) : 0U;
    };
    cluster_.weather = {sometimes(10), sometimes(10), sometimes(20), sometimes(5),
                        sometimes(50), sometimes(30), sometimes(50), sometimes(90)};
  }

  // Sets a flag of the node or the cluster for a while.
  void for_a_while(bool& flag, const std::string& what) {
    dice_.tell([&] { return what; });
    flag = true;
    dice_.after(dice_.up_to(2000), [&flag] { flag = false; });
  }

  void strike(Node& node) {
    switch (dice_.below(12)) {
      case 0:
      case 1:
        node.crash();
        return dice_.after(dice_.up_to(dice_.chance(50) ? 30 : 2500), [&node] { node.start(); });
      case 2:
        dice_.tell([&] { return node.name() + " freezes"; });
        node.freeze();
        return dice_.after(dice_.up_to(2000), [&node] { node.thaw(); });
      case 3:
        cluster_.isolate(node);
        return dice_.after(dice_.up_to(2500), [&cluster = cluster_] { cluster.mend_network(); });
      case 4:
        cluster_.cut(node, any_node());
        return dice_.after(dice_.up_to(2500), [&cluster = cluster_] { cluster.mend_network(); });
      case 5:
        return for_a_while(node.disk_stalled, node.name() + "'s disk stalls");
      case 6:
        return for_a_while(node.cut_from_coordinator, node.name() + " loses the coordinator");
      case 7:
        return for_a_while(cluster_.coordinator.down, "the coordinator is down");
      case 8:
        return suspect(node, any_node());
      case 9:
        return drain(node);
      case 10:
        return cut_all_power();
      default:
        return node.start();
    }
  }

  void suspect(Node& node, const Node& other) {
    dice_.tell([&] { return node.name() + " wrongly suspects " + other.name(); });
    if (&node != &other) node.run([&] { node.env().peers[other.name()].linked = false; });
  }

  void drain(Node& node) {
    dice_.tell([&] { return node.name() + " drains"; });
    node.run([&node] { node.env().draining = true; });
    dice_.after(dice_.up_to(1000), [&node] { node.run([&node] { node.env().draining = false; }); });
  }

  void cut_all_power() {
    if (!dice_.chance(30)) return;
    for (Node& node : cluster_.nodes) {
      node.crash();
      dice_.after(dice_.up_to(800), [&node] { node.start(); });
    }
  }

  Cluster& cluster_;
  Timeline& dice_;
};

void check_calm(Cluster& cluster) {
  // Long enough for the last late message, and for each shard to return to its preferred owner.
  cluster.timeline.run_for(Millis{3000} + 7 * cluster.shape.settings.rebalance_after);
  cluster.await_whole();
  const Tally before = cluster.checker.tally;
  for (const Lease& lease : cluster.coordinator.leases()) {
    require(lease.record.owner == lease.record.wanted.front(), "a shard returns to its place");
    cluster.node(lease.record.owner).write(lease.shard);
    cluster.node(lease.record.owner).read(lease.shard);
  }
  cluster.timeline.run_for(Millis{500});
  const Tally after = cluster.checker.tally;
  require(after.writes == before.writes + cluster.shape.shards &&
              after.reads == before.reads + cluster.shape.shards,
          "a healed cluster answers writes and reads");
  cluster.checker.check_copies_agree();
  cluster.timeline.run_for(Millis{500});
  require(cluster.checker.tally.messages == after.messages, "an idle shard costs no traffic");
}

}  // namespace

Tally run_seed(std::uint64_t seed, std::function<void(Millis, const std::string&)> trace) {
  Cluster cluster(seed, random_shape(seed));
  cluster.timeline.trace = std::move(trace);
  Chaos chaos(cluster);
  for (Node& node : cluster.nodes) {
    cluster.timeline.after(cluster.timeline.up_to(600), [&node] { node.start(); });
  }
  for (int round = 0; round < 3; ++round) {
    if (round > 0) chaos.damage_a_disk();
    chaos.storm(Millis{4000});
    cluster.heal();
    chaos.serve_clients(Millis{300});
    cluster.await_whole();
  }
  check_calm(cluster);
  return cluster.checker.tally;
}

}  // namespace tenure::sim
