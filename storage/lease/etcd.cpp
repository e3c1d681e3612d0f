#include "storage/lease/etcd.hpp"

#include <thread>

#include "storage/lease/etcd/liveness.hpp"
#include "storage/lease/etcd/proposer.hpp"
#include "storage/lease/etcd/watch.hpp"
#include "wire/random.hpp"

namespace tenure::lease {
namespace {

// No call of a `join` starts later than this.
constexpr Millis join_time{2000};
constexpr Millis join_gap{30};

// A managed member's URL is at its node's position, so each such node starts with its own. Other
// nodes spread over the members.
std::vector<std::string> urls_for(const config::Config& config, const NodeName& self) {
  std::vector<std::string> urls = config.etcd.endpoints;
  const auto position =
      std::ranges::find(config.nodes, self, &config::Node::name) - config.nodes.begin();
  if (!urls.empty()) std::ranges::rotate(urls, urls.begin() + position % std::ssize(urls));
  return urls;
}

bool runs_a_member(const config::Config& config, const NodeName& self) {
  const Result<config::Node> node = config.node(self);
  return config.etcd.managed && node && node->etcd_client;
}

class EtcdCoordinator final : public Coordinator {
 public:
  EtcdCoordinator(const config::Config& config, NodeName self)
      : runs_a_member_(runs_a_member(config, self)),
        loop_(config.tls),
        mirror_(config.cluster),
        endpoints_(loop_, mirror_, urls_for(config, self)),
        proposer_(loop_, mirror_, endpoints_),
        watch_(loop_, mirror_, endpoints_),
        liveness_(loop_, mirror_, endpoints_, std::move(self)) {}

  ~EtcdCoordinator() override { loop_.stop(); }

  Result<Joined> join(const std::string& cluster_id) override {
    invariant(!thread_.joinable(), "the coordinator is joined after its start");
    const Clock::time_point end = Clock::now() + join_time;
    for (;;) {
      const Clock::time_point sent = Clock::now();
      const Result<Value> listing = list_or_found(cluster_id.empty());
      if (listing) {
        endpoints_.note_term(*listing);
        listed_ = revision_of(*listing);
        return mirror_.join(*listing, cluster_id);
      }
      if (Clock::now() - sent >= join_patience_) {
        join_patience_ = std::min(2 * join_patience_, most_patience);
      }
      // A node joins only through its own member. Otherwise it could look whole again while etcd
      // is still one member short, and an operator would take the next node down too early.
      if (!runs_a_member_) endpoints_.failed(endpoints_.current(), listing.error().message);
      if (Clock::now() >= end) {
        return Error{Code::unavailable, "etcd does not answer (" + listing.error().message +
                                            "); a majority of its members must be running"};
      }
      loop_.pause(join_gap);
    }
  }

  void start(Listener listener) override {
    invariant(!mirror_.identity().empty() && !thread_.joinable(),
              "the coordinator is started twice, or before it has joined");
    thread_ = std::jthread([this, listener = std::move(listener)] {
      mirror_.start(listener);
      watch_.start(listed_);
      liveness_.start();
      endpoints_.start([this](bool recovered) {
        proposer_.on_healthy();
        watch_.on_healthy(recovered);
        liveness_.on_healthy(recovered);
      });
      loop_.run();
    });
  }

  void propose(std::vector<replication::Proposal> proposals) override {
    loop_.post([this, proposals = std::move(proposals)]() mutable {
      proposer_.propose(std::move(proposals));
    });
  }

 private:
  // A cluster is founded only where there are no keys at all: records without their `cluster` key
  // belong to data that some other node still holds.
  Result<Value> list_or_found(bool may_found) {
    const Keyspace& keys = mirror_.keys();
    Result<Value> listing = call("/v3/kv/range", keys.everything());
    if (!listing || !may_found || !items_in((*listing)["kvs"]).empty()) return listing;
    const Identity identity{.id = to_hex(random_bits()), .shards = mirror_.shards()};
    const Map write{{"request_put", keys.put(Keyspace::cluster, encode(identity))}};
    Result<Value> founded = call(
        "/v3/kv/txn",
        {{"compare", Array{keys.has_revision(Keyspace::cluster, {})}}, {"success", Array{write}}});
    if (!founded) return founded;
    return call("/v3/kv/range", keys.everything());
  }

  Result<Value> call(std::string_view path, Map request) {
    const std::string url = endpoints_.url(path);
    HttpReply reply = loop_.call({url, std::move(request), join_patience_});
    if (!reply.ok()) return Error{Code::unavailable, reply.failure};
    if (revision_of(reply.body).value == 0) return Error{Code::unavailable, url + " is not etcd"};
    return std::move(reply.body);
  }

  bool runs_a_member_;
  HttpLoop loop_;
  Mirror mirror_;
  Endpoints endpoints_;
  Proposer proposer_;
  Watch watch_;
  Liveness liveness_;
  Millis join_patience_ = least_patience;
  replication::Revision listed_;
  // Last, so that it has ended before anything that it uses is destroyed.
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<Coordinator> connect_etcd(const config::Config& config, NodeName self) {
  return std::make_unique<EtcdCoordinator>(config, std::move(self));
}

}  // namespace tenure::lease
