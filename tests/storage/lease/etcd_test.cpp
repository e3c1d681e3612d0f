#include <csignal>

#include "storage/lease/etcd/etcd_loop.hpp"
#include "storage/lease/etcd/keyspace.hpp"
#include "storage/lease/managed/ports.hpp"
#include "tests/storage/lease/etcd_fixture.hpp"
#include "tests/support/printing.hpp"
#include "wire/text.hpp"

namespace tenure::lease::fixture {
namespace {

using Catch::Contains;
using Names = std::vector<NodeName>;
using replication::Lease;
using replication::Proposal;

constexpr ShardId first{0};
constexpr ShardId second{1};

Error final_error(const config::Config& config, const std::string& cluster_id) {
  return error_of(join_patiently(*connect_etcd(config, "a"), cluster_id));
}

const Value& only_pair(const Value& range) {
  return range["kvs"][std::size_t{0}];
}

}  // namespace

TEST_CASE("a cluster is founded once and refuses nodes that do not belong") {
  Etcd etcd;
  etcd.start_all();
  CHECK_THAT(final_error(etcd.config, "older").message, Contains("is missing"));
  CHECK(only_pair(etcd.get("cluster")).is_null());

  Client a(etcd.config, "a");
  const std::string id = a.joined.cluster_id;
  CHECK(id.size() == 16);
  REQUIRE(a.joined.leases.size() == 256);
  CHECK(a.joined.leases[255] == Lease{ShardId{255}});
  a.start();
  const Lease written = a.advance(second);

  CHECK(Client(etcd.config, "b").joined.cluster_id == id);
  CHECK(must(join_patiently(*connect_etcd(etcd.config, "c"), id)).leases[1] == written);
  CHECK_THAT(final_error(etcd.config, "other").message, Contains(id) && Contains("\"other\""));
  config::Config fewer = etcd.config;
  fewer.cluster.shards = 8;
  CHECK_THAT(final_error(fewer, id).message, Contains("set shards = 256"));
  config::Config neighbour = fewer;
  neighbour.cluster.name = "test2";
  CHECK(Client(neighbour, "a").joined.cluster_id != id);

  etcd.put("cluster", R"({"format": 2})");
  CHECK_THAT(final_error(etcd.config, id).message, Contains("upgrade this node"));
  // Records are left, so even a new store must not found the cluster again.
  etcd.erase("cluster");
  CHECK_THAT(final_error(etcd.config, "").message, Contains("is missing"));
}

TEST_CASE("proposals win or lose one by one and every node sees the winners") {
  Etcd etcd;
  etcd.start_all();
  Client a(etcd.config, "a");
  Client b(etcd.config, "b");
  a.start();
  b.start();

  const Lease won = a.advance(first);
  CHECK(won.record == record_at(1));
  const Value stored = only_pair(etcd.get("shards/0"));
  CHECK(number_in(stored["mod_revision"]) == won.revision.value);
  CHECK(json(*from_base64(stored["value"].as<std::string>()))["owner"] == Value("a"));
  REQUIRE(eventually([&] { return b.newest(first) == won; }));

  std::vector<Proposal> many;
  many.reserve(201);
  for (std::uint16_t i = 0; i < 200; ++i) many.push_back({{i}, {}, record_at(100 + i)});
  many.push_back({ShardId{199}, {}, record_at(299)});
  CHECK(b.settle(many) == won);
  for (std::uint16_t i = 1; i < 200; ++i) {
    REQUIRE(b.newest({i}).record == record_at(100 + i));
    REQUIRE(eventually([&] { return a.newest({i}) == b.newest({i}); }));
  }
  CHECK(only_pair(etcd.get("shards/0")) == stored);
  CHECK_FALSE(a.lost());
  CHECK_FALSE(b.lost());
}

TEST_CASE("a watch lists again after compaction and notices deleted keys") {
  Etcd etcd;
  etcd.start_all();
  Client writer(etcd.config, "a");
  writer.start();
  writer.advance(second);
  Client late(etcd.config, "b");
  Client later(etcd.config, "c");
  const auto compact = [&] {
    const Value revision = etcd.put("unknown", "")["header"]["revision"];
    REQUIRE_FALSE(etcd.call(0, "/v3/kv/compaction", {{"revision", revision}}).is_null());
    REQUIRE(eventually([&] { return etcd.serves(1) && etcd.serves(2); }));
  };
  writer.advance(first);
  const Lease last = writer.advance(first);
  compact();
  late.start();
  REQUIRE(eventually([&] { return late.newest(first) == last; }));
  const Lease next = writer.advance(first);
  REQUIRE(eventually([&] { return late.newest(first) == next; }));
  CHECK_FALSE(late.lost());

  etcd.erase("shards/1");
  REQUIRE(eventually([&] { return late.lost().has_value(); }));
  CHECK_THAT(late.lost()->message, Contains("/tenure/test/shards/1"));
  compact();
  later.start();
  REQUIRE(eventually([&] { return later.lost().has_value(); }));

  Client fresh(etcd.config, "c");
  etcd.erase("cluster");
  fresh.propose({{ShardId{9}, {}, record_at(1)}});
  fresh.start();
  REQUIRE(eventually([&] { return fresh.lost() && fresh.unanswered() == 1; }));
  CHECK_THAT(fresh.lost()->message, Contains("/tenure/test/cluster"));
  CHECK(only_pair(etcd.get("shards/9")).is_null());
}

TEST_CASE("a liveness key expires with its node and is made again while it lives") {
  Etcd etcd;
  etcd.start_all();
  Client a(etcd.config, "a");
  std::optional<Client> b(std::in_place, etcd.config, "b");
  a.start();
  b->start();
  REQUIRE(eventually([&] { return a.alive() == Names{"a", "b"}; }));
  b.reset();

  const Value revoked = only_pair(etcd.get("alive/a"))["lease"];
  REQUIRE_FALSE(etcd.call(0, "/v3/lease/revoke", {{"ID", revoked}}).is_null());
  REQUIRE(eventually([&] { return a.alive() == Names{"a"}; }));
  CHECK(only_pair(etcd.get("alive/a"))["lease"] != revoked);
}

TEST_CASE("proposals and the watch outlive the leader of etcd") {
  const bool frozen = GENERATE(false, true);
  Etcd etcd;
  etcd.start_all();
  const std::size_t leader = etcd.leader();
  Client writer(etcd.config, etcd.config.nodes[(leader + 1) % 3].name);
  Client watcher(etcd.config, etcd.config.nodes[leader].name);
  writer.start();
  watcher.start();
  writer.advance(first);
  REQUIRE(eventually([&] { return watcher.newest(first).record == record_at(1); }));

  const int process = etcd.pid(leader);
  REQUIRE(process > 0);
  const Clock::time_point began = Clock::now();
  const auto elapsed = [&] { return std::chrono::floor<Millis>(Clock::now() - began).count(); };
  frozen ? void(kill(process, SIGSTOP)) : etcd.kill(leader);
  CHECK(writer.advance(first).record == record_at(2));
  const auto written = elapsed();
  writer.advance(first);
  writer.advance(first);
  REQUIRE(eventually([&] { return watcher.newest(first).record == record_at(4); }));
  WARN("leader " << (frozen ? "frozen" : "killed") << ": written after " << written
                 << " ms, watched after " << elapsed() << " ms");
  CHECK(watcher.epochs_seen(first) == std::set<std::uint64_t>{0, 1, 2, 3, 4});
  CHECK(watcher.advance(second).record == record_at(1));
  CHECK_FALSE(watcher.lost());
  if (frozen) etcd.kill(leader);
}

TEST_CASE("without a quorum a proposal is unanswered and afterwards it can be settled") {
  Etcd etcd;
  etcd.start_all();
  Client a(etcd.config, "a");
  a.start();
  etcd.kill(1);
  etcd.kill(2);
  a.propose({{first, {}, record_at(1)}, {second, {}, record_at(1)}});
  REQUIRE(eventually([&] { return a.unanswered() == 2; }));
  CHECK(a.newest(first) == Lease{first});
  CHECK(error_of(connect_etcd(etcd.config, "b")->join("")).code == Code::unavailable);

  etcd.start(1);
  CHECK(a.settle({{first, {}, record_at(1)}}).record == record_at(1));
  CHECK_FALSE(a.lost());
}

TEST_CASE("an outside etcd is used past endpoints that hang or refuse") {
  Etcd etcd;
  etcd.start_all();
  const config::Address silent{"127.0.0.1", testing::free_port()};
  const process::Descriptor never_accepts = must(listen_on(silent));
  config::Config outside = etcd.config;
  outside.tls = etcd.tls(0);
  outside.etcd = {.endpoints = {"http://" + silent.to_string(),
                                "http://127.0.0.1:" + std::to_string(testing::free_port()),
                                etcd.config.etcd.endpoints[2]}};
  Client a(outside, "a");
  a.start();
  CHECK(a.advance(first).record == record_at(1));
}

TEST_CASE("with TLS only holders of a certificate reach etcd") {
  Etcd etcd(Etcd::Keys::configured);
  etcd.start_all();
  Client a(etcd.config, "a");
  Client b(etcd.config, "b");
  a.start();
  b.start();
  const Lease won = a.advance(first);
  REQUIRE(eventually([&] { return b.newest(first) == won && b.alive() == Names{"a", "b"}; }));

  const Etcd other(Etcd::Keys::configured);
  config::Tls stranger = *other.config.tls;
  stranger.ca_file = etcd.config.tls->ca_file;
  config::Tls distrustful = *etcd.config.tls;
  distrustful.ca_file = other.config.tls->ca_file;
  const HttpRequest read{etcd.config.etcd.endpoints[0] + "/v3/kv/range",
                         Keyspace("test").key("cluster"), Millis(20'000)};
  CHECK(EtcdLoop(etcd.config.tls).call(read).ok());
  CHECK_FALSE(EtcdLoop(stranger).call(read).ok());
  CHECK_THAT(EtcdLoop(distrustful).call(read).failure, Contains("certificate"));

  config::Config mistaken = etcd.config;
  mistaken.tls = distrustful;
  // The first tries may time out on a slow machine.
  CHECK(eventually([&] {
    const std::string cause = error_of(connect_etcd(mistaken, "a")->join("")).message;
    return cause.find("one authority") != cause.npos && cause.find("majority") == cause.npos;
  }));
}

}  // namespace tenure::lease::fixture
