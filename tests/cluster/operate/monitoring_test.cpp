// Metrics and logs.
#include <regex>
#include <sstream>

#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;

std::vector<std::string> reported_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

Value metrics_at(const Cluster& cluster, const NodeName& name) {
  return must(cluster.admin(name, "admin.metrics"))["metrics"];
}

}  // namespace

TEST_CASE("metrics count requests and refusals and never take a client's words") {
  Cluster cluster({.nodes = 1});
  cluster.start();
  open_world(cluster, "w", {"ada"});
  client::Client ada = cluster.connect("a", "ada");
  Ledger ledger;
  make_transfers(ada, "w", 20, ledger);
  must(ada.call("world.subscribe", {{"world", "w"}}));
  CHECK_FALSE(ada.call("world.command", Transfer{.amount = 999999}.request("w")).ok());
  CHECK_FALSE(ada.call("made.up").ok());
  CHECK(error_of(ada.call("admin.metrics")).code == Code::forbidden);

  Value all;
  wait_until("the gauges are set", [&] {
    all = metrics_at(cluster, "a");
    return all["tenure_subscriptions"]["value"] == Value(1) &&
           all["tenure_actors"]["value"].number() > 0;
  });
  CHECK(all["tenure_requests_total"]["values"]["world.command"] == Value(21));
  CHECK(all["tenure_requests_total"]["values"]["other"] == Value(1));
  CHECK(all["tenure_refusals_total"]["values"]["refused"] == Value(1));
  CHECK(all["tenure_leases"]["value"] == Value(64));
  CHECK(all["tenure_takeovers_total"]["value"] == Value(64));
  for (const char* name :
       {"tenure_request_seconds", "tenure_commit_seconds", "tenure_fsync_seconds"}) {
    CHECK(all[name]["sum"].number() > 0);
  }
  CHECK(all["tenure_disk_free_bytes"]["value"].number() > 0);
  CHECK(all["process_resident_memory_bytes"]["value"].number() > 0);

  const std::string text = must(client::http_get(cluster.url("a"), "/metrics")).body;
  CHECK_THAT(text, Contains("\ntenure_requests_total{op=\"world.command\"} 21\n") &&
                       Contains("\ntenure_commit_seconds_bucket{le=\"+Inf\"} ") &&
                       !Contains("made.up"));
  const std::regex form(R"(# (HELP|TYPE) \w+ [^\\]+|\w+(\{\w+="[\w.+-]+"\})? [\d.e+-]+)");
  for (const std::string& line : reported_lines(text)) {
    if (!std::regex_match(line, form)) FAIL("not Prometheus text: " << line);
  }
  const std::string manual = read_file(source_path("docs/operate/monitoring.md"));
  for (const auto& [name, metric] : all.as<Map>()) {
    if (manual.find("`" + name) == std::string::npos) FAIL("the manual lacks " << name);
  }
}

TEST_CASE("metrics and status show a lost node and the takeovers that follow") {
  Cluster cluster;
  cluster.start();
  const auto of_survivors = [&](const char* name) {
    return metrics_at(cluster, "a")[name]["value"].number().value() +
           metrics_at(cluster, "b")[name]["value"].number().value();
  };
  CHECK(of_survivors("tenure_in_sync_least") == 6);
  const Value remote = must(cluster.admin("a", "admin.metrics", {{"node", "c"}}));
  CHECK(remote["node"] == Value("c"));
  CHECK(remote["metrics"]["tenure_copies"]["value"] == Value(64));
  CHECK_THAT(output_of(with_config(cluster, {"status"})), Contains("is ready and healthy"));
  cluster.kill("c");
  wait_until("the others own every shard and miss a copy of each", [&] {
    return of_survivors("tenure_leases") == 64 && of_survivors("tenure_shards_not_serving") == 0 &&
           of_survivors("tenure_shards_short_of_copies") == 128;
  });
  CHECK(of_survivors("tenure_takeovers_total") >= 64);
  CHECK(of_survivors("tenure_nodes_up") == 4);
  CHECK(error_of(cluster.admin("a", "admin.metrics", {{"node", "c"}})).code == Code::unavailable);
  CHECK_THAT(reported_lines(output_of(with_config(cluster, {"status"}))).front(),
             Contains("degraded") && Contains("node c is down; 64 shards are short of copies."));
}

TEST_CASE("a user's text cannot forge a log line") {
  const std::string format = GENERATE("text", "json");
  Cluster cluster({.nodes = 1, .settings = {{"runtime.log_format", to_json(format)}}});
  cluster.folder().write("games/say.lua", R"(return { id = "say", commands = {
    say = function(world, user, input) print(input) end } })");
  cluster.start();
  open_world(cluster, "w", {"ada"}, "say");
  const std::string words = "hi\"}\nforged\r\x1b[2J\u0085\u2028%v{}";
  must(cluster.call("a", "ada", "world.command", lab_command("w", "say", words)));
  const std::string log = cluster.log("a");
  CHECK_THAT(log, Contains("forged") && !Contains("\nforged") && !Contains("\r") &&
                      !Contains("\x1b") && !Contains("\u0085") && !Contains("\u2028"));
  if (format == "text") return;
  for (const std::string& line : reported_lines(log)) {
    const Value entry = json(line);
    CHECK(entry["node"] == Value("a"));
    CHECK(entry["level"].kind() == Value::Kind::text);
    CHECK(entry["time"].as<std::string>().ends_with("Z"));
  }
}

}  // namespace tenure::testing
