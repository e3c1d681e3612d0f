// Nodes are restarted, drained, added, removed and replaced while clients go on.
#include <algorithm>

#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "tests/cluster/raw_http.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;

// A cluster whose config file lists only some of its nodes at a time, each named by a letter, with
// a few worlds and the record of what their clients were told.
class Fleet : public Cluster {
 public:
  explicit Fleet(std::size_t nodes, Settings settings = {}, bool external_etcd = false)
      : Cluster(options_for(nodes, std::move(settings), external_etcd)) {
    std::string text = read_file(config_file());
    for (std::size_t i = nodes; i-- > 0;) {
      const std::size_t start = text.rfind("[[node]]");
      sections_[static_cast<char>('a' + i)] = text.substr(start);
      text.erase(start);
    }
    head_ = text;
  }

  void set(char node, const std::string& key, const std::string& text) {
    sections_.at(node) += key + " = \"" + text + "\"\n";
  }

  void configure(std::string_view listed) {
    std::string text = head_;
    for (const char node : listed) text += sections_.at(node);
    folder().write("cluster.toml", text);
  }

  void launch_all(std::string_view nodes) {
    for (const char node : nodes) launch(NodeName(1, node));
  }

  Value status(const NodeName& via) const { return must(admin(via, "admin.status")); }

  Value node_status(const NodeName& name, const NodeName& via) const {
    const Value all = status(via);
    for (const Value& node : all["nodes"].as<Array>()) {
      if (node["name"] == Value(name)) return node;
    }
    return {};
  }

  // Until exactly these nodes are up, and each shard has its planned copies and no other.
  void await_settled(std::string_view nodes) const {
    for (const char node : nodes) {
      wait_until(std::string("node ") + node + " sees every copy in its place", [&] {
        const Result<Value> seen = admin(NodeName(1, node), "admin.status");
        return seen && (*seen)["ready"] == Value(true) && up_in(*seen) == nodes &&
               std::ranges::all_of((*seen)["shards"].as<Array>(), is_in_place);
      });
    }
  }

  void open_worlds() {
    for (const std::string world : {"w0", "w1", "w2", "w3"}) {
      open_world(*this, world, {"ada"});
      ledgers_[world];
    }
  }

  // Clients of `via` work in every world before, during and after `change`, and get no error.
  void under_load(const NodeName& via, const std::function<void()>& change) {
    std::map<std::string, Load> loads;
    for (const auto& [world, ledger] : ledgers_) {
      loads.try_emplace(world, connect(via, "ada"),
                        Load::Options{.world = world, .in_flight = 2, .seed = ++seed_});
    }
    for (auto& [world, load] : loads) load.await_more(10);
    change();
    for (auto& [world, load] : loads) load.await_more(10);
    for (auto& [world, load] : loads) ledgers_[world].merge(load.stop());
    require_all_intact(via);
  }

  void require_all_intact(const NodeName& via) const {
    for (const auto& [world, ledger] : ledgers_)
      require_intact(state_of(*this, via, world), ledger);
  }

  Words cli(Words arguments) const { return with_config(*this, std::move(arguments)); }

 private:
  static ClusterOptions options_for(std::size_t nodes, Settings settings, bool external_etcd) {
    settings.merge(Settings{{"cluster.shards", "10"}, {"timing.rebalance_after", R"("300ms")"}});
    return {nodes, std::move(settings), external_etcd};
  }

  static std::string up_in(const Value& seen) {
    std::string names;
    for (const Value& node : seen["nodes"].as<Array>()) {
      if (node["up"] == Value(true)) names += node["name"].as<std::string>();
    }
    std::ranges::sort(names);
    return names;
  }

  static bool is_in_place(const Value& shard) {
    return std::ranges::is_permutation(shard["in_sync"].as<Array>(), shard["wanted"].as<Array>());
  }

