#include "cli/store/stopped_cluster.hpp"

#include <spdlog/spdlog.h>
#include <algorithm>
#include <iostream>

#include "cli/client/target.hpp"
#include "storage/replication/takeover.hpp"

namespace tenure::cli {
namespace {

constexpr Millis stopped_probe_timeout{1000};

// A store's lock and etcd's liveness keys say the same, but not of a node that is left out.
Status check_stopped(const config::Config& config, const config::Node& node) {
  client::Url url = gateway_url(config, node);
  // A gateway that speaks TLS answers plain HTTP with 400, whatever is wrong with its certificate.
  url.secure = false;
  const auto health = client::http_get(url, "/healthz", {}, stopped_probe_timeout);
  if (!health || (health->status != 200 && health->status != 400)) return {};
  return Error{Code::bad_request, "node " + node.name + " is running at " + url.authority() +
                                      "; stop every node first"};
}

void say_waiting(const std::string& line) {
  std::cout << line << '\n' << std::flush;
}

}  // namespace

std::vector<Flag> with_stopped_flags(std::vector<Flag> own, StoppedOptions& options) {
  own.insert(own.end(),
             {config_flag(options.config),
              {"--name", &options.names, "NAME", "The node on this host (all are on this host)"},
              {"--wait", &options.wait_seconds, "SECONDS",
               "How long to wait for etcd, and for the other hosts (600)", false, 1, 604800}});
  return own;
}

Result<std::unique_ptr<StoppedCluster>> StoppedCluster::open(
    const StoppedOptions& options, const std::vector<std::string>& without) {
  Result<config::Config> loaded = config::load(options.config);
  if (!loaded) return loaded.error();
  auto cluster = std::make_unique<StoppedCluster>();
  cluster->config_ = *std::move(loaded);
  cluster->patience_ = std::chrono::seconds(options.wait_seconds);
  for (const auto* names : {&options.names, &without}) {
    for (const std::string& name : *names) {
      if (const Result<config::Node> node = cluster->config_.node(name); !node) return node.error();
    }
  }
  for (const config::Node& node : cluster->config_.nodes) {
    if (const Status stopped = check_stopped(cluster->config_, node); !stopped)
      return stopped.error();
    if (std::ranges::count(without, node.name) > 0) continue;
    cluster->present_.push_back(node.name);
    if (options.names.empty() || std::ranges::count(options.names, node.name) > 0)
      cluster->own_.push_back(node);
  }
  cluster->lost_ = without;
  if (const Status chosen = cluster->choose_lenders(options.names); !chosen) return chosen.error();
  if (cluster->present_.empty() || (cluster->own_.empty() && cluster->lenders_.empty()))
    return Error{Code::bad_request, "--without leaves no node on this host to work on"};
  std::ranges::sort(cluster->present_);
  return cluster;
}

// With no `names`, only if the others are no majority: a lost node's disk may be out of order.
Status StoppedCluster::choose_lenders(const std::vector<std::string>& names) {
  std::size_t members = 0;
  for (const config::Node& node : config_.nodes) {
    if (!config_.etcd.managed || !node.etcd_peer) continue;
    ++members;
    const bool is_here = names.empty() || std::ranges::count(names, node.name) > 0;
    if (is_here && std::ranges::count(lost_, node.name) > 0) lenders_.push_back(node);
  }
  if (present_.empty() || (names.empty() && 2 * lenders_.size() < members)) lenders_.clear();
  for (const config::Node& node : lenders_) {
    // Its directory cannot be emptied afterwards, since etcd may need the member in it.
    if (!std::filesystem::exists(node.data / "store")) continue;
    return Error{Code::bad_request, "node " + node.name + " is left out, but " +
                                        node.data.string() +
                                        " has a store; move that directory away, so that the "
                                        "node's etcd member can start afresh"};
  }
  return {};
}

std::vector<NodeName> StoppedCluster::wanted(ShardId shard) const {
  std::vector<NodeName> nodes;
  nodes.reserve(config_.nodes.size());
  for (const config::Node& node : config_.nodes) nodes.push_back(node.name);
  std::ranges::sort(nodes);
  return replication::placement(shard, nodes, config_.cluster.copies);
}

Result<std::unique_ptr<storage::Database>> StoppedCluster::open_store(
    const config::Node& node, const std::filesystem::path& folder) const {
  Result<std::unique_ptr<storage::Database>> store =
      storage::Database::open({folder, node.name, config_.cluster.shards, is_single_node(),
                               config_.storage.cache_bytes, config_.storage.log_bytes});
  if (!store || (*store)->identity().single_node == is_single_node()) return store;
  return Error{Code::bad_request, folder.string() +
                                      " holds the data of a single node; to grow it into this "
                                      "cluster, just start it"};
}

Status StoppedCluster::start_members() {
  // The meeting says what is being waited for.
  spdlog::set_level(spdlog::level::err);
  for (const auto* nodes : {&own_, &lenders_}) {
    for (const config::Node& node : *nodes) {
      std::filesystem::create_directories(node.data);
      auto member = lease::ManagedEtcd::start(config_, node, lost_);
      if (!member) return member.error();
      members_.push_back(*std::move(member));
    }
  }
  return {};
}

Status StoppedCluster::reach_etcd() {
  if (Status started = start_members(); !started) return started;
  return meeting_.emplace(config_, own_.at(0), patience_, say_waiting).open();
}

Status StoppedCluster::lend_members() {
  if (Status started = start_members(); !started) return started;
  return meeting_.emplace(config_, lenders_.at(0), patience_, say_waiting).attend(present_);
}

Status StoppedCluster::refound(const std::vector<std::unique_ptr<storage::Database>>& stores,
                               const std::function<Status(const lease::Refounding&)>& review) {
  lease::Meeting::Agenda agenda{present_, {}, [this](ShardId shard) { return wanted(shard); }};
  for (const auto& store : stores) agenda.own.push_back(inventory_of(*store));
  std::string reviewed;
  agenda.adopt = [&](const lease::Refounding& plan) {
    if (std::exchange(reviewed, plan.cluster_id) != plan.cluster_id) {
      if (Status accepted = review(plan); !accepted) return accepted;
    }
    for (const auto& store : stores) store->set_cluster_id(plan.cluster_id);
    return Status();
  };
  const Result<lease::Refounding> plan = meeting_.value().hold(agenda);
  return plan ? Status() : plan.error();
}

std::size_t count_empty_shards(const lease::Refounding& plan) {
  return static_cast<std::size_t>(
      std::ranges::count(plan.shards, replication::Position{}, &replication::Recovery::last));
}

bool has_store(const config::Node& node) {
  return storage::StoreFolder::contents_of(node.data / "store") !=
         storage::StoreFolder::Holds::nothing;
}

lease::Inventory inventory_of(const storage::Database& store) {
  const storage::Identity& identity = store.identity();
  lease::Inventory inventory{identity.node, identity.cluster_id};
  for (ShardId shard; shard.value < identity.shards; shard = shard.next()) {
    inventory.shards.push_back(
        replication::remains_of({identity.node, identity.store}, store.load(shard)));
  }
  return inventory;
}

}  // namespace tenure::cli
