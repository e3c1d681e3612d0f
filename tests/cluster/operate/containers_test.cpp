// What a node does for whatever starts, probes and fronts it.
#include <cmath>
#include <csignal>
#include <regex>

#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "tests/cluster/raw_http.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;

Words with_variables(Words variables, const Words& words) {
  variables.insert(variables.end(), words.begin(), words.end());
  return variables;
}

void await_probe(const Cluster& cluster, const NodeName& name, const std::string& path) {
  wait_until(name + " passes " + path, [&] { return answers(cluster.url(name), path); });
}

// The statuses of requests for new guests that come on one connection, each with its header.
Words guests_forwarded_for(const Cluster& cluster, const Words& clients) {
  std::string bytes;
  for (const std::string& client : clients) {
    bytes += "POST /v1/auth.guest HTTP/1.1\r\nHost: x\r\nX-Forwarded-For: " + client + "\r\n";
    bytes += &client == &clients.back() ? "Connection: close\r\n\r\n" : "\r\n";
  }
  const RawReply reply = raw_bytes(cluster.url("a"), bytes);
  Words statuses{std::to_string(reply.status)};
  const std::regex line(R"(HTTP/1\.1 (\d+))");
  for (std::sregex_iterator at(reply.body.begin(), reply.body.end(), line), end; at != end; ++at)
    statuses.push_back(at->str(1));
  return statuses;
}

}  // namespace

TEST_CASE("a node takes its name from the environment unless a flag gives it") {
  const Cluster cluster;
  const Words unnamed = with_config(cluster, {"node"});
  CHECK_THAT(failure_of(unnamed), Contains("--name") && Contains("TENURE_NODE"));
  CHECK_THAT(failure_of(with_variables({"TENURE_NODE=z"}, unnamed)),
             Contains("TENURE_NODE") && Contains(R"("z")"));
  const Program b(with_variables({"TENURE_NODE=b"}, unnamed));
  const Program c(with_variables({"TENURE_NODE=b"}, run_node(cluster, "c")));
  for (const char* name : {"b", "c"}) {
    await_probe(cluster, name, "/healthz");
    for (const char* path : {"/readyz", "/servez", "/startz", "/safez"}) {
      CHECK(raw_http(cluster.url(name), std::string("GET ") + path).status == 503);
    }
  }
}

TEST_CASE("the only node of a file needs no name and is never safe to stop") {
  const Cluster cluster({.nodes = 1});
  const Program node(with_variables({"TENURE_NODE="}, with_config(cluster, {"node"})));
  await_probe(cluster, "a", "/startz");
  CHECK(answers(cluster.url("a"), "/servez"));
  CHECK_THAT(raw_http(cluster.url("a"), "GET /safez").body, Contains("alone"));
  CHECK(raw_http(cluster.url("a"), "POST /servez").status == 405);
}

TEST_CASE("a node waits for its own name and can be stopped meanwhile") {
  const TempDir folder;
  folder.write("games/bank/game.lua", read_file(source_path("examples/bank/game.lua")));
  // With its empty label, the name is refused before any name server is asked.
  const std::string config = folder.write("c.toml", R"(
[cluster]
name = "named"
games = "games"
[auth]
mode = "anonymous"
allow_anonymous_off_loopback = true
[[node]]
name = "a"
gateway = "a..invalid:7401"
data = "data"
)");
  Program node(command({"node", "--config", config}));
  wait_until("it says what it waits for",
             [&] { return node.exit() || node.errors().find("a..invalid") != std::string::npos; });
  REQUIRE_THAT(node.errors(), Contains("waiting for"));
  node.signal(SIGTERM);
  CHECK(node.wait() == 0);
}

TEST_CASE("the probes follow a node that stops and returns") {
  Cluster cluster;
  cluster.start();
  for (const NodeName& name : cluster.names()) await_probe(cluster, name, "/safez");
  REQUIRE(cluster.terminate("c") == 0);
  wait_until("node a misses c", [&] {
    return raw_http(cluster.url("a"), "GET /safez").body.find("node c") != std::string::npos;
  });
  CHECK(must(cluster.admin("a", "admin.status"))["safe_to_stop"] == Value(false));
  await_probe(cluster, "a", "/servez");
  await_probe(cluster, "a", "/startz");

  cluster.launch("c");
  await_probe(cluster, "c", "/startz");
  await_probe(cluster, "a", "/safez");
  REQUIRE(cluster.terminate("b") == 0);
  open_world(cluster, "w", {"ada"});
}