  std::string head_;
  std::map<char, std::string> sections_;
  std::map<std::string, Ledger> ledgers_;
  unsigned seed_ = 0;
};

void await_exit_of(Fleet& fleet, const NodeName& name) {
  wait_until("node " + name + " stops by itself", [&] { return !is_running(fleet.pid(name)); });
  REQUIRE_THAT(fleet.log(name), Contains("has been removed from the cluster"));
  fleet.kill(name);
}

void await_owned(const Fleet& fleet, const NodeName& name, int least) {
  wait_until("node " + name + " owns its share",
             [&] { return fleet.node_status(name, name)["owns"].number() >= least; });
}

}  // namespace

TEST_CASE("three nodes are restarted in turn under load and nothing is lost or doubled") {
  Fleet fleet(3);
  fleet.start();
  fleet.open_worlds();
  for (const NodeName& name : fleet.names()) {
    fleet.under_load(fleet.others(name).front(), [&] {
      REQUIRE(fleet.terminate(name) == 0);
      fleet.start();
    });
  }
}

TEST_CASE("all three disks are replaced in turn under load") {
  Fleet fleet(3);
  fleet.start();
  fleet.open_worlds();
  for (const NodeName& name : fleet.names()) {
    fleet.under_load(fleet.others(name).front(), [&] {
      fleet.kill_and_wipe(name);
      fleet.launch(name);
      fleet.await_settled("abc");
    });
  }
}

TEST_CASE("a cluster grows from three nodes to five and back under load") {
  Fleet fleet(5);
  for (const char node : {'a', 'd'}) fleet.set(node, "zone", "east");
  for (const char node : {'b', 'e'}) fleet.set(node, "zone", "west");
  fleet.configure("abc");
  fleet.launch_all("abc");
  fleet.await_settled("abc");
  fleet.open_worlds();
  REQUIRE_THAT(failure_of(fleet.cli({"remove", "c"})), Contains("add a node first"));

  fleet.under_load("a", [&] {
    fleet.configure("abcde");
    fleet.launch_all("de");
    fleet.await_settled("abcde");
    for (const NodeName name : {"d", "e"}) await_owned(fleet, name, 1);
  });
  // Each zone has one copy of every shard, and "c" is a zone by itself.
  for (const NodeName& name : fleet.names()) {
    REQUIRE(fleet.node_status(name, "a")["holds"] == Value(name == "c" ? 10 : 5));
  }
  REQUIRE(fleet.node_status("d", "b")["zone"] == Value("east"));
  REQUIRE_THAT(failure_of(fleet.cli({"remove", "b"})), Contains("managed etcd"));

  fleet.under_load("b", [&] {
    for (const NodeName name : {"d", "e"}) {
      REQUIRE_THAT(output_of(fleet.cli({"remove", name})), Contains("is removed"));
      await_exit_of(fleet, name);
    }
    fleet.await_settled("abc");
  });
  REQUIRE(fleet.status("a")["nodes"].as<Array>().size() == 3);
  Program again(run_node(fleet, "d"));
  REQUIRE(again.wait() == 1);
  REQUIRE_THAT(again.errors(), Contains("delete its data directory"));
}

TEST_CASE("a node of the managed etcd is replaced by a new one") {
  Fleet fleet(4);
  for (const std::string key : {"etcd_client", "etcd_peer"}) {
    fleet.set('d', key, "127.0.0.1:" + std::to_string(free_port()));
  }
  fleet.configure("abc");
  fleet.launch_all("abc");
  fleet.await_settled("abc");
  fleet.open_worlds();
  fleet.under_load("b", [] {});

  fleet.configure("dbc");
  fleet.launch("d");
  fleet.await_settled("abcd");
  fleet.under_load("b", [&] {
    output_of(fleet.cli({"remove", "a"}));
    await_exit_of(fleet, "a");
  });
  wait_until("etcd has three members", [&] {
    const Value list = fleet.ask_etcd("b", "/v3/cluster/member/list");
    return !list.is_null() && list["members"].as<Array>().size() == 3;
  });
  // "c" was started before "d" existed, and now needs its member for a majority.
  fleet.await_settled("bcd");
  fleet.under_load("c", [&] { fleet.kill("b"); });
}

