#include "actors/node.hpp"

#include <spdlog/spdlog.h>

#include "actors/admin/node_metrics.hpp"
#include "actors/admin/script_errors.hpp"
#include "actors/admin/stores/store_service.hpp"
#include "actors/gateway/transport/options.hpp"
#include "actors/gateways.hpp"
#include "actors/kinds/addresses.hpp"
#include "actors/kinds/all.hpp"
#include "actors/kinds/code/updater.hpp"
#include "actors/kinds/declare.hpp"
#include "actors/kinds/world/members/roster.hpp"
#include "actors/links/founding.hpp"
#include "actors/node/disk/disk_watch.hpp"
#include "actors/plugins/lifecycle.hpp"
#include "actors/protocol/clocks.hpp"
#include "actors/startup_checks.hpp"
#include "actors/threads/durable_actor.hpp"

#include "actors/plugins/service_client.hpp"
#include "actors/threads/mailbox.hpp"
#include "actors/threads/node_actor.hpp"
#include "cluster-config/topology.hpp"
#include "storage/backup/salvage.hpp"
#include "storage/lease/embedded.hpp"
#include "storage/lease/etcd.hpp"
#include "storage/lease/managed_etcd.hpp"
#include "support/metrics/metrics.hpp"
#include "wire/random.hpp"

namespace tenure::actors {
namespace {

constexpr Millis least_start_grace{1000};
constexpr Millis hand_over_patience{5000};
constexpr Millis last_answers_patience{1000};

replication::Environment environment_of(const config::Config& config,
                                        const storage::Identity& identity,
                                        const lease::Members& members) {
  replication::Environment env{
      {.copies = config.cluster.copies,
       .min_copies = config.cluster.min_copies,
       .log_bytes = config.storage.log_bytes,
       .slow_copy_after = config.timing.slow_copy_after,
       .rebalance_after = config.timing.rebalance_after,
       .start_grace = std::max(config.timing.suspect_after, least_start_grace)},
      {identity.node, identity.store},
      {random_bits()}};
  env.nodes = {identity.node};
  if (members) env.follow(members);
  return env;
}

void await_drain(const auto& mailboxes, Millis patience) {
  std::vector<std::future<void>> ends;
  for (const auto& mailbox : mailboxes) {
    const auto done = std::make_shared<std::promise<void>>();
    ends.push_back(done->get_future());
    mailbox(Drain{[done] { done->set_value(); }});
  }
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (const std::future<void>& end : ends) end.wait_until(deadline);
}

// A node must not start empty where a command has yet to put its data.
Result<std::unique_ptr<storage::Database>> open_own_store(const config::Config& config,
                                                          const config::Node& self) {
  const std::filesystem::path store = self.data / "store";
  const std::filesystem::path draft = self.data / "store.partial";
  std::error_code unknown;
  if (std::filesystem::exists(draft, unknown) &&
      storage::StoreFolder::contents_of(store) == storage::StoreFolder::Holds::nothing) {
    return Error{Code::bad_request,
                 "a restore into " + self.data.string() +
                     " has not finished; run `tenure restore` again, or delete " + draft.string() +
                     " to start empty"};
  }
  if (std::filesystem::exists(storage::Salvage::finished_store(store), unknown)) {
    return Error{Code::bad_request, "a salvage of " + self.data.string() +
                                        " has not finished; run `tenure salvage --keep` again"};
  }
  if (storage::StoreFolder::contents_of(store) == storage::StoreFolder::Holds::older_format) {
    spdlog::info("migrating {} to format {}, which older builds cannot open", store.string(),
                 storage::format_version);
  }
  return storage::Database::open({store, self.name, config.cluster.shards, !is_cluster(config),
                                  config.storage.cache_bytes, config.storage.log_bytes,
                                  config.cluster.copies > 1});
}

// What a node takes from its machine before any actor runs.
struct Resources {
  std::unique_ptr<Poller> poller;
  std::unique_ptr<Loops> loops;
  transport::Options gateway;
  std::unique_ptr<transport::Port> port;
  Socket peer_listener;
  TlsContext tls;
  std::unique_ptr<storage::Database> database;
  lease::Founding founding;
  std::unique_ptr<lease::ManagedEtcd> etcd;
  // Null with no plugin and no webhook.
  std::unique_ptr<Lifecycle> lifecycle;
};

Result<Resources> acquire(const config::Config& config, const config::Node& self, bool open_admin) {
  Resources held;
  held.loops = std::make_unique<Loops>(config.runtime);
  Status status = check_free_space(self.data, config.storage.min_free_bytes);
  const auto keep = [&](auto& slot, auto result) {
    if (result) {
      slot = *std::move(result);
    } else {
      status = result.error();
    }
    return status.ok();
  };
  const bool cluster = is_cluster(config);
  const bool complete =
      status && keep(held.lifecycle, Lifecycle::open(config)) &&
      keep(held.gateway, transport::options_of(config, self, open_admin)) &&
      keep(held.port, transport::listen(self.gateway, held.gateway, held.loops->clients)) &&
      (!cluster || keep(held.peer_listener, listen_on(*self.peer))) &&
      (!cluster || keep(held.poller, Poller::open())) &&
      (!cluster || !config.tls || keep(held.tls, load_tls(*config.tls))) &&
      keep(held.database, open_own_store(config, self)) &&
      (!cluster || keep(held.founding, founding_of(config, *held.database))) &&
      (!cluster || keep(held.etcd, lease::ManagedEtcd::start(config, self)));
  if (!complete) return status.error();
  return held;
}

class RunningNode final : public Node {
 public:
  RunningNode(NodeOptions options, Resources resources)
      : options_(std::move(options)),
        held_(std::move(resources)),
        rosters_(*held_.database),
        parts_{config(),
               all_kinds(),
               options_.games,
               std::bind_front(&Rosters::of, &rosters_),
               [this](ActorId actor) { to_node_(Nudge{std::move(actor)}); },
               held_.database.get(),
               options_.load_code,
               held_.lifecycle.get(),
               {wall_now, steady_now},
               options_.name,
               &service_clients_},
        services_{config(),
                  *held_.database,
                  std::bind_front(&NodeParts::make, &parts_),
                  wall_now,
                  steady_now,
                  {},
                  std::bind_front(&NodeParts::remains_after, &parts_)},
        coordinator_(is_cluster(config())
                         ? lease::connect_etcd(config(), options_.name, held_.founding)
                         : lease::embedded_coordinator(*held_.database)) {
    options_.games.set_awaits_deploys(true);
    for (const config::Service& service : config().services)
      service_clients_.try_emplace(service.name, service, config().limits.nesting);
    threads_.emplace(config().runtime, [this](NodeInput input) { to_node_(std::move(input)); });
    node_actor_ = spawn_node_actor(*threads_, held_.loops->node, pass_, options_.on_fatal);
    to_node_ = mailbox_of<NodeInput>(node_actor_);
    announce_certificates();
    // Until the first view of the cluster says otherwise.
    metrics::gauge("tenure_shards_not_serving", "Shards with no serving owner within reach.")
        .set(config().cluster.shards);
    // Until the node has joined, requests wait in the gateway alone, where they are bounded and
    // time out. The first view of the cluster has them sent again.
    const auto once_joined = [this](NodeInput input) {
      if (joined_) to_node_(std::move(input));
    };
    gateways_.emplace(Gateways::Setup{config(), all_kinds(), options_.name, options_.open_admin,
                                      once_joined, options_.on_fatal},
                      *threads_, *held_.loops, *held_.port);
    disk_watch_.emplace(config().node(options_.name)->data, config().storage.min_free_bytes,
                        options_.on_fatal);
  }

