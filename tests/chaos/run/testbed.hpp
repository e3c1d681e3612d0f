// The cluster of a chaos run, and the faults that can be done to it. For the main thread. It throws
// when a wait runs out, when a node ends that should not, and when the stage has failed.
#pragma once

#include <set>

#include "tests/chaos/model/checker.hpp"
#include "tests/chaos/model/schedule.hpp"
#include "tests/chaos/run/disk.hpp"
#include "tests/chaos/run/network.hpp"
#include "tests/chaos/run/stage.hpp"
#include "tests/cluster/harness/cluster.hpp"

namespace tenure::chaos {

inline constexpr std::size_t shard_count = 6;

struct Effect {
  std::string name;
  std::int64_t count = 0;
  // A run that had one of these kinds proves too little if the count is zero.
  std::vector<FaultKind> causes{};
};

class Testbed {
 public:
  // Gives the stage its gateways. Starts no node.
  Testbed(Stage& stage, bool with_network);

  // Of any kind but those that damage files.
  void inject(const Fault& fault);
  // Ends all faults, and launches each node that is not running.
  void heal();
  // Until every node is ready, and sees every shard serving with all its copies.
  void await_whole();
  // Runs `tenure verify`.
  void verify();
  // What the faults have brought about.
  std::vector<Effect> effects();
  // Stops the nodes, and moves their logs, data and config into `folder`.
  void keep_evidence(const std::filesystem::path& folder);

  testing::Cluster& cluster() { return cluster_; }
  // By SIGTERM. Returns when the node has exited with 0.
  void stop(const NodeName& node);
  void await(const std::string& what, const std::function<bool()>& holds);
  void pause(Millis time);
  // Sends a request that is safe to repeat until it is answered. With no user, as the admin.
  Value ask(const std::string& op, const Map& fields = {}, const UserId& user = {});

 private:
  void check();
  void drain(const NodeName& node);
  void break_disk(const Fault& fault, DiskCondition condition);
  void stall_in_flush(const Fault& fault);
  void cut_power(const std::vector<NodeName>& nodes, std::uint64_t dice);
  void partition(const Fault& fault);
  void signal_etcd(int number);
  void begin_stop(const NodeName& node);
  void await_stop(const NodeName& node);
  // Gives its exit code.
  int await_exit(const NodeName& node);

  Stage* stage_;
  testing::Cluster cluster_;
  std::optional<Network> network_;
  std::map<NodeName, Disk> disks_;
  // The faults that have not been healed.
  std::vector<Fault> active_;
  // The nodes that have a reason to exit.
  std::set<NodeName> exiting_;
  Losses losses_;
  std::int64_t stalls_ = 0;
};

}  // namespace tenure::chaos
