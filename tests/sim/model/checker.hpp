// Sees everything in a simulated cluster, and throws Violation when a guarantee fails.
#pragma once

#include "tests/sim/model/node.hpp"

namespace tenure::sim {

// What a run has exercised. A simulation that never reaches a case proves nothing about it.
struct Tally {
  std::uint64_t writes = 0;
  std::uint64_t reads = 0;
  std::uint64_t owners = 0;
  std::uint64_t messages = 0;
  std::uint64_t snapshots = 0;
  std::uint64_t wipes = 0;
  std::uint64_t rollbacks = 0;
  std::uint64_t amendments = 0;
  std::uint64_t erasures = 0;
  std::uint64_t recoveries = 0;
  std::uint64_t rotted_rows = 0;
  std::uint64_t rotted_entries = 0;
  std::uint64_t refills = 0;
  std::uint64_t strandings = 0;

  bool operator==(const Tally&) const = default;
  Tally& operator+=(const Tally& other);
};

class Checker {
 public:
  Checker(const Cluster& cluster, std::size_t shards) : cluster_(&cluster), shards_(shards) {}

  std::string new_payload() { return "w" + std::to_string(++payloads_); }
  const std::vector<std::string>& applied(ShardId shard) const {
    return shards_[shard.value].applied;
  }
  Index newest_acknowledged(ShardId shard) const;

  void inspect(const Node& node, const Replica& replica);
  void record_changed(const Lease& lease) const;
  // Before the node issues an Erase.
  void erasing(const Node& node, ShardId shard, bool for_snapshot);
  void acknowledged(ShardId shard, Index index, const std::string& payload);
  void read_answered(Index seen, Index must_see);
  // For a cluster that has healed and gone quiet.
  void check_copies_agree() const;

  Tally tally;

 private:
  struct ShardHistory {
    // The one sequence of which every applied state is a prefix.
    std::vector<std::string> applied;
    std::map<Index, std::string> acknowledged;
    std::map<Epoch, Boot> owners;
    std::map<Boot, Index> inspected;
  };

  void check_stored(const Lease& lease, Index index, const std::string& payload) const;

  const Cluster* cluster_;
  std::vector<ShardHistory> shards_;
  std::uint64_t payloads_ = 0;
};

}  // namespace tenure::sim
