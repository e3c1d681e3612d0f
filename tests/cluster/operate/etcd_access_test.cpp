// Who can use the managed etcd, and what a node says of an outside one that it cannot use.
#include "cluster-config/config.hpp"
#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "wire/text.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;

// The line in which node a says why it waits.
std::string complaint_about_etcd(Cluster& cluster, const std::string& cause) {
  cluster.launch("a");
  wait_until("the log has " + cause,
             [&] { return cluster.log("a").find(cause) != std::string::npos; });
  const std::string log = cluster.log("a");
  const std::size_t start = log.rfind("waiting for etcd", log.find(cause));
  REQUIRE(start != std::string::npos);
  return log.substr(start, log.find('\n', start) - start);
}

}  // namespace

TEST_CASE("neither a web page nor another program can use the managed etcd") {
  Cluster cluster({.settings = {{"cluster.shards", "4"}}});
  cluster.start();
  open_world(cluster, "w", {"ada"});
  const Map everything{{"key", to_base64("/tenure/")}, {"range_end", to_base64("/tenure0")}};
  const client::Headers from_page{{"Origin", "https://other.example"},
                                  {"Content-Type", "text/plain"}};
  const auto require_closed = [&] {
    const config::Config config = must(config::load(cluster.config_file()));
    for (const config::Node& node : config.nodes) {
      for (const bool secure : {false, true}) {
        client::Url url{"127.0.0.1", node.etcd_client->port, "", secure,
                        node.data / "etcd-keys/ca.pem"};
        CAPTURE(node.name, secure);
        const auto erased =
            client::http_post(url, "/v3/kv/deleterange", to_json(everything), from_page);
        REQUIRE((!erased || erased->status == 400));
        url.port = node.etcd_peer->port;
        REQUIRE_FALSE(answers(url, "/members"));
      }
      wait_until("the node's own keys read the cluster's", [&] {
        return !cluster.ask_etcd(node.name, "/v3/kv/range", everything)["kvs"].is_null();
      });
    }
  };
  require_closed();

  cluster.kill_and_wipe("a");
  cluster.start();
  require_closed();
  must(insist(cluster, "a", "world.get", {{"world", "w"}}));
}

TEST_CASE("a node names an etcd's missing JSON gateway and not its majority") {
  const Words flags{"--enable-grpc-gateway=false"};
  Cluster cluster({.nodes = 2, .external_etcd = true, .external_etcd_flags = flags});
  CHECK_THAT(complaint_about_etcd(cluster, "--enable-grpc-gateway=true"), !Contains("majority"));
}

TEST_CASE("a node names an etcd's user authentication and not its majority") {
  Cluster cluster({.nodes = 2, .external_etcd = true});
  const client::Url etcd =
      must(client::parse_url(must(config::load(cluster.config_file())).etcd.endpoints.at(0)));
  for (const auto& [path, body] : std::initializer_list<std::pair<const char*, const char*>>{
           {"/v3/auth/user/add", R"({"name": "root", "password": "test"})"},
           {"/v3/auth/role/add", R"({"name": "root"})"},
           {"/v3/auth/user/grant", R"({"user": "root", "role": "root"})"},
           {"/v3/auth/enable", "{}"}}) {
    REQUIRE(must(client::http_post(etcd, path, body)).status == 200);
  }
  CHECK_THAT(complaint_about_etcd(cluster, "user authentication"), !Contains("majority"));
}

}  // namespace tenure::testing