TEST_CASE("the copies of a dead node are rebuilt and it takes a share again when it returns") {
  Fleet fleet(4, {{"timing.rebuild_after", R"("1s")"}}, true);
  fleet.start();
  fleet.open_worlds();
  fleet.under_load("a", [&] { fleet.kill("d"); });
  fleet.await_settled("abc");
  REQUIRE(fleet.node_status("d", "a")["gone"] == Value(true));

  fleet.launch("d");
  fleet.await_settled("abcd");
  await_owned(fleet, "d", 1);
  fleet.under_load("d", [&] {
    fleet.kill_and_wipe("b");
    REQUIRE_THAT(output_of(fleet.cli({"remove", "b"})), Contains("is removed"));
    fleet.await_settled("acd");
  });
}

TEST_CASE("clients and pages learn of the gateways that come and go") {
  Fleet fleet(4,
              {{"gateway.allowed_origins", R"(["https://game.example"])"},
               {"auth.mode", R"("required")"},
               {"auth.hmac_secret", R"("0123456789abcdef0123456789abcdef")"}},
              true);
  fleet.configure("abc");
  fleet.launch_all("abc");
  fleet.await_settled("abc");
  const std::string added = fleet.url("d").to_string();
  const auto check_known = [&](bool known) {
    wait_until("hello lists the members", [&] {
      return must(fleet.admin("a", "hello"))["gateways"].as<Array>().size() == (known ? 4U : 3U);
    });
    CHECK(raw_http(fleet.url("a"), "GET /healthz", {{"Origin", added}}).status ==
          (known ? 200 : 403));
    const std::string policy =
        raw_http(fleet.url("a"), "GET /console/").headers.at("Content-Security-Policy");
    CHECK((policy.find(added) != std::string::npos) == known);
  };
  check_known(false);
  fleet.configure("abcd");
  fleet.launch("d");
  check_known(true);
  output_of(fleet.cli({"remove", "d"}));
  check_known(false);
}

TEST_CASE("a copy of a running node waits and commands pass over its gateway") {
  Fleet fleet(4, {}, true);
  fleet.configure("abc");
  fleet.launch_all("abc");
  fleet.await_settled("abc");
  fleet.kill("c");
  std::filesystem::copy(fleet.data("c"), fleet.data("d"), std::filesystem::copy_options::recursive);
  fleet.launch("c");
  fleet.await_settled("abc");

  // The copy has the name of c, and the addresses and directory of d.
  fleet.configure("dab");
  std::string config = read_file(fleet.config_file());
  fleet.folder().write("cluster.toml", config.replace(config.find(R"("d")"), 3, R"("c")"));
  const Program copy(run_node(fleet, "c"));
  wait_until("the copy waits",
             [&] { return copy.errors().find("is running at") != std::string::npos; });
  CHECK(fleet.node_status("c", "a")["gateway"] == Value(fleet.url("c").authority()));
  REQUIRE(answers(fleet.url("d"), "/healthz"));
  // While a shard goes back to c, a is not ready either.
  CHECK_THAT(output_of(fleet.cli({"status"})),
             Contains("as node a sees it") || Contains("as node b sees it"));

  fleet.kill("c");
  wait_until("the copy has taken its place", [&] { return answers(fleet.url("d"), "/readyz"); });
}

TEST_CASE("one node grows into three and its worlds then outlive it") {
  Fleet fleet(3, {{"cluster.shards", "120"}});
  fleet.configure("a");
  fleet.launch("a");
  fleet.await_settled("a");
  fleet.open_worlds();
  fleet.under_load("a", [] {});
  REQUIRE_THAT(failure_of(fleet.cli({"drain", "a"})), Contains("runs alone"));
  REQUIRE(fleet.terminate("a") == 0);

  fleet.configure("bac");
  REQUIRE_THAT(failure_of(run_node(fleet, "a")), Contains("the first [[node]]"));
  fleet.configure("abc");
  fleet.launch("a");
  wait_until("node a is up", [&] { return answers(fleet.url("a"), "/healthz"); });
  fleet.launch_all("bc");
  fleet.await_settled("abc");
  REQUIRE(fleet.status("b")["copies"] == Value(3));
  fleet.under_load("b", [&] { fleet.kill("a"); });

  fleet.configure("a");
  REQUIRE_THAT(failure_of(run_node(fleet, "a")), Contains("one node of a cluster"));
}

TEST_CASE("a single node is refused untouched by a cluster that was founded without it") {
  Fleet fleet(3, {}, true);
  fleet.configure("a");
  fleet.launch("a");
  fleet.await_settled("a");
  fleet.open_worlds();
  fleet.under_load("a", [] {});
  fleet.kill("a");

  fleet.configure("abc");
  fleet.launch_all("bc");
  wait_until("b has joined", [&] { return fleet.admin("b", "admin.status").ok(); });
  Program late(run_node(fleet, "a"));
  REQUIRE(late.wait() == 1);
  REQUIRE_THAT(late.errors(), Contains("start it first"));
  fleet.configure("a");
  fleet.launch("a");
  fleet.await_settled("a");
  fleet.require_all_intact("a");
}

TEST_CASE("a drained node gives up its shards and a moved world stays where it was put") {
  Fleet fleet(4, {}, true);
  fleet.start();
  fleet.open_worlds();
  const auto locate = [&] { return must(fleet.admin("a", "admin.locate", {{"world", "w0"}})); };
  const NodeName owner = locate()["wanted"][std::size_t{0}].as<std::string>();
  NodeName stranger;
  for (const NodeName& name : fleet.names()) {
    const Value place = locate();
    if (std::ranges::count(place["wanted"].as<Array>(), Value(name)) == 0) stranger = name;
  }

  fleet.under_load(owner, [&] {
    REQUIRE_THAT(output_of(fleet.cli({"drain", owner})), Contains("owns no shard"));
    REQUIRE(fleet.node_status(owner, "a")["drained"] == Value(true));
    REQUIRE_THAT(failure_of(fleet.cli({"move", "w0", owner})), Contains("is drained"));
    output_of(fleet.cli({"drain", owner, "--undo"}));
    await_owned(fleet, owner, 2);
    REQUIRE_THAT(output_of(fleet.cli({"move", "w0", stranger})),
                 Contains("is on node " + stranger));
  });
  // It comes back there even after that node has been away.
  fleet.kill(stranger);
  fleet.under_load(fleet.others(stranger).front(), [] {});
  fleet.start();
  wait_until("no shard is moving", [&] { return fleet.status("a")["moves"] == Value(Array{}); });
  REQUIRE(locate()["owner"] == Value(stranger));
  REQUIRE(locate()["pinned"] == Value(stranger));
  output_of(fleet.cli({"move", "w0", "--undo"}));
  wait_until("the world is free", [&] { return locate()["pinned"].is_null(); });

  REQUIRE_THAT(failure_of(fleet.cli({"drain", "z"})), Contains("its nodes are a, b, c, d"));
  REQUIRE_THAT(failure_of(fleet.cli({"move", "w0"})), Contains("either the NODE"));
  REQUIRE(error_of(fleet.call("a", "ada", "admin.drain", {{"node", "a"}})).code == Code::forbidden);
  REQUIRE(error_of(fleet.admin("a", "admin.drain", {{"node", "a"}, {"undo", 1}})).code ==
          Code::bad_request);
}

}  // namespace tenure::testing
