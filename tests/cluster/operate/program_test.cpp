// The `tenure` program, as a person at a shell meets it.
#include <arpa/inet.h>
#include <csignal>

#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;

process::Descriptor occupy(std::uint16_t port) {
  process::Descriptor held(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  REQUIRE(bind(held.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  REQUIRE(listen(held.get(), 1) == 0);
  return held;
}

pid_t pid_of(const Cluster& cluster, const NodeName& name) {
  return std::stoi(read_file(cluster.data(name) / "tenure.pid"));
}

const std::string new_bank = R"({"game": "bank", "world": "w"})";
const std::string ten_coins = to_json(Transfer{.amount = 10}.request("w"));

}  // namespace

TEST_CASE("each subcommand has help with an example") {
  const std::string overview = output_of(command({"--help"}));
  for (const std::string name :
       {"dev", "test", "node", "cluster", "check", "call", "watch", "status", "deploy", "token"}) {
    CHECK_THAT(overview, Contains("  " + name + " "));
    CHECK_THAT(output_of(command({name, "--help"})), Contains("Example:\n  tenure " + name));
  }
  CHECK_THAT(output_of(command({"--version"})), Catch::Matches(R"(tenure \d+\.\d+\.\d+\n)"));
}

TEST_CASE("a wrong command line gets one line") {
  const std::string nobody = "127.0.0.1:" + std::to_string(free_port());
  CHECK_THAT(failure_of(command({"launch"})), Contains("launch") && Contains("--help"));
  CHECK_THAT(failure_of(command({"node", "--name", "a"})), Contains("--config"));
  CHECK_THAT(failure_of(command({"dev", "--port", "70000"})), Contains("--port"));
  CHECK_THAT(failure_of(command({"call", "world.get", "{", "--url", nobody})), Contains("JSON"));
  CHECK_THAT(failure_of(command({"call", "world.get", "[]", "--url", nobody})), Contains("object"));
  CHECK_THAT(failure_of(command({"call", "world get", "--url", nobody})), Contains("world get"));
  CHECK_THAT(failure_of(command({"status", "--url", "ftp://" + nobody})), Contains("ftp://"));
  CHECK_THAT(failure_of(command({"status", "--url", nobody})), Contains(nobody));
}

TEST_CASE("check reads each file of authorities and names a service's absent game") {
  const Cluster cluster;
  const std::string config = read_file(cluster.folder().path() / "cluster.toml");
  const std::string service = "[[service]]\nname = 'shop'\nurl = 'https://127.0.0.1:9/'\n";
  cluster.folder().write("cluster.toml", config + service + "games = ['bank', 'bnak']\n");
  CHECK_THAT(output_of(with_config(cluster, {"check"})),
             Contains(R"("bnak" is not)") && !Contains(R"("bank" is not)"));

  cluster.folder().write("empty.pem", "");
  for (const std::string& section :
       {service,
        "[webhook]\nurl = 'https://127.0.0.1:9/'\nsecret = '" + std::string(32, 's') + "'\n",
        std::string("[[auth.provider]]\nname = 'p'\nissuer = 'i'\naudience = 'a'\n"
                    "jwks_url = 'https://127.0.0.1:9/'\n")}) {
    cluster.folder().write("cluster.toml", config + section + "ca_file = 'empty.pem'\n");
    CHECK_THAT(failure_of(with_config(cluster, {"check"})), Contains("empty.pem"));
  }
}

TEST_CASE("check passes a good config and names the line of a fault") {
  const Cluster cluster;
  CHECK_THAT(output_of(with_config(cluster, {"check"})), Contains("bank"));
  CHECK_FALSE(std::filesystem::exists(cluster.data("a")));
  CHECK_THAT(failure_of(run_node(cluster, "z")), Contains("\"z\""));

  const auto all_fail_with = [&](const std::string& text) {
    CHECK_THAT(failure_of(with_config(cluster, {"check"})), Contains(text));
    CHECK_THAT(failure_of(with_config(cluster, {"cluster"})), Contains(text));
    CHECK_THAT(failure_of(run_node(cluster, "a")), Contains(text));
  };
  cluster.folder().write("games/broken.lua", "return {\n  id = = 1,\n}\n");
  all_fail_with("broken.lua:2");
  cluster.folder().write("cluster.toml", "[cluster]\nname = \"x\"\ngamse = \"games\"\n");
  all_fail_with("cluster.toml:3");
  std::filesystem::remove(cluster.config_file());
  all_fail_with("cluster.toml");
}

TEST_CASE("a busy port gets one line") {
  const Cluster cluster;
  const client::Url url = cluster.url("b");
  const auto held = occupy(url.port);
  CHECK_THAT(failure_of(run_node(cluster, "b")), Contains(url.authority()));
  CHECK_THAT(failure_of(command({"dev", cluster.folder().path() / "games", "--data",
                                 cluster.data("dev"), "--port", std::to_string(url.port)})),
             Contains(url.authority()));

  CHECK_THAT(failure_of(with_config(cluster, {"cluster"})),
             Contains("\"b\"") && Contains(url.authority()));
  CHECK_FALSE(answers(cluster.url("a"), "/healthz"));
}

TEST_CASE("a missing etcd gets one line") {
  const Cluster cluster({.settings = {{"etcd.program", R"("no-such-etcd")"}}});
  CHECK_THAT(failure_of(run_node(cluster, "a")), Contains("no-such-etcd"));
  CHECK_THAT(failure_of(with_config(cluster, {"cluster"})), Contains("no-such-etcd"));
}

TEST_CASE("a data directory of another node or one in use gets one line") {
  Cluster cluster;
  cluster.start();
  const pid_t pid = pid_of(cluster, "c");
  failure_of(run_node(cluster, "c"));
  CHECK(pid_of(cluster, "c") == pid);

  cluster.kill_all();
  std::filesystem::remove_all(cluster.data("b"));
  std::filesystem::rename(cluster.data("a"), cluster.data("b"));
  CHECK_THAT(failure_of(run_node(cluster, "b")), Contains("data/b") && Contains("\"a\""));
}

TEST_CASE("dev serves call and status and keeps its worlds across a restart") {
  // Only its folder and its port are used.
  const Cluster place({.nodes = 1});
  const client::Url url = place.url("a");
  std::optional<Program> dev;
  const auto start_dev = [&] {
    dev.emplace(command({"dev", "--port", std::to_string(url.port)}), place.folder().path());
    wait_until("dev is ready", [&] { return dev->exit() || answers(url, "/readyz"); });
    INFO(dev->errors());
    REQUIRE_FALSE(dev->exit());
  };
  const auto at_dev = [&](Words arguments) {
    arguments.insert(arguments.end(), {"--url", url.authority()});
    return command(std::move(arguments));
  };
  start_dev();
  CHECK(json(output_of(at_dev({"call", "world.create", new_bank})))["world"] == Value("w"));
  output_of(at_dev({"call", "world.join", "-"}), new_bank);
  CHECK(output_of(at_dev({"call", "world.command", ten_coins, "--json"})) ==
        R"({"ok":true,"result":{"seq":2,"value":{"transfers":1}}})"
        "\n");
  CHECK_THAT(
      failure_of(at_dev({"call", "world.command", to_json(Transfer{.amount = 991}.request("w"))})),
      Contains("refused") && Contains("insufficient_funds"));
  CHECK_THAT(failure_of(at_dev({"call", "world.command", ten_coins, "--user", "eve"})),
             Contains("not_member"));
  CHECK_THAT(failure_of({"TENURE_URL=ws://" + url.authority() + "/v1/ws", "TENURE_USER=mallory",
                         tenure_program, "call", "world.command", ten_coins}),
             Contains("mallory"));
  CHECK_THAT(output_of(at_dev({"status"})), Contains("is ready") && Contains(url.authority()));

  dev->signal(SIGINT);
  CHECK(dev->wait() == 0);
  CHECK(std::filesystem::exists(place.folder().path() / ".tenure/store"));
  start_dev();
  const Value view = json(output_of(at_dev({"call", "world.get", R"({"world": "w"})"})));
  CHECK(view["members"] == json(R"(["dev"])"));
  CHECK(view["state"]["accounts"][0] == Value(990));
}

TEST_CASE("cluster runs every node and goes on when one is killed") {
  const Cluster cluster;
  Program parent(with_config(cluster, {"cluster"}));
  parent.await_output("All nodes are ready");
  for (const NodeName& name : cluster.names()) {
    CHECK_THAT(parent.output(), Contains(std::to_string(pid_of(cluster, name))) &&
                                    Contains("http://" + cluster.url(name).authority()) &&
                                    Contains("[" + name + "] "));
  }
  CHECK_THAT(failure_of(with_config(cluster, {"cluster"})), Contains("already"));
  const std::string gateway = cluster.url("b").authority();
  CHECK_THAT(failure_of(command({"status", "--url", gateway})), Contains("--token"));
  output_of({"TENURE_TOKEN=" + admin_token, tenure_program, "status", "--url", gateway});
  output_of(with_config(cluster, {"call", "world.create", new_bank}));
  output_of(with_config(cluster, {"call", "world.join", new_bank}));
  wait_until("every shard has its copies", [&] {
    return output_of(with_config(cluster, {"status"})).find("short of") == std::string::npos;
  });

  const std::vector<pid_t> family = parent.descendants();
  REQUIRE(std::ranges::count(family, pid_of(cluster, "a")) == 1);
  kill(pid_of(cluster, "a"), SIGKILL);
  parent.await_output("node --config " + cluster.config_file() + " --name a");
  CHECK(json(output_of(with_config(cluster, {"call", "world.command", ten_coins})))["seq"] ==
        Value(2));
  wait_until("status shows the loss", [&] {
    return output_of(with_config(cluster, {"status"})).find(" down ") != std::string::npos;
  });

  parent.signal(SIGINT);
  CHECK(parent.wait() == 0);
  wait_until("no process is left", [&] { return std::ranges::none_of(family, is_running); });
  CHECK_THAT(failure_of(with_config(cluster, {"status"})), Contains("no gateway"));
}

TEST_CASE("the nodes of cluster and their etcd members die with it") {
  const Cluster cluster;
  Program parent(with_config(cluster, {"cluster"}));
  parent.await_output("All nodes are ready");
  const std::vector<pid_t> family = parent.descendants();
  CHECK(family.size() >= 5);
  parent.signal(SIGKILL);
  wait_until("no process is left", [&] { return std::ranges::none_of(family, is_running); });
}

}  // namespace tenure::testing
