// The owner of a world fails.
#include <list>
#include <set>

#include "tests/cluster/checks/checks.hpp"

namespace tenure::testing {
namespace {

using client::Encoding;

const std::vector<UserId> failover_users{"ada", "bob", "cy", "di"};
const Map the_world{{"world", "w"}};

// The players, all present and busy in the world "w", at the gateways of all nodes but one.
class Crowd {
 public:
  Crowd(const Cluster& cluster, const NodeName& avoided) : cluster_(&cluster) {
    const std::vector<NodeName> gateways = cluster.others(avoided);
    for (unsigned i = 0; i < failover_users.size(); ++i) {
      auto client = cluster.connect(gateways.at(i % 2), failover_users[i],
                                    i < 2 ? Encoding::json : Encoding::msgpack);
      must(client.call("presence.sync",
                       fields(R"({"world": "w", "pose": {"x": 1, "y": 0, "z": 2}})")));
      loads_.emplace_back(
          std::move(client),
          Load::Options{.world = "w", .chat_prefix = failover_users[i] + " ", .seed = i});
    }
  }

  void play_on() {
    for (Load& load : loads_) load.await_more(300);
  }

  void stop() {
    for (Load& load : loads_) ledger_.merge(load.stop());
  }

  void require_nothing_lost_or_doubled(const NodeName& via) const {
    const auto read = [&](std::string_view op, const Map& request) {
      return must(cluster_->call(via, "ada", op, request));
    };
    const Value view = read("world.get", the_world);
    require_intact(view["state"], ledger_);
    REQUIRE(view["members"] == Value(Array(failover_users.begin(), failover_users.end())));
    REQUIRE(view["seq"] == Value(failover_users.size() + ledger_.counters().size()));
    REQUIRE(sorted(read("presence.list", the_world)["rows"], "user") == failover_users);
    const Value history = read("chat.history", {{"world", "w"}, {"channel", "all"}});
    REQUIRE(ledger_.messages().size() >= failover_users.size());
    REQUIRE(sorted(history["messages"], "body") == ledger_.messages());
  }

 private:
  static std::vector<std::string> sorted(const Value& rows, std::string_view column) {
    std::multiset<std::string> texts;
    for (const Value& row : rows.as<Array>()) texts.insert(row[column].as<std::string>());
    return {texts.begin(), texts.end()};
  }

