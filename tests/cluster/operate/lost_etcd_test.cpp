// etcd stops for a while, or loses its data.
#include <csignal>
#include <cstdlib>

#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "wire/text.hpp"

namespace tenure::testing {
namespace {

using Ledgers = std::map<std::string, Ledger>;

void play_banks(const Cluster& cluster, Ledgers& worlds) {
  const bool is_first = worlds.empty();
  auto ada = cluster.connect("a", "ada");
  for (int i = 0; i < 8; ++i) {
    const std::string world = "w" + std::to_string(i);
    if (is_first) open_world(cluster, world, {"ada"});
    make_transfers(ada, world, 10, worlds[world]);
  }
}

void restart_intact(Cluster& cluster, Ledgers& worlds) {
  cluster.start();
  play_banks(cluster, worlds);
  for (const auto& [world, ledger] : worlds) require_intact(state_of(cluster, "c", world), ledger);
  output_of(with_config(cluster, {"verify"}));
}

void erase_outside_etcd(const Cluster& cluster) {
  const std::string config = read_file(cluster.config_file());
  const std::size_t start = config.find("http://");
  const auto url = must(client::parse_url(config.substr(start, config.find('"', start) - start)));
  const Map range{{"key", to_base64("/tenure/")}, {"range_end", to_base64("/tenure0")}};
  REQUIRE(must(client::http_post(url, "/v3/kv/deleterange", to_json(range))).status == 200);
}

std::map<std::string, std::string> files_under(const std::filesystem::path& folder) {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    files[entry.path()] = entry.is_regular_file() ? read_file(entry.path()) : "";
  }
  return files;
}

}  // namespace

TEST_CASE("an outside etcd loses the cluster and recover takes the copies that are ahead") {
  Cluster cluster({.settings = {{"storage.log_bytes", "4096"}, {"cluster.shards", "8"}},
                   .external_etcd = true});
  cluster.start();
  Ledgers worlds;
  play_banks(cluster, worlds);
  CHECK_THAT(failure_of(with_config(cluster, {"recover"})), Catch::Contains("is running"));
  cluster.kill("c");
  for (int i = 0; i < 5; ++i) play_banks(cluster, worlds);
  cluster.kill_all();
  CHECK_THAT(failure_of(with_config(cluster, {"recover"})), Catch::Contains("still has"));
  erase_outside_etcd(cluster);
  Program refused(run_node(cluster, "a"));
  REQUIRE(refused.wait() == 1);
  CHECK_THAT(refused.errors(), Catch::Contains("`tenure recover`"));

  CHECK_THAT(failure_of(with_config(cluster, {"recover", "--without", "a", "--without", "b"})),
             Catch::Contains("--accept-loss"));
  // Only a has everything.
  CHECK_THAT(output_of(with_config(cluster, {"recover", "--without", "b"})),
             Catch::Contains("nothing that was acknowledged is lost"));
  Program left_out(run_node(cluster, "b"));
  REQUIRE(left_out.wait() == 1);
  CHECK_THAT(left_out.errors(), Catch::Contains("this node's data belongs to"));
  cluster.kill_and_wipe("b");
  restart_intact(cluster, worlds);
}

TEST_CASE("a managed etcd is lost and each host recovers its own node") {
  Cluster cluster({.settings = {{"cluster.shards", "8"}}});
  cluster.start();
  Ledgers worlds;
  play_banks(cluster, worlds);
  cluster.kill_all();
  for (const NodeName& name : cluster.names())
    std::filesystem::remove_all(cluster.data(name) / "etcd");
  const auto recover_at = [&](const NodeName& name) {
    return std::make_unique<Program>(with_config(cluster, {"recover", "--name", name}));
  };
  {
    // A first try is killed while it waits for the third host, which has only lent its member.
    const std::filesystem::path aside = cluster.folder().path() / "aside";
    std::filesystem::rename(cluster.data("c") / "store", aside);
    const Program lender(with_config(cluster, {"recover", "--name", "c", "--without", "c"}));
    const std::array first{recover_at("a"), recover_at("b")};
    first[0]->await_output("Waiting for node c");
    std::filesystem::rename(aside, cluster.data("c") / "store");
  }
  for (const auto& host : std::array{recover_at("a"), recover_at("b"), recover_at("c")}) {
    const int code = host->wait();
    INFO(host->output() << host->errors());
    REQUIRE(code == 0);
  }
  restart_intact(cluster, worlds);

  // Once more, on one machine, and with a whole disk lost as well.
  cluster.kill_all();
  cluster.kill_and_wipe("c");
  for (const char* name : {"a", "b"}) std::filesystem::remove_all(cluster.data(name) / "etcd");
  CHECK_THAT(failure_of(with_config(cluster, {"recover"})), Catch::Contains("--without c"));
  output_of(with_config(cluster, {"recover", "--without", "c"}));
  restart_intact(cluster, worlds);
}

