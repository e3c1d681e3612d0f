// A simulated machine: a disk, and a process that hosts the real replicas while it is up.
#pragma once

#include <deque>

#include "storage/replication/replica.hpp"
#include "tests/sim/model/fake_disk.hpp"

namespace tenure::sim {

class Cluster;

class Node {
 public:
  Node(Cluster& cluster, NodeName name);

  const NodeName& name() const { return name_; }
  bool is_up() const { return process_ != nullptr; }
  bool is_running() const { return is_up() && !frozen_; }
  // These two are for a node that is up.
  Environment& env() const { return process_->env; }
  Replica& replica(ShardId shard) const { return process_->replicas.at(shard.value); }

  void start();
  // A power cut.
  void crash();
  void freeze() { frozen_ = is_up(); }
  void thaw();

  // Runs `input` in the process, at once or when it thaws, and then carries out the actions.
  // Dropped if the node is down.
  void run(std::function<void()> input);
  // A client's write or read, if this node admits one. The checker hears of it at the gate.
  bool write(ShardId shard);
  bool read(ShardId shard);
  // A request or the scrub reads the shard's whole state.
  void scrub(ShardId shard);
  // Whether an Erase of the shard waits for the disk.
  bool is_erasing(ShardId shard) const;

  FakeDisk disk;
  // The disk is an old copy, and the node has not been seen to catch up since.
  bool rolled_back = false;
  // Added to each batch.
  Millis disk_latency{0};
  bool disk_stalled = false;
  // It says that its disk is slow, whether or not it is.
  bool says_slow = false;
  bool cut_from_coordinator = false;

 private:
  struct Output {
    Epoch epoch;
    Barrier barrier;
    std::function<void()> release;
  };
  struct Process {
    Environment env;
    Millis started_at{0};
    std::deque<Replica> replicas;
    std::vector<std::deque<Output>> gates;
    std::vector<DiskTask> disk_queue;
    bool disk_busy = false;
    // What the log has done, and the state has not.
    std::vector<DiskTask> state_queue;
    bool state_busy = false;
    // The boot of each peer when the link to it was made, and when it was last heard.
    std::map<const Node*, std::pair<Boot, Millis>> links;
  };

  // Like `run`, but later, and only if the process is still the same.
  void later(Millis delay, std::function<void()> input);
  void tick();
  void watch_peers();
  bool lacks_link() const;
  void act();
  void open_gate(Replica& replica);
  void work_disk();
  void work_state();
  void scrub_now_and_then();
  void propose(const Proposal& proposal);

  Cluster* cluster_;
  NodeName name_;
  std::shared_ptr<Process> process_;
  bool frozen_ = false;
  std::uint64_t acts_ = 0;
  std::vector<std::function<void()>> postponed_;
};

}  // namespace tenure::sim