  // Each part stops before the parts that it calls.
  ~RunningNode() override {
    updater_.reset();
    if (HttpPoster* sender = poster()) sender->stop();
    for (auto& [name, client] : service_clients_) client.stop();
    end(node_actor_);
    for (const caf::actor& actor : gateways_->actors()) end(actor);
    held_.port->stop();
    held_.loops->node.stop();
    coordinator_.reset();
    dispatcher_.reset();
    service_.reset();
    shards_.reset();
    threads_->stop();
    to_node_ = nullptr;
    node_actor_ = nullptr;
    gateways_.reset();
    held_.port.reset();
    held_.loops.reset();
    threads_.reset();
  }

  Status join() override try {
    if (Status started = held_.etcd ? held_.etcd->await_start() : Status(); !started)
      return started;
    storage::Database& database = *held_.database;
    const Result<lease::Joined> joined = coordinator_->join(database.identity().cluster_id);
    if (!joined) return joined.error();
    if (is_cluster(config()) && database.identity().single_node) {
      database.grow_into(joined->cluster_id);
      spdlog::info("this node's data is now the cluster's, and is being copied to the others");
    }
    if (database.identity().cluster_id.empty()) database.set_cluster_id(joined->cluster_id);
    const Result<lease::Members> members = coordinator_->enrol(database.identity().store);
    if (!members) return members.error();
    auto shards = storage::ShardSet::open(
        database, environment_of(config(), database.identity(), *members), joined->leases,
        [this](Result<storage::DiskDone> done) {
          to_node_(done ? NodeInput(*std::move(done)) : NodeInput(done.error()));
        },
        {config().storage.scrub_bytes_per_second, config().storage.scrub_interval,
         config().storage.purge_interval});
    if (!shards) return shards.error();
    shards_ = *std::move(shards);
    service_ = make_store_service(*shards_, [this] { to_node_(std::vector<Request>()); });
    service_ = with_services(quick_services(), std::move(service_));
    if (Status linked = is_cluster(config()) ? open_links() : Status(); !linked) return linked;
    dispatcher_.emplace(config(), all_kinds(), *shards_, services_.pending, outlets(), *service_);
    coordinator_->start([this](lease::Event event) { to_node_(std::move(event)); });
    joined_ = true;
    pass_.start(*dispatcher_);
    to_node_(Tick{});
    tick_on(held_.loops->node, tick_interval, node_actor_, NodeInput(Tick{}));
    start_updater();
    return {};
  } catch (const storage::DiskFailure& failure) {
    return failure.error();
  } catch (const storage::Damage& damage) {
    return damage.error();
  }