TEST_CASE("shards that nobody serves leave the gateways in service") {
  Cluster cluster({.settings = {{"cluster.copies", "1"}}});
  cluster.start();
  await_probe(cluster, "a", "/servez");
  cluster.kill("c");
  wait_until("node a is not ready", [&] { return !answers(cluster.url("a"), "/readyz"); });
  await_probe(cluster, "a", "/servez");
  await_probe(cluster, "a", "/startz");
  CHECK_FALSE(answers(cluster.url("a"), "/readyz"));
}

TEST_CASE("a gateway that is not to announce names no address") {
  Cluster cluster({.nodes = 1, .settings = {{"gateway.announce", "false"}}});
  cluster.start();
  CHECK(must(cluster.admin("a", "hello"))["gateways"] == Value(Array{}));
  CHECK(answers(cluster.url("a"), "/console/"));
}

TEST_CASE("each client of a trusted proxy has its own allowance of guests") {
  const bool is_trusted = GENERATE(true, false);
  Cluster cluster({.nodes = 1,
                   .settings = {{"limits.guest_burst", "1"},
                                {"limits.guests_per_day", "1"},
                                {"gateway.trusted_proxies",
                                 is_trusted ? R"(["127.0.0.0/8"])" : R"(["127.0.0.2"])"}}});
  cluster.start();
  const Words statuses =
      guests_forwarded_for(cluster, {"192.0.2.1", "192.0.2.9, 192.0.2.1", "192.0.2.2"});
  CHECK(statuses == Words{"200", "429", is_trusted ? "200" : "429"});
}

TEST_CASE("a certificate near its end shows in the status and the metrics until it is renewed") {
  Cluster cluster({.nodes = 1,
                   .settings = {{"gateway.cert_file", R"("keys/gateway.pem")"},
                                {"gateway.key_file", R"("keys/gateway.key")"}}});
  output_of(with_config(cluster, {"certs", "--days", "100"}));
  client::Url url = cluster.url("a");
  url.secure = true;
  url.ca_file = cluster.folder().path() / "certs/ca.pem";
  cluster.shift_clock("a", std::chrono::days(90));
  cluster.launch("a");
  wait_until("the node serves", [&] { return answers(url, "/readyz"); });
  const auto status = [&] { return output_of(with_config(cluster, {"status"})); };
  const auto days_until = [&](const char* gauge) {
    const Value all =
        must(client::post(url, {.token = admin_token}, "admin.metrics", {}))["result"];
    const double seconds = all["metrics"][gauge]["value"].number().value();
    return std::lround((seconds - all["at"].number().value() / 1000) / 86400);
  };
  CHECK_THAT(status(), Contains("degraded") && Contains("9 days (gateway.cert_file)"));
  CHECK(days_until("tenure_certificate_end_time_seconds") == 10);
  CHECK(days_until("tenure_certificate_alert_time_seconds") < 0);
  wait_until("it is logged", [&] { return cluster.log("a").find("renew") != std::string::npos; });

  std::filesystem::remove_all(cluster.folder().path() / "keys");
  output_of(with_config(cluster, {"certs"}));
  cluster.program("a")->signal(SIGHUP);
  wait_until("it is healthy", [&] { return status().find("and healthy") != std::string::npos; });
  CHECK(days_until("tenure_certificate_alert_time_seconds") == 705);
}

TEST_CASE("the Compose file's config is valid with the secrets that it has made") {
  const TempDir folder;
  const std::string text = read_file(source_path("packaging/compose/cluster.toml"));
  const std::string games =
      std::regex_replace(text, std::regex("/usr/share/tenure/examples"), "games");
  output_of(command({"certs", "--config", folder.write("cluster.toml", games)}));
  folder.write("certs/hosts/b/games/bank.lua", read_file(source_path("examples/bank/game.lua")));
  CHECK_THAT(
      output_of(command({"check", "--config", folder.write("certs/hosts/b/cluster.toml", games)})),
      Contains("nodes:  3"));
}

}  // namespace tenure::testing
