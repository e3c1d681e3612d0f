#include "storage/lease/etcd_keys.hpp"

#include <future>
#include <list>

#include "storage/lease/etcd/etcd_loop.hpp"
#include "storage/lease/etcd/keyspace.hpp"
#include "storage/lease/managed/member_log.hpp"
#include "storage/lease/managed/roster.hpp"
#include "support/process/child.hpp"
#include "tests/storage/lease/etcd_fixture.hpp"
#include "tests/support/printing.hpp"

namespace tenure::lease::fixture {
namespace {

std::string plain_url(const std::optional<config::Address>& address) {
  return "http://" + address.value().to_string();
}

HttpReply call_plainly(const std::string& url, Value request = {}) {
  return EtcdLoop(std::nullopt).call({url, std::move(request), Millis(5000)});
}

// Members without TLS, whose data stays when they are destroyed.
class PlainMembers {
 public:
  explicit PlainMembers(const config::Config& config) {
    std::string all;
    for (const config::Node& node : config.nodes) {
      all += (all.empty() ? "" : ",") + node.name + "=" + plain_url(node.etcd_peer);
    }
    for (const config::Node& node : config.nodes) {
      const auto bound = [](const auto& at) {
        return "http://127.0.0.1:" + std::to_string(at->port);
      };
      const MemberLog log = must(MemberLog::open(node.data / "etcd.log"));
      members_.push_back(must(process::Child::start(
          {.words = {must(find_etcd_program(config.etcd)), "--name=" + node.name,
                     "--data-dir=" + (node.data / "etcd").string(),
                     "--listen-client-urls=" + bound(node.etcd_client),
                     "--advertise-client-urls=" + plain_url(node.etcd_client),
                     "--listen-peer-urls=" + bound(node.etcd_peer),
                     "--initial-advertise-peer-urls=" + plain_url(node.etcd_peer),
                     "--initial-cluster=" + all},
           .output = log.descriptor(),
           .errors = log.descriptor(),
           .inherits_nothing = true,
           .environment = {"ETCD_UNSUPPORTED_ARCH=arm64"},
           .grace = Millis(300)})));
    }
    for (const config::Node& node : config.nodes) {
      REQUIRE(eventually([&] {
        return call_plainly(plain_url(node.etcd_client) + "/v3/kv/put",
                            Keyspace(config.cluster.name).put("kept", "yes"))
            .ok();
      }));
    }
  }

  void stop_last() { members_.pop_back(); }

