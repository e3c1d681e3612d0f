#include "storage/lease/meeting.hpp"

#include <algorithm>

#include "storage/lease/etcd_keys.hpp"
#include "wire/random.hpp"
#include "wire/record.hpp"
#include "wire/text.hpp"

namespace tenure::lease {
namespace {

constexpr std::string_view posts_prefix = "recovery/";
constexpr Millis meeting_call_deadline{3000};
constexpr Millis meeting_poll{100};
constexpr Millis meeting_silence{3000};
constexpr Millis farewell_patience{10000};
// etcd takes 128 operations in a transaction.
constexpr std::size_t records_at_once = 100;

struct MeetingPost {
  Inventory inventory;
  std::uint64_t run = 0;
  std::uint64_t agreed = 0;

  static auto fields(auto& self) { return std::tie(self.inventory, self.run, self.agreed); }
};

std::string post_key(const NodeName& node) {
  return std::string(posts_prefix) + node;
}

Error awaiting_node(const NodeName& node) {
  return {Code::unavailable,
          "node " + node + "; run the same command on its host, with --name " + node};
}

}  // namespace

Meeting::Meeting(const config::Config& config, const config::Node& self, Millis patience,
                 std::function<void(std::string)> say)
    : config_(&config),
      patience_(patience),
      say_(std::move(say)),
      keys_(config.cluster.name),
      loop_(etcd_tls(config, self)),
      run_(random_bits()) {}

Result<Value> Meeting::call(std::string_view path, Map request) {
  const std::vector<std::string>& urls = config_->etcd.endpoints;
  HttpReply reply = loop_.call({urls.at(endpoint_ % urls.size()) + std::string(path),
                                std::move(request), meeting_call_deadline});
  if (reply.ok() && revision_of(reply.body).value != 0) return std::move(reply.body);
  ++endpoint_;
  if (reply.is_misconfigured) {
    return Error{Code::unavailable, "etcd, which cannot be used: " + reply.failure};
  }
  return Error{
      Code::unavailable,
      config_->etcd.managed
          ? "etcd: run this for each of the first three nodes, leaving out at most one that "
            "is lost; if their members have lost their quorum for good, first move the "
            "folder etcd out of every data directory"
          : "etcd, which does not answer at " + urls.front()};
}

Result<Meeting::Keys> Meeting::list() {
  const Result<Value> listing = call("/v3/kv/txn", keys_.read_through_log(keys_.everything()));
  if (!listing) return listing.error();
  Keys keys;
  for (const KeyValue& pair : keys_.read_range(range_in(*listing))) keys.emplace(pair.name, pair);
  return keys;
}

Status Meeting::persist(Millis patience, const std::function<Status()>& step) {
  const Clock::time_point began = Clock::now();
  std::string said;
  for (;; loop_.pause(meeting_poll)) {
    Status status = step();
    if (status || status.error().code != Code::unavailable) return status;
    const std::string& cause = status.error().message;
    if (Clock::now() - began >= patience)
      return Error{Code::timeout, "gave up waiting for " + cause};
    if (Clock::now() - began >= meeting_silence && std::exchange(said, cause) != cause)
      say_("Waiting for " + cause);
  }
}

Error Meeting::has_cluster() const {
  return {Code::bad_request,
          "etcd still has the cluster " + quote(config_->cluster.name) +
              ", so just start its nodes; or, if that is outdated or unwanted, first " +
              (config_->etcd.managed ? "move the folder etcd out of every data directory"
                                     : "run `etcdctl del --prefix " + keys_.path("") + "`")};
}

Status Meeting::open() {
  return persist(patience_, [&]() -> Status {
    const Result<Keys> keys = list();
    if (!keys) return keys.error();
    if (keys->contains(Keyspace::cluster)) return has_cluster();
    const auto alive = keys->lower_bound(Keyspace::alive);
    if (alive == keys->end() || !alive->first.starts_with(Keyspace::alive)) return {};
    return Error{Code::unavailable,
                 "node " + quote(alive->first.substr(Keyspace::alive.size())) + " to be stopped"};
  });
}

Result<Refounding> Meeting::hold(const Agenda& agenda) {
  if (const Status held = persist(patience_, [&] { return advance(agenda); }); !held)
    return held.error();
  leave(agenda);
  return plan_;
}

Status Meeting::attend(const std::vector<NodeName>& nodes) {
  Status held = persist(patience_, [&]() -> Status {
    const Result<Keys> keys = list();
    if (!keys) return keys.error();
    if (keys->contains(Keyspace::cluster)) return {};
    return Error{Code::unavailable, "the hosts that have their data; run the same command there"};
  });
  if (held) leave({.nodes = nodes});
  return held;
}

Status Meeting::post_own(const Agenda& agenda, const Keys& keys) {
  for (const Inventory& inventory : agenda.own) {
    const std::string key = post_key(inventory.node);
    const std::string post = pack(MeetingPost{inventory, run_, agreed_});
    if (const auto found = keys.find(key); found != keys.end() && found->second.value == post)
      continue;
    if (const Result<Value> put = call("/v3/kv/put", keys_.put(key, post)); !put)
      return put.error();
  }
  return {};
}

// A post of an earlier run may describe a store that is gone. But its author cannot agree to a hash
// that covers this run, so no plan that rests on it is written.
Status Meeting::advance(const Agenda& agenda) {
  const Result<Keys> keys = list();
  if (!keys) return keys.error();
  if (const auto cluster = keys->find(Keyspace::cluster); cluster != keys->end()) {
    const std::optional<Identity> identity = decode_identity(cluster->second.value);
    return agreed_ != 0 && identity && identity->id == plan_.cluster_id ? Status() : has_cluster();
  }
  if (Status posted = post_own(agenda, *keys); !posted) return posted;

  std::vector<Inventory> stores;
  std::vector<std::uint64_t> agreements;
  std::string basis;
  for (const NodeName& node : agenda.nodes) {
    const auto found = keys->find(post_key(node));
    if (found == keys->end()) return awaiting_node(node);
    Result<MeetingPost> post = unpack<MeetingPost>(found->second.value);
    if (!post || post->inventory.shards.empty()) return awaiting_node(node);
    const bool is_own = std::ranges::count(agenda.own, node, &Inventory::node) > 0;
    if (is_own && post->run != run_) return awaiting_node(node);
    agreements.push_back(std::exchange(post->agreed, 0));
    basis += pack(*post);
    stores.push_back(std::move(post->inventory));
  }
  Result<Refounding> plan = plan_refounding(stores, agenda.wanted, config_->cluster.min_copies);
  if (!plan) return plan.error();
  for (const replication::Recovery& shard : plan->shards) basis += pack(shard.record);
  if (hash_of(basis) != agreed_) {
    if (Status adopted = agenda.adopt(*plan); !adopted) return adopted;
    plan_ = *std::move(plan);
    agreed_ = hash_of(basis);
  }
  for (std::size_t i = 0; i < agreements.size(); ++i) {
    if (agreements[i] != agreed_) return awaiting_node(agenda.nodes[i]);
  }
  if (Status written = write_records(agenda, *keys); !written) return written;
  return Error{Code::unavailable, "etcd to take the records"};
}

// Any host may write them, since all write the same, and only while the posts stand.
Status Meeting::write_records(const Agenda& agenda, const Keys& keys) {
  Array conditions{keys_.has_revision(Keyspace::cluster, {})};
  for (const NodeName& node : agenda.nodes) {
    conditions.emplace_back(keys_.has_revision(post_key(node), keys.at(post_key(node)).revision));
  }
  Array writes;
  const auto add = [&](std::string_view name, const std::string& value) {
    writes.emplace_back(Map{{"request_put", keys_.put(name, value)}});
  };
  for (ShardId shard; shard.value < plan_.shards.size(); shard = shard.next()) {
    add(Keyspace::shard(shard), encode(plan_.shards[shard.value].record));
    const bool is_last = shard.next().value == plan_.shards.size();
    if (is_last)
      add(Keyspace::cluster,
          encode(Identity{.id = plan_.cluster_id, .shards = plan_.shards.size()}));
    if (!is_last && writes.size() < records_at_once) continue;
    const Result<Value> reply =
        call("/v3/kv/txn", {{"compare", conditions}, {"success", std::exchange(writes, {})}});
    if (!reply) return reply.error();
    if ((*reply)["succeeded"] != Value(true)) break;
  }
  return {};
}

// A managed member ends with this process, and the others need a quorum to learn the outcome. The
// work is done, so nothing here can fail it.
void Meeting::leave(const Agenda& agenda) {
  for (const Inventory& inventory : agenda.own) {
    std::ignore = call("/v3/kv/deleterange", keys_.key(post_key(inventory.node)));
  }
  std::ignore = persist(farewell_patience, [&]() -> Status {
    const Result<Keys> keys = list();
    const auto is_there = [&](const NodeName& node) { return keys->contains(post_key(node)); };
    if (!keys || std::ranges::none_of(agenda.nodes, is_there)) return {};
    return Error{Code::unavailable, "the other hosts to finish"};
  });
}

}  // namespace tenure::lease