TEST_CASE("two wiped nodes found nothing and the third recovers the cluster") {
  Cluster cluster({.settings = {{"cluster.shards", "8"}}});
  cluster.start();
  Ledgers worlds;
  play_banks(cluster, worlds);
  const auto lose_two_disks = [&] {
    cluster.kill_all();
    for (const char* name : {"a", "b"}) cluster.kill_and_wipe(name);
  };
  lose_two_disks();
  for (const char* name : {"a", "b"}) cluster.launch(name);
  for (const char* name : {"a", "b"}) {
    wait_until("it waits for c",
               [&] { return cluster.log(name).find("start node c,") != std::string::npos; });
    CHECK_FALSE(std::filesystem::exists(cluster.data(name) / "etcd"));
  }
  CHECK_THAT(must(client::http_get(cluster.url("a"), "/metrics")).body,
             Catch::Contains("\ntenure_shards_not_serving 8\n") &&
                 Catch::Contains("\ntenure_etcd_up 0\n"));
  cluster.kill_all();

  const auto recover = [&](Words words) {
    words.insert(words.begin(), {"recover", "--without", "a", "--without", "b", "--accept-loss"});
    return with_config(cluster, words);
  };
  CHECK_THAT(failure_of(recover({})), Catch::Contains("has a store"));
  lose_two_disks();
  std::filesystem::remove_all(cluster.data("c") / "etcd");
  output_of(recover({}));
  restart_intact(cluster, worlds);

  // Once more, on two of the three hosts.
  lose_two_disks();
  std::filesystem::remove_all(cluster.data("c") / "etcd");
  Program lender(recover({"--name", "b"}));
  CHECK_THAT(output_of(recover({"--name", "c"})), Catch::Contains("Recovered"));
  REQUIRE(lender.wait() == 0);
  restart_intact(cluster, worlds);
}

TEST_CASE("recover finds a running gateway on every interface by the host of its peer") {
  const TempDir folder;
  const client::Url running{"127.0.0.2", free_port()};
  const std::string port = std::to_string(running.port);
  const std::string head =
      "[cluster]\nname = 'far'\ngames = 'games'\n[auth]\nmode = "
      "'anonymous'\nallow_anonymous_off_loopback = "
      "true\n";
  const auto node = [](const std::string& name, const std::string& gateway) {
    return "[[node]]\nname = '" + name + "'\ndata = '" + name + "'\ngateway = '" + gateway + "'\n";
  };
  folder.write("games/bank/game.lua", read_file(source_path("examples/bank/game.lua")));
  const Program far(command({"node", "--name", "a", "--config",
                             folder.write("far.toml", head + node("a", running.authority()))}));
  wait_until("the node is up", [&] { return answers(running, "/healthz"); });
  const auto unused = [] { return "127.0.0.2:" + std::to_string(free_port()); };
  const std::string both = head + "[etcd]\nendpoints = ['http://" + unused() + "']\n" +
                           node("a", "0.0.0.0:" + port) + "peer = '" + unused() + "'\n" +
                           node("b", unused()) + "peer = '" + unused() + "'\n";
  CHECK_THAT(failure_of(command({"recover", "--config", folder.write("both.toml", both)})),
             Catch::Contains("is running at " + running.authority()));
}

