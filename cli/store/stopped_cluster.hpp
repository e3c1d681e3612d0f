// What `tenure recover` and `tenure restore` share: they work on the data directories of a cluster
// that is not running, either all on this machine or one on each host.
#pragma once

#include "cli/command.hpp"
#include "cluster-config/topology.hpp"
#include "storage/database.hpp"
#include "storage/lease/managed_etcd.hpp"
#include "storage/lease/meeting.hpp"

namespace tenure::cli {

struct StoppedOptions {
  std::string config;
  // The nodes on this host. Empty is all of them.
  std::vector<std::string> names;
  std::int64_t wait_seconds = 600;
};

// A command's `own` flags, and then those that fill in `options`.
std::vector<Flag> with_stopped_flags(std::vector<Flag> own, StoppedOptions& options);

class StoppedCluster {
 public:
  // Refuses if a node's gateway answers. The stores of `without` take no part, but their managed
  // etcd members may.
  static Result<std::unique_ptr<StoppedCluster>> open(const StoppedOptions& options,
                                                      const std::vector<std::string>& without);

  const config::Config& config() const { return config_; }
  bool is_single_node() const { return !is_cluster(config_); }
  // Those on this host whose stores take part. None if it only lends an etcd member.
  const std::vector<config::Node>& own_nodes() const { return own_; }
  std::vector<NodeName> wanted(ShardId shard) const;

  // Creates it if there is none.
  Result<std::unique_ptr<storage::Database>> open_store(const config::Node& node,
                                                        const std::filesystem::path& folder) const;

  // Starts this host's managed members and waits for etcd, which must not have the cluster.
  Status reach_etcd();
  // Then meets the other hosts, gives the stores of `own_nodes` a new cluster id, and writes the
  // records. `review` sees the plan before anything is changed, and may refuse it.
  Status refound(const std::vector<std::unique_ptr<storage::Database>>& stores,
                 const std::function<Status(const lease::Refounding&)>& review);
  // In place of those two, with no `own_nodes`: runs the members until etcd has the cluster.
  Status lend_members();

 private:
  Status choose_lenders(const std::vector<std::string>& names);
  Status start_members();

  config::Config config_;
  Millis patience_{0};
  std::vector<NodeName> present_;
  std::vector<NodeName> lost_;
  std::vector<config::Node> own_;
  // The lost nodes on this host whose etcd members run all the same.
  std::vector<config::Node> lenders_;
  std::vector<std::unique_ptr<lease::ManagedEtcd>> members_;
  std::optional<lease::Meeting> meeting_;
};

// Of any format.
bool has_store(const config::Node& node);
lease::Inventory inventory_of(const storage::Database& store);
// A shard that has ever been served has an entry at least, so these have lost their data.
std::size_t count_empty_shards(const lease::Refounding& plan);

}  // namespace tenure::cli