 private:
  std::list<process::Child> members_;
};

void require_moved(const Etcd& etcd, std::size_t member) {
  REQUIRE(eventually([&] { return etcd.await_start(member).ok(); }));
  REQUIRE(eventually([&] { return etcd.serves(member); }));
  CHECK_FALSE(call_plainly(plain_url(etcd.config.nodes[member].etcd_peer) + "/members").ok());
}

std::string authority_of(const Etcd& etcd, std::size_t member) {
  return testing::read_file(etcd.tls(member).ca_file);
}

}  // namespace

TEST_CASE("both ports of a managed member take only its cluster's keys") {
  Etcd etcd;
  etcd.start_all();
  const Etcd other;
  must(provide_etcd_keys(other.config, other.config.nodes[0]));
  config::Tls stranger = other.tls(0);
  stranger.ca_file = etcd.tls(0).ca_file;
  for (const config::Node& node : etcd.config.nodes) {
    for (const auto& address : {node.etcd_client, node.etcd_peer}) {
      const HttpRequest read{"https://" + address->to_string() + "/version", {}, Millis(20'000)};
      CAPTURE(read.url);
      CHECK(EtcdLoop(etcd.tls(1)).call(read).ok());
      CHECK_FALSE(EtcdLoop(stranger).call(read).ok());
      CHECK_FALSE(call_plainly(plain_url(address) + "/version").ok());
    }
    for (const auto& file : std::filesystem::directory_iterator(node.data / "etcd-keys")) {
      using enum std::filesystem::perms;
      CHECK(file.status().permissions() == (owner_read | owner_write));
    }
  }
}

TEST_CASE("nodes that start together share one authority which outlasts the loss of any two") {
  namespace fs = std::filesystem;
  const Etcd etcd;
  const std::vector<config::Node>& nodes = etcd.config.nodes;
  const auto provide_all = [&] {
    std::vector<std::future<Status>> starts;
    starts.reserve(nodes.size());
    for (const config::Node& node : nodes) {
      starts.push_back(std::async(std::launch::async, provide_etcd_keys, etcd.config, node));
    }
    for (std::future<Status>& start : starts) must(start.get());
    REQUIRE(authority_of(etcd, 1) == authority_of(etcd, 0));
    REQUIRE(authority_of(etcd, 2) == authority_of(etcd, 0));
    return authority_of(etcd, 0);
  };
  std::string authority;
  for (int round = 0; round < 20; ++round) {
    for (const config::Node& node : nodes) fs::remove_all(node.data);
    const std::string before = std::exchange(authority, provide_all());
    REQUIRE(authority != before);
  }

  fs::remove_all(nodes[0].data);
  fs::resize_file(nodes[1].data / "etcd-keys/authority.pem", 300);
  CHECK(provide_all() == authority);

  const Etcd other;
  must(provide_etcd_keys(other.config, other.config.nodes[0]));
  fs::remove_all(nodes[0].data);
  fs::rename(other.config.nodes[0].data, nodes[0].data);
  CHECK(provide_all() == authority);
}

TEST_CASE("members that were founded without TLS move to it and one may come late") {
  Etcd etcd(GENERATE(Etcd::Keys::own, Etcd::Keys::configured));
  std::ignore = PlainMembers(etcd.config);
  etcd.start(0);
  CHECK(error_of(etcd.await_start(0)).code == Code::unavailable);
  etcd.start(1);
  for (const std::size_t member : {0, 1}) require_moved(etcd, member);
  etcd.put("later", "");
  etcd.start(2);
  require_moved(etcd, 2);

  for (std::size_t i = 0; i < 3; ++i) etcd.kill(i);
  for (const std::size_t member : {2, 0}) etcd.start(member);
  for (const std::size_t member : {2, 0}) require_moved(etcd, member);
  CHECK(items_in(etcd.get("later")["kvs"]).size() == 1);
  CHECK(items_in(etcd.get("kept")["kvs"]).size() == 1);
}

TEST_CASE("a member moves to TLS though it has missed the change of its URL or lost its data") {
  const bool is_wiped = GENERATE(false, true);
  Etcd etcd;
  const std::vector<config::Node>& nodes = etcd.config.nodes;
  {
    PlainMembers plain(etcd.config);
    const auto roster = members_in(call_plainly(plain_url(nodes[0].etcd_peer) + "/members").body);
    const auto last = std::ranges::find(roster, "c", &Listed::name);
    REQUIRE(last != roster.end());
    plain.stop_last();
    const Map change{{"ID", std::to_string(last->id)},
                     {"peerURLs", Array{"https://" + nodes[2].etcd_peer->to_string()}}};
    const std::string url = plain_url(nodes[0].etcd_client) + "/v3/cluster/member/update";
    if (!is_wiped) REQUIRE(eventually([&] { return call_plainly(url, change).ok(); }));
  }
  const std::filesystem::path old_copy = etcd.folder.path() / "old-copy";
  if (is_wiped) std::filesystem::rename(nodes[2].data, old_copy);
  for (const std::size_t member : {0, 1}) etcd.start(member);
  for (const std::size_t member : {0, 1}) require_moved(etcd, member);
  etcd.start(2);
  require_moved(etcd, 2);
  if (is_wiped) {
    // Its plain data comes back, now that of a member which has been replaced.
    etcd.kill(2);
    std::filesystem::remove_all(nodes[2].data);
    std::filesystem::rename(old_copy, nodes[2].data);
    etcd.start(2);
    require_moved(etcd, 2);
    CHECK(std::filesystem::exists(nodes[2].data / "etcd.old"));
  }
  etcd.kill(1);
  CHECK(items_in(etcd.get("kept")["kvs"]).size() == 1);
}

TEST_CASE("nodes that cannot see each other's keys say so") {
  Etcd etcd;
  etcd.start_all();
  etcd.kill(0);
  std::filesystem::remove_all(etcd.config.nodes[0].data / "etcd-keys");
  for (const std::size_t other : {1, 2}) etcd.config.nodes[other].data += "-unseen";
  etcd.start(0);
  std::string cause;
  CHECK(eventually([&] {
    cause = error_of(connect_etcd(etcd.config, "a")->join("")).message;
    return cause.find("each other's data directories") != std::string::npos;
  }));
  CHECK_THAT(cause, !Catch::Contains("majority"));
}

}  // namespace tenure::lease::fixture
