#include "tests/sim/model/node.hpp"

#include "tests/sim/model/cluster.hpp"

namespace tenure::sim {

Node::Node(Cluster& cluster, NodeName name)
    : disk(StoreId{cluster.timeline.bits()}, cluster.shape.shards),
      cluster_(&cluster),
      name_(std::move(name)) {}

void Node::start() {
  if (is_up()) return;
  // Its start finds the damage, and sets the store aside.
  if (disk.has_damaged_log()) cluster_->wipe(*this);
  cluster_->timeline.tell([&] { return name_ + " starts"; });
  process_ = std::make_shared<Process>();
  process_->started_at = cluster_->timeline.now();
  env() = {cluster_->shape.settings, {name_, disk.id()}, Boot{cluster_->timeline.bits()}};
  env().membership = cluster_->coordinator.membership();
  for (const Node& node : cluster_->nodes) {
    env().nodes.push_back(node.name());
    if (&node != this) env().peers[node.name()] = {};
  }
  for (const Lease& lease : cluster_->coordinator.leases()) {
    process_->replicas.emplace_back(env(), disk.synced(lease.shard).stored(), lease);
    process_->gates.emplace_back();
  }
  later(Millis{0}, [this] { tick(); });
}

void Node::crash() {
  if (!is_up()) return;
  cluster_->timeline.tell([&] { return name_ + " loses power"; });
  // Some of what was queued may have reached the disk.
  process_->disk_queue.resize(cluster_->timeline.below(process_->disk_queue.size() + 1));
  for (const DiskTask& task : process_->disk_queue) disk.log(task);
  disk.restart();
  process_.reset();
  frozen_ = false;
  postponed_.clear();
}

void Node::thaw() {
  frozen_ = false;
  for (auto& input : std::exchange(postponed_, {})) run(std::move(input));
}

void Node::run(std::function<void()> input) {
  if (!is_up()) return;
  if (frozen_) return postponed_.push_back(std::move(input));
  env().now = cluster_->timeline.now() - process_->started_at;
  input();
  act();
}

void Node::later(Millis delay, std::function<void()> input) {
  cluster_->timeline.after(
      delay, [this, process = std::weak_ptr(process_), work = std::move(input)]() mutable {
        if (!process.expired()) run(std::move(work));
      });
}

void Node::tick() {
  watch_peers();
  scrub_now_and_then();
  later(Millis{20}, [this] { tick(); });
}

bool Node::is_erasing(ShardId shard) const {
  const auto erases = [&](const DiskTask& task) {
    return task.shard == shard && std::holds_alternative<Erase>(task.work);
  };
  return std::ranges::any_of(process_->disk_queue, erases) ||
         std::ranges::any_of(process_->state_queue, erases);
}

void Node::scrub(ShardId shard) {
  // What is being erased is not reported again.
  if (disk.shown(shard).is_damaged() && !is_erasing(shard)) replica(shard).set_damaged(true);
}

void Node::scrub_now_and_then() {
  Timeline& timeline = cluster_->timeline;
  if (!timeline.chance(cluster_->weather.scrub)) return;
  const ShardId shard{static_cast<std::uint16_t>(timeline.below(cluster_->shape.shards))};
  scrub(shard);
  const std::set<Index>& unreadable = disk.synced(shard).unreadable;
  if (!unreadable.empty()) replica(shard).vacate(*unreadable.rbegin(), true);
}

// A link needs both directions. A dead peer is noticed at once, and a silent one after a while.
void Node::watch_peers() {
  const Millis now = env().now;
  env().alive = !cut_from_coordinator;
  env().slow = says_slow;
  // Both are in the order of their names.
  auto known = env().peers.begin();
  for (const Node& other : cluster_->nodes) {
    if (&other == this) continue;
    Peer& peer = (known++)->second;
    auto& [boot, heard_at] = process_->links[&other];
    const bool heard =
        other.is_running() && cluster_->reaches(*this, other) && cluster_->reaches(other, *this);
    if (heard) heard_at = now;
    if (peer.linked) {
      peer.linked = other.is_up() && other.env().boot == boot && now - heard_at < Millis{400};
    } else if (heard) {
      peer = {true, peer.link_number + 1, now, other.disk.id()};
      boot = other.env().boot;
    }
    if (heard) peer.draining = other.env().draining;
    if (heard) peer.slow = other.env().slow;
    if (heard) peer.lacks_link = other.lacks_link();
    if (!cut_from_coordinator) peer.alive = !other.cut_from_coordinator;
  }
}

bool Node::lacks_link() const {
  return std::ranges::any_of(cluster_->nodes, [&](const Node& other) {
    return &other != this && other.is_running() && !env().peer(other.name()).linked;
  });
}

void Node::act() {
  for (Replica& replica : process_->replicas) {
    // A real node takes the short way only after some inputs. Here it may follow any.
    if (++acts_ % 3 == 0) {
      replica.advance_log();
    } else {
      replica.advance();
    }
    cluster_->checker.inspect(*this, replica);
    open_gate(replica);
  }
  Actions& actions = env().actions;
  for (Outgoing& outgoing : actions.messages) cluster_->send(*this, std::move(outgoing));
  for (DiskTask& task : actions.disk) {
    const auto* erase = std::get_if<Erase>(&task.work);
    if (erase != nullptr) cluster_->checker.erasing(*this, task.shard, erase->partial);
    process_->disk_queue.push_back(std::move(task));
  }
  for (const Proposal& proposal : actions.proposals) propose(proposal);
  actions.messages.clear();
  actions.disk.clear();
  actions.proposals.clear();
  work_disk();
  work_state();
}

void Node::open_gate(Replica& replica) {
  std::deque<Output>& gate = process_->gates[replica.lease().shard.value];
  if (gate.empty()) return;
  std::erase_if(gate, [&](const Output& output) { return output.epoch != replica.serving(); });
  for (; !gate.empty() && replica.passed(gate.front().barrier); gate.pop_front()) {
    gate.front().release();
  }
}

void Node::work_disk() {
  if (process_->disk_busy || process_->disk_queue.empty() || disk_stalled) return;
  process_->disk_busy = true;
  Timeline& timeline = cluster_->timeline;
  const bool stalls = timeline.chance(cluster_->weather.stall_disk);
  later(disk_latency + timeline.up_to(stalls ? 800 : 4),
        [this, count = process_->disk_queue.size()] {
          std::vector<DiskTask>& queue = process_->disk_queue;
          for (std::size_t i = 0; i < count; ++i) {
            disk.log(queue[i]);
            env().done = queue[i].ticket;
            process_->state_queue.push_back(std::move(queue[i]));
          }
          queue.erase(queue.begin(), queue.begin() + static_cast<std::ptrdiff_t>(count));
          process_->disk_busy = false;
        });
}

void Node::work_state() {
  if (process_->state_busy || process_->state_queue.empty()) return;
  process_->state_busy = true;
  Timeline& timeline = cluster_->timeline;
  later(timeline.up_to(timeline.chance(cluster_->weather.stall_disk) ? 400 : 2), [this] {
    process_->state_busy = false;
    for (const DiskTask& task : std::exchange(process_->state_queue, {})) {
      env().readable = task.ticket;
      std::optional<DiskRead> result = disk.show(task);
      if (!result) continue;
      const auto deliver = [this, read = *std::move(result)] { replica(read.shard).receive(read); };
      std::holds_alternative<Check>(task.work) ? later(cluster_->timeline.up_to(100), deliver)
                                               : deliver();
    }
  });
}

void Node::propose(const Proposal& proposal) {
  const auto answer = [this, proposal,
                       process = std::weak_ptr(process_)](const std::optional<Lease>& lease) {
    if (process.expired()) return;
    run([=, this] {
      Replica& proposer = replica(proposal.shard);
      lease ? proposer.confirmed(*lease) : proposer.unanswered(proposal.compared);
    });
  };
  if (cut_from_coordinator) {
    cluster_->timeline.after(Millis{250}, [answer] { answer(std::nullopt); });
  } else {
    cluster_->coordinator.propose(proposal, answer);
  }
}

bool Node::write(ShardId shard) {
  if (!is_running() || !replica(shard).admitting()) return false;
  run([&] {
    const std::string payload = cluster_->checker.new_payload();
    const Barrier barrier = replica(shard).append(std::make_shared<const std::string>(payload));
    process_->gates[shard.value].push_back(
        {*replica(shard).serving(), barrier,
         [=, this] { cluster_->checker.acknowledged(shard, barrier.index, payload); }});
  });
  return true;
}

bool Node::read(ShardId shard) {
  if (!is_running() || !replica(shard).admitting()) return false;
  run([&] {
    const Barrier barrier = replica(shard).confirm();
    const Index must_see = cluster_->checker.newest_acknowledged(shard);
    process_->gates[shard.value].push_back(
        {*replica(shard).serving(), barrier,
         [=, this] { cluster_->checker.read_answered(barrier.index, must_see); }});
  });
  return true;
}

}  // namespace tenure::sim
