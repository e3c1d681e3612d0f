#include "tests/storage/lease/etcd_fixture.hpp"

#include <csignal>
#include <thread>

#include "storage/lease/etcd/etcd_loop.hpp"
#include "storage/lease/etcd/keyspace.hpp"
#include "storage/lease/etcd_keys.hpp"
#include "tests/support/certificates.hpp"
#include "tests/support/printing.hpp"

namespace tenure::lease::fixture {
namespace {

using replication::Lease;
using replication::Proposal;

}  // namespace

bool eventually(const std::function<bool()>& condition) {
  const Clock::time_point end = Clock::now() + std::chrono::seconds(30);
  while (!condition()) {
    if (Clock::now() > end) return false;
    std::this_thread::sleep_for(Millis(5));
  }
  return true;
}

replication::Record record_at(std::uint64_t epoch) {
  return {{epoch}, "a", {{"a", {7}}, {"b", {UINT64_MAX}}}, {"a", "b", "c"}};
}

Etcd::Etcd(Keys keys) {
  std::string text =
      "[cluster]\nname = 'test'\ngames = '.'\nshards = 256\n[etcd]\nmanaged = true\n";
  if (keys == Keys::configured) {
    testing::make_certificates(folder);
    text += "[tls]\nca_file = 'ca.pem'\ncert_file = 'node.pem'\nkey_file = 'node.key'\n";
  }
  for (const std::string name : {"a", "b", "c"}) {
    text.append("[[node]]\nname = '").append(name).append("'\ndata = '").append(name).append("'\n");
    for (const char* key : {"gateway", "peer", "etcd_client", "etcd_peer"}) {
      text.append(key).append(name == "b" ? " = 'localhost:" : " = '127.0.0.1:");
      text.append(std::to_string(testing::free_port())).append("'\n");
    }
  }
  config = must(config::load(folder.write("cluster.toml", text)));
}

config::Tls Etcd::tls(std::size_t member) const {
  return etcd_tls(config, config.nodes.at(member)).value();
}

void Etcd::start(std::size_t member) {
  members_.at(member) = must(ManagedEtcd::start(config, config.nodes.at(member)));
}

void Etcd::start_all() {
  for (std::size_t i = 0; i < members_.size(); ++i) start(i);
  REQUIRE(eventually([&] { return serves(0) && serves(1) && serves(2); }));
}

void Etcd::kill(std::size_t member) {
  const int process = pid(member);
  REQUIRE(process > 0);
  ::kill(process, SIGKILL);
  stop(member);
}

Value Etcd::call(std::size_t member, std::string_view path, Map request) const {
  const HttpReply reply = EtcdLoop(tls(member))
                              .call({config.etcd.endpoints.at(member) + std::string(path),
                                     std::move(request), Millis(2000)});
  return reply.ok() ? reply.body : Value{};
}

bool Etcd::serves(std::size_t member) const {
  return !member_id(member).empty();
}

std::string Etcd::member_id(std::size_t member) const {
  const Value answer = call(member, "/v3/kv/range", Keyspace("any").key("key"));
  return answer.is_null() ? "" : answer["header"]["member_id"].as<std::string>();
}

std::size_t Etcd::leader() const {
  std::size_t member = 0;
  REQUIRE(eventually([&] {
    member = (member + 1) % members_.size();
    const Value status = call(member, "/v3/maintenance/status");
    return !status.is_null() && status["leader"] == status["header"]["member_id"];
  }));
  return member;
}

Value Etcd::must_call(std::string_view path, Map request) const {
  Value answer;
  REQUIRE(eventually([&] { return !(answer = call(0, path, request)).is_null(); }));
  return answer;
}

Value Etcd::get(std::string_view name) const {
  return must_call("/v3/kv/range", Keyspace(config.cluster.name).key(name));
}

Value Etcd::put(std::string_view name, std::string_view value) const {
  return must_call("/v3/kv/put", Keyspace(config.cluster.name).put(name, value));
}

Value Etcd::erase(std::string_view name) const {
  return must_call("/v3/kv/deleterange", Keyspace(config.cluster.name).key(name));
}

Result<Joined> join_patiently(Coordinator& coordinator, const std::string& cluster_id) {
  Result<Joined> joined;
  REQUIRE(eventually([&] {
    joined = coordinator.join(cluster_id);
    return joined || joined.error().code != Code::unavailable;
  }));
  return joined;
}

Client::Client(const config::Config& config, const NodeName& name)
    : coordinator_(connect_etcd(config, name)) {
  joined = must(join_patiently(*coordinator_));
  for (const Lease& lease : joined.leases) confirmed_[lease.shard][lease.revision] = lease;
}

void Client::start() {
  // The raw pointer stays valid while the unique_ptr's destructor waits for the listener.
  coordinator_->start([this, coordinator = coordinator_.get()](const Event& event) {
    const std::scoped_lock lock(mutex_);
    on_event(event);
    const auto* unanswered = std::get_if<Unanswered>(&event);
    if (unanswered != nullptr && retries_) coordinator->propose(unanswered->proposals);
  });
}

void Client::on_event(const Event& event) {
  if (const auto* confirmed = std::get_if<Confirmed>(&event)) {
    for (const Lease& lease : confirmed->leases) confirmed_[lease.shard][lease.revision] = lease;
  } else if (const auto* unanswered = std::get_if<Unanswered>(&event)) {
    unanswered_ += unanswered->proposals.size();
  } else if (const auto* alive = std::get_if<Alive>(&event)) {
    alive_ = alive->nodes;
  } else {
    lost_ = std::get<Lost>(event).error;
  }
}

void Client::propose(std::vector<Proposal> proposals) {
  const std::scoped_lock lock(mutex_);
  retries_ = false;
  coordinator_->propose(std::move(proposals));
}

Lease Client::settle(const std::vector<Proposal>& proposals) {
  {
    const std::scoped_lock lock(mutex_);
    retries_ = true;
    coordinator_->propose(proposals);
  }
  REQUIRE(eventually([&] {
    return std::ranges::all_of(proposals, [&](const Proposal& each) {
      return newest(each.shard).revision > each.compared;
    });
  }));
  return newest(proposals.front().shard);
}

Lease Client::advance(ShardId shard) {
  const Lease before = newest(shard);
  return settle({{shard, before.revision, record_at(before.record.epoch.value + 1)}});
}

Lease Client::newest(ShardId shard) const {
  const std::scoped_lock lock(mutex_);
  return confirmed_.at(shard).rbegin()->second;
}

std::set<std::uint64_t> Client::epochs_seen(ShardId shard) const {
  const std::scoped_lock lock(mutex_);
  std::set<std::uint64_t> epochs;
  for (const auto& [revision, lease] : confirmed_.at(shard))
    epochs.insert(lease.record.epoch.value);
  return epochs;
}

std::size_t Client::unanswered() const {
  const std::scoped_lock lock(mutex_);
  return unanswered_;
}

std::vector<NodeName> Client::alive() const {
  const std::scoped_lock lock(mutex_);
  return alive_;
}

std::optional<Error> Client::lost() const {
  const std::scoped_lock lock(mutex_);
  return lost_;
}

}  // namespace tenure::lease::fixture