  void drain() override {
    if (!joined_) return;
    await_drain(std::array{to_node_}, hand_over_patience);
    await_drain(gateways_->mailboxes(), last_answers_patience);
  }

  void reload_certificate() override {
    if (!held_.gateway.certificate) return spdlog::info("the gateway has no certificate to reload");
    if (const Status loaded = held_.gateway.certificate->load(); !loaded) {
      return spdlog::error("{}; the gateway keeps its certificate", loaded.error().message);
    }
    announce_certificates();
    spdlog::info("reloaded the gateway's certificate");
  }

 private:
  const config::Config& config() const { return options_.config; }
  HttpPoster* poster() const { return held_.lifecycle ? held_.lifecycle->poster() : nullptr; }

  void announce_certificates() const {
    const auto& shown = held_.gateway.certificate;
    std::vector<CertificateEnd> all =
        certificate_ends(held_.tls, shown ? shown->current() : tls::Context());
    report_certificates(all);
    if (!all.empty()) to_node_(CertificatesInUse{std::move(all)});
  }

  std::map<std::string_view, QuickService> quick_services() {
    const auto sign_out = [this](const Call& call) {
      const auto* reason = call.input["reason"].get_if<std::string>();
      gateways_->tell_all(
          SignOut{call.user, reason != nullptr ? std::optional(*reason) : std::nullopt});
      return to_msgpack(Map{});
    };
    const auto ban = [this](const Call& call) {
      gateways_->apply(*unpack<Ban>(call.input["ban"].as<Binary>().bytes));
      return to_msgpack(Map{});
    };
    return {{metrics_service, [this](const Call&) { return metrics_of(options_.name); }},
            {sign_out_service, sign_out},
            {ban_service, ban}};
  }

  void read_alarms(const AlarmRead& read) {
    threads_->worker_of(read.shard).post([this, read] {
      try {
        to_node_(read.run(*held_.database));
      } catch (const storage::DiskFailure& failure) {
        to_node_(failure.error());
      }
    });
  }

  void start_updater() {
    updater_.emplace(UpdaterSetup{config(), options_.name, options_.games, options_.load_code,
                                  options_.folder_wins,
                                  std::bind_front(&Gateways::submit, &*gateways_),
                                  [this] { to_node_(Nudge{{kinds::world}}); }});
  }

  Status open_links() {
    held_.loops->node.on_readable(
        held_.poller->descriptor(), [&poller = *held_.poller, weak = node_actor_.address()] {
          caf::anon_send(caf::actor_cast<caf::actor>(weak), LinksInput(poller.take()));
        });
    return pass_.open_links({config(),
                             held_.database->identity(),
                             std::move(held_.peer_listener),
                             *held_.poller,
                             held_.tls,
                             {},
                             shards_->env().membership});
  }

  Outlets outlets() {
    return {
        gateways_->mailboxes(),
        pass_.to_links(),
        [this](std::vector<replication::Proposal> all) { coordinator_->propose(std::move(all)); },
        [this](ActivationId id, const Activation& activation) {
          return spawn_durable_actor(*threads_, services_, id, activation);
        },
        options_.on_fatal,
        [this](Amend amend) {
          coordinator_->amend(std::move(amend.amendment), std::move(amend.done));
        },
        options_.on_removed,
        wall_now,
        std::bind_front(&RunningNode::read_alarms, this),
    };
  }

  static void end(const caf::actor& actor) {
    std::promise<void> ended;
    actor->attach_functor([&ended] { ended.set_value(); });
    caf::anon_send_exit(actor, caf::exit_reason::user_shutdown);
    ended.get_future().wait();
  }

  NodeOptions options_;
  Resources held_;
  ServiceClients service_clients_;
  Rosters rosters_;
  NodeParts parts_;
  Services services_;
  std::unique_ptr<lease::Coordinator> coordinator_;
  std::optional<Threads> threads_;
  NodePass pass_;
  std::atomic<bool> joined_ = false;
  caf::actor node_actor_;

  Post<NodeInput> to_node_;
  std::optional<Gateways> gateways_;
  std::optional<DiskWatch> disk_watch_;
  std::unique_ptr<storage::ShardSet> shards_;
  std::unique_ptr<NodeService> service_;
  std::optional<Dispatcher> dispatcher_;
  std::optional<CodeUpdater> updater_;
};

}  // namespace

Result<std::unique_ptr<Node>> Node::open(NodeOptions options) {
  if (const Status usable = check_node_config(options.config); !usable) return usable.error();
  const Result<config::Node> self = options.config.node(options.name);
  if (!self) return self.error();
  Result<Resources> resources = acquire(options.config, *self, options.open_admin);
  if (!resources) return resources.error();
  watch_script_errors();
  return std::make_unique<RunningNode>(std::move(options), *std::move(resources));
}

}  // namespace tenure::actors