TEST_CASE("recover refuses a config file that lacks the only holder of a shard") {
  Cluster cluster(
      {.settings = {{"cluster.shards", "6"}, {"cluster.copies", "1"}, {"cluster.min_copies", "1"}},
       .external_etcd = true});
  cluster.start();
  wait_until("c owns a shard", [&] {
    return must(cluster.admin("a", "admin.status"))["nodes"][2]["owns"] != Value(0);
  });
  cluster.kill_all();
  erase_outside_etcd(cluster);
  const std::string config = read_file(cluster.config_file());
  cluster.folder().write("cluster.toml", config.substr(0, config.rfind("[[node]]")));
  CHECK_THAT(failure_of(with_config(cluster, {"recover"})), Catch::Contains("on none of these"));
  CHECK_THAT(output_of(with_config(cluster, {"recover", "--accept-loss"})),
             Catch::Contains("Data is lost"));
  for (const char* name : {"a", "b"}) cluster.launch(name);
  wait_until("the rest serves", [&] { return answers(cluster.url("a"), "/readyz"); });
}

// By default for longer than a liveness key lives. TENURE_ETCD_OUTAGE gives other seconds.
TEST_CASE("worlds keep serving while all of etcd is stopped") {
  const char* asked = std::getenv("TENURE_ETCD_OUTAGE");
  const std::chrono::seconds outage(asked != nullptr ? std::stoi(asked) : 7);
  // With etcd stopped, nothing could undo a wrong suspicion on a loaded machine.
  const Cluster cluster(
      {.settings = {{"timing.suspect_after", R"("30s")"}, {"timing.slow_copy_after", R"("30s")"}}});
  std::vector<std::unique_ptr<Program>> nodes;
  for (const NodeName& name : cluster.names())
    nodes.push_back(std::make_unique<Program>(run_node(cluster, name)));
  for (const NodeName& name : cluster.names())
    wait_until(name + " is ready", [&] { return answers(cluster.url(name), "/readyz"); });
  wait_until("every copy is in sync", [&] {
    const Value status = must(cluster.admin("a", "admin.status"));
    return std::ranges::all_of(status["nodes"].as<Array>(),
                               [](const Value& node) { return node["holds"] == Value(64); });
  });
  const auto signal_etcd = [&](int number) {
    for (const auto& node : nodes) {
      const std::vector<pid_t> members = node->descendants();
      REQUIRE(members.size() == 1);
      REQUIRE(kill(members.front(), number) == 0);
    }
  };

  signal_etcd(SIGSTOP);
  Ledgers worlds;
  for (const auto end = std::chrono::steady_clock::now() + outage;
       std::chrono::steady_clock::now() < end; std::this_thread::sleep_for(Millis(250))) {
    play_banks(cluster, worlds);
  }
  play_banks(cluster, worlds);
  for (const auto& [world, ledger] : worlds) require_intact(state_of(cluster, "b", world), ledger);
  output_of(with_config(cluster, {"backup", cluster.folder().path() / "meanwhile"}));
  const auto await_etcd_up = [&](bool up) {
    wait_until("the status shows how etcd is",
               [&] { return must(cluster.admin("a", "admin.status"))["etcd_up"] == Value(up); });
  };
  await_etcd_up(false);
  CHECK_THAT(output_of(with_config(cluster, {"status"})),
             Catch::Contains("degraded") && Catch::Contains("etcd is unavailable"));
  signal_etcd(SIGCONT);
  await_etcd_up(true);
  // It takes a working etcd to go on without a node.
  nodes.back()->kill();
  play_banks(cluster, worlds);
  for (const auto& [world, ledger] : worlds) require_intact(state_of(cluster, "b", world), ledger);
}

TEST_CASE("a data directory of a newer format is refused and not a byte of it changes") {
  Cluster cluster({.nodes = 2});
  cluster.start();
  open_world(cluster, "w", {"ada"});
  cluster.kill_all();
  cluster.folder().write("data/a/store/FORMAT", "99\n");
  const auto before = files_under(cluster.data("a"));
  CHECK_THAT(failure_of(run_node(cluster, "a")), Catch::Contains("has format 99"));
  CHECK_THAT(failure_of(with_config(cluster, {"recover"})), Catch::Contains("has format 99"));
  CHECK((files_under(cluster.data("a")) == before));
}

}  // namespace tenure::testing