  const Cluster* cluster_;
  std::list<Load> loads_;
  Ledger ledger_;
};

std::int64_t epoch_seen_by(const Cluster& cluster, const NodeName& via) {
  return must(cluster.admin(via, "admin.locate", the_world))["epoch"].as<std::int64_t>();
}

}  // namespace

TEST_CASE("the owner is killed under load and its disk is lost") {
  const bool external_etcd = GENERATE(false, true);
  CAPTURE(external_etcd);
  Cluster cluster({.external_etcd = external_etcd});
  cluster.start();
  open_world(cluster, "w", failover_users);
  const NodeName owner = cluster.owner_of("w");
  const NodeName survivor = cluster.others(owner).front();
  Crowd crowd(cluster, owner);
  crowd.play_on();

  cluster.kill_and_wipe(owner);
  crowd.play_on();
  crowd.stop();
  REQUIRE(cluster.owner_of("w", survivor) != owner);
  crowd.require_nothing_lost_or_doubled(survivor);

  // The node returns with nothing, and is whole enough for the cluster to lose the next owner.
  cluster.start();
  crowd.require_nothing_lost_or_doubled(owner);
  const NodeName next_owner = cluster.owner_of("w", survivor);
  cluster.kill_and_wipe(next_owner);
  crowd.require_nothing_lost_or_doubled(cluster.others(next_owner).front());
}

TEST_CASE("the owner is stopped by SIGTERM under load") {
  Cluster cluster;
  cluster.start();
  open_world(cluster, "w", failover_users);
  const NodeName owner = cluster.owner_of("w");
  Crowd crowd(cluster, owner);
  crowd.play_on();

  REQUIRE(cluster.terminate(owner) == 0);
  crowd.play_on();
  cluster.start();
  crowd.play_on();
  crowd.stop();
  crowd.require_nothing_lost_or_doubled(owner);
}

TEST_CASE("an owner that wakes after its world has moved serves nothing stale and forks nothing") {
  Cluster cluster;
  cluster.start();
  open_world(cluster, "w", failover_users);
  const NodeName sleeper = cluster.owner_of("w");
  const NodeName other = cluster.others(sleeper).front();
  const std::int64_t old_epoch = epoch_seen_by(cluster, other);
  auto ada = cluster.connect(other, "ada");
  auto reader = cluster.connect(sleeper, "bob");
  auto writer = cluster.connect(sleeper, "cy");
  Ledger ledger;
  make_transfers(writer, "w", 10, ledger);

  cluster.freeze(sleeper);
  const Transfer queued{.from = 3, .to = 4, .amount = 50};
  must(writer.send("world.command", queued.request("w")));
  make_transfers(ada, "w", 10, ledger);
  must(ada.call("chat.send", {{"world", "w"}, {"channel", "all"}, {"body", "moved on"}}));
  REQUIRE(cluster.owner_of("w", other) != sleeper);
  REQUIRE(epoch_seen_by(cluster, other) > old_epoch);

  // The read waits in a socket of the sleeper, whose memory still has the world at 10 transfers.
  must(reader.send("world.get", the_world));
  cluster.thaw(sleeper);
  const Value view = must(client::result_of(must(reader.receive(patience))));
  REQUIRE(view["state"]["transfers"].as<std::int64_t>() >= 20);
  const Value history =
      must(reader.call("chat.history", {{"world", "w"}, {"channel", "all"}}, patience));
  REQUIRE(history["messages"][0]["body"] == Value("moved on"));
  const Value late = must(client::result_of(must(writer.receive(patience))));
  REQUIRE(late["value"]["transfers"] == Value(21));
  ledger.record(queued, late);

  cluster.start();
  make_transfers(writer, "w", 10, ledger);
  for (const NodeName& name : cluster.names()) require_intact(state_of(cluster, name, "w"), ledger);
}

TEST_CASE("a purchase that is sent again after the owner dies is charged once") {
  Cluster cluster;
  cluster.start();
  open_world(cluster, "w", failover_users);
  const NodeName owner = cluster.owner_of("w");
  const std::vector<NodeName> others = cluster.others(owner);
  const Transfer purchase{.amount = 250};
  const auto buy = [&](const NodeName& via, const UserId& user, const std::string& key) {
    return must(cluster.call(via, user, "world.command", purchase.request("w", key)));
  };

  // The first is known to have run. The second may or may not have.
  const Value lost_reply = buy(owner, "ada", "order-1");
  auto ada = cluster.connect(owner, "ada");
  must(ada.send("world.command", purchase.request("w", "order-2")));
  cluster.kill_and_wipe(owner);

  REQUIRE(buy(others[0], "ada", "order-1") == lost_reply);
  const Value second = buy(others[0], "ada", "order-2");
  REQUIRE(buy(others[1], "ada", "order-2") == second);
  const Map changed = Transfer{.amount = 1}.request("w", "order-1");
  REQUIRE(error_of(cluster.call(others[1], "ada", "world.command", changed)).code ==
          Code::key_reused);

  Ledger ledger;
  ledger.record(purchase, lost_reply);
  ledger.record(purchase, second);
  // A key is one user's.
  ledger.record(purchase, buy(others[1], "bob", "order-1"));
  require_intact(state_of(cluster, others[0], "w"), ledger);
}

TEST_CASE("a handler that debits and then throws changes nothing on any copy") {
  Cluster cluster;
  add_lab_game(cluster);
  cluster.start();
  open_world(cluster, "w", {"ada"}, "lab");
  open_world(cluster, "next door", {"ada"}, "lab");
  const NodeName owner = cluster.owner_of("w");
  auto ada = cluster.connect(cluster.others(owner).front(), "ada");
  must(ada.call("world.command", lab_command("w", "store", 100)));
  const Value before = must(ada.call("world.get", the_world));

  const Error error = error_of(ada.call("world.command", lab_command("w", "debit_and_throw")));
  REQUIRE(error.code == Code::script_error);
  REQUIRE_THAT(error.message, Catch::Contains(lab_throw_site) && Catch::Contains("jammed"));
  REQUIRE(must(ada.call("world.get", the_world)) == before);
  REQUIRE(must(ada.call("world.command", lab_command("next door", "add", 1)))["value"] == Value(1));

  cluster.kill_and_wipe(owner);
  REQUIRE(must(ada.call("world.get", the_world, patience)) == before);
  REQUIRE(must(ada.call("world.command", lab_command("w", "add", 1)))["value"] == Value(101));
}

}  // namespace tenure::testing
