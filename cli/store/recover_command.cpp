#include <algorithm>
#include <iostream>
#include <map>
#include <set>

#include "cli/store/stopped_cluster.hpp"
#include "cli/store/store_commands.hpp"
#include "cli/table.hpp"

namespace tenure::cli {
namespace {

struct RecoverOptions {
  StoppedOptions stopped;
  std::vector<std::string> without;
  bool accept_loss = false;
};

// Whatever was acknowledged is on at least `min_copies` stores, so fewer than that may be missing.
Result<std::string> judge_missing(const RecoverOptions& options, std::size_t min_copies) {
  const std::set<std::string> missing(options.without.begin(), options.without.end());
  if (missing.empty())
    return "Every node of the file has its store, so nothing that was acknowledged is lost, beyond "
           "what any salvage has lost.";
  std::string names;
  for (const std::string& name : missing) names += (names.empty() ? "" : ", ") + name;
  const std::string rejoin = " If the data directory of " + names +
                             " still has a store, empty it before the node starts again.";
  if (missing.size() < min_copies) {
    return "Without " + names + " nothing that was acknowledged is lost, since it is on at least " +
           std::to_string(min_copies) + " stores." + rejoin;
  }
  const std::string risk = "a shard that was in sync only on " + names +
                           " loses its latest changes or all its data, which can double or lose "
                           "a profile that was on its way between shards";
  if (options.accept_loss) return "Data may be lost: " + risk + "." + rejoin;
  return Error{Code::bad_request,
               risk + "; bring a store back, restore a backup, or give --accept-loss"};
}

void print_recovery(const lease::Refounding& plan) {
  std::map<Row, int> counts;
  for (const replication::Recovery& shard : plan.shards) {
    std::set<NodeName> behind;
    for (const replication::Member& member : shard.behind) behind.insert(member.node);
    std::string names;
    for (const NodeName& name : behind) names += (names.empty() ? "" : " ") + name;
    ++counts[{shard.last.index == 0 ? "(empty)" : shard.source.node, names.empty() ? "-" : names}];
  }
  std::vector<Row> rows{{"SHARDS", "TAKEN FROM", "TO CATCH UP"}};
  for (const auto& [kind, count] : counts)
    rows.push_back({std::to_string(count), kind[0], kind[1]});
  std::cout << "Writing the records of " << plan.shards.size() << " shards at epoch "
            << plan.epoch.value << ":\n\n"
            << to_table(rows) << '\n'
            << std::flush;
}

Result<std::unique_ptr<storage::Database>> open_survivor(const StoppedCluster& cluster,
                                                         const config::Node& node) {
  const Error missing{Code::bad_request,
                      node.data.string() + " holds no data of node " + node.name +
                          "; give --without " + node.name +
                          " if that is lost, or run this on each host with --name"};
  if (!has_store(node)) return missing;
  Result<std::unique_ptr<storage::Database>> store = cluster.open_store(node, node.data / "store");
  if (store && ((*store)->identity().cluster_id.empty() || (*store)->identity().single_node))
    return missing;
  return store;
}

Status run_recover(const RecoverOptions& options) {
  const auto opened = StoppedCluster::open(options.stopped, options.without);
  if (!opened) return opened.error();
  StoppedCluster& cluster = **opened;
  if (cluster.is_single_node())
    return Error{Code::bad_request, "a single node has no etcd to lose; just start it"};
  const Result<std::string> verdict = judge_missing(options, cluster.config().cluster.min_copies);
  if (!verdict) return verdict.error();
  if (cluster.own_nodes().empty()) {
    Status lent = cluster.lend_members();
    if (lent)
      std::cout << "etcd has the cluster. Keep this host's data directory, and start the nodes.\n";
    return lent;
  }
  std::vector<std::unique_ptr<storage::Database>> stores;
  for (const config::Node& node : cluster.own_nodes()) {
    Result<std::unique_ptr<storage::Database>> store = open_survivor(cluster, node);
    if (!store) return store.error();
    stores.push_back(*std::move(store));
  }
  if (Status reached = cluster.reach_etcd(); !reached) return reached;
  const auto review = [&](const lease::Refounding& plan) -> Status {
    const std::size_t empty = count_empty_shards(plan);
    const std::string gone = std::to_string(empty) + " shards are on none of these stores";
    if (empty > 0 && !options.accept_loss) {
      return Error{Code::bad_request, gone +
                                          "; list every node of the cluster in the config file, "
                                          "or give --accept-loss to start them empty"};
    }
    std::cout << (empty > 0 ? "Data is lost: " + gone + ", and start empty.\n" : "");
    if (empty == 0 || !options.without.empty()) std::cout << *verdict << '\n';
    print_recovery(plan);
    return {};
  };
  if (Status done = cluster.refound(stores, review); !done) return done;
  std::cout << "Recovered. Start the nodes.\n";
  return {};
}

}  // namespace

Command recover_command() {
  const auto options = std::make_shared<RecoverOptions>();
  return {
      "recover", "Rebuild etcd's records from the nodes' data, after etcd has lost them",
      R"(Stop every node first. With the nodes on several hosts, run it on all of them at once,
each with its --name. It changes no game data, and is safe to interrupt and to run again.
If two nodes that ran a managed etcd are lost, run it on the host of one of them too.

Example:
  tenure recover --config cluster.toml
  tenure recover --config cluster.toml --name a --without c)",
      with_stopped_flags({{"--without", &options->without, "NAME", "A node whose data is lost too"},
                          {"--accept-loss", &options->accept_loss, "",
                           "Go on although so many are lost that acknowledged changes may be"}},
                         options->stopped),
      [options] { return run_recover(*options); }};
}

}  // namespace tenure::cli
