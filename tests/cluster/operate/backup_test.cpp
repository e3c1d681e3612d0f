// Backups of a cluster in use, and restores.
#include <future>
#include <set>

#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"

namespace tenure::testing {
namespace {

// A player starts with two coins, and each gift hands one on and earns a point.
constexpr std::string_view bazaar_game = R"(return {
  id = "bazaar",
  save = "player",
  on_join = function(world, user, is_new)
    if not is_new then return end
    world.players[user].coins = { user .. "1", user .. "2" }
    world.players[user].points = 0
  end,
  on_wake = function(world) world:award("bell", "rings", 1) end,
  commands = {
    give = function(world, user)
      local me, other = world.players[user], world.members[world:random(#world.members)]
      if other ~= user and #me.coins > 0 then
        table.insert(world.players[other].coins, table.remove(me.coins, 1))
      end
      me.points = me.points + 1
      world:award(user, "points", 1)
    end,
    ring = function(world, user, input) world:wake_at(world:now() + input.after, "bell") end,
    hoard = function(world, user, input) world.state.hoard = string.rep(input.of, 700000) end,
  },
})";

constexpr std::size_t bazaar_worlds = 6;
const std::vector<UserId> shoppers{"u0", "u1", "u2", "u3", "u4", "u5"};

std::string bazaar(std::size_t number) {
  return "z" + std::to_string(number % bazaar_worlds);
}

Value in_bazaar(const Cluster& cluster, const UserId& user, std::string_view op, Map request) {
  request.emplace("game", "bazaar");
  return or_throw(cluster.call(cluster.names().back(), user, op, request));
}

void open_bazaars(Cluster& cluster) {
  cluster.folder().write("games/bazaar.lua", bazaar_game);
  cluster.start();
  for (std::size_t i = 0; i < bazaar_worlds; ++i) {
    in_bazaar(cluster, "host", "world.create", {{"world", bazaar(i)}});
  }
  for (const UserId& user : shoppers) in_bazaar(cluster, user, "world.join", {{"world", "z0"}});
}

// Players who keep loans and awards on their way between shards.
class Shoppers {
 public:
  explicit Shoppers(const Cluster& cluster) {
    for (std::size_t i = 0; i < shoppers.size(); ++i) {
      running_.push_back(std::async(std::launch::async, [this, &cluster, i] {
        for (std::size_t visit = 0; !stopping_ && visit < 100000; ++visit) {
          const std::string world = bazaar(i + visit * (1 + i % 2));
          in_bazaar(cluster, shoppers[i], "world.join", {{"world", world}});
          in_bazaar(cluster, shoppers[i], "world.command", {{"world", world}, {"command", "give"}});
          ++gifts_;
        }
      }));
    }
  }
  ~Shoppers() { stopping_ = true; }

  // Gives the number of gifts acknowledged so far.
  std::int64_t await_more() {
    wait_until("more gifts are made", [&, goal = gifts_ + 30] { return gifts_ >= goal; });
    return gifts_;
  }

  void stop() {
    stopping_ = true;
    for (std::future<void>& shopper : running_) shopper.get();
  }

 private:
  std::atomic<bool> stopping_ = false;
  std::atomic<std::int64_t> gifts_ = 0;
  std::vector<std::future<void>> running_;
};

void await_score(const Cluster& cluster, const UserId& user, const char* stat, const Value& score) {
  wait_until(user + " has " + to_json(score) + " " + stat, [&] {
    const Value rank = in_bazaar(cluster, user, "leaderboard.rank", {{"stat", stat}});
    return rank["value"] == score || (rank["value"].is_null() && score == Value(0));
  });
}

// Gives the number of gifts that the cluster has.
std::int64_t audit_bazaars(const Cluster& cluster) {
  std::int64_t gifts = 0;
  std::multiset<std::string> coins;
  std::multiset<std::string> minted;
  for (const UserId& user : shoppers) {
    minted.insert({user + "1", user + "2"});
    const Value profile = in_bazaar(cluster, user, "profile.get", {})["data"];
    await_score(cluster, user, "points", profile["points"]);
    gifts += profile["points"].as<std::int64_t>();
    // The loan can still be recalled, and then no other world has the player.
    REQUIRE(in_bazaar(cluster, user, "world.join", {{"world", "z0"}})["is_new"] == Value(false));
    const Value held = in_bazaar(cluster, user, "world.get", {{"world", "z0"}})["player"]["coins"];
    if (held.kind() != Value::Kind::array) continue;
    for (const Value& coin : held.as<Array>()) coins.insert(coin.as<std::string>());
  }
  REQUIRE(coins == minted);
  for (std::size_t i = 1; i < bazaar_worlds; ++i) {
    REQUIRE(must(cluster.admin("a", "world.meta", {{"world", bazaar(i)}}))["member_count"] ==
            Value(0));
  }
  return gifts;
}

// Each node in a process of its own, as on its own host.
void restore_apart(const Cluster& cluster, const std::string& file) {
  std::vector<std::unique_ptr<Program>> hosts;
  for (const NodeName& name : cluster.names()) {
    hosts.push_back(
        std::make_unique<Program>(with_config(cluster, {"restore", file, "--name", name})));
  }
  for (const auto& host : hosts) {
    const int code = host->wait();
    INFO(host->output() << host->errors());
    REQUIRE(code == 0);
  }
}

}  // namespace

TEST_CASE("backups taken under load restore whole into clusters of other sizes") {
  const TempDir vault;
  const std::vector<ClusterOptions> targets{
      {.nodes = 1, .settings = {{"cluster.shards", "5"}}},
      {.nodes = 2, .settings = {{"cluster.shards", "16"}}, .external_etcd = true},
      {.nodes = 4, .settings = {{"cluster.shards", "130"}}}};
  std::vector<std::int64_t> gifts_before;
  {
    Cluster cluster({.settings = {{"cluster.shards", "16"}}, .external_etcd = true});
    open_bazaars(cluster);
    open_world(cluster, "w", {"ada"});
    Load load(cluster.connect("b", "ada"), {.world = "w", .in_flight = 4});
    Shoppers crowd(cluster);
    for (std::size_t i = 0; i < targets.size(); ++i) {
      load.await_more(50);
      gifts_before.push_back(crowd.await_more());
      output_of(with_config(cluster, {"backup", vault.path() / std::to_string(i)}));
    }
    CHECK_THAT(output_of(with_config(cluster, {"verify"})), Catch::Contains("16 shards agree"));
    crowd.stop();
    const Ledger& ledger = load.stop();
    require_intact(state_of(cluster, "a", "w"), ledger);
  }
  for (std::size_t i = 0; i < targets.size(); ++i) {
    CAPTURE(i);
    Cluster cluster(targets[i]);
    cluster.folder().write("games/bazaar.lua", bazaar_game);
    const std::string file = vault.path() / std::to_string(i);
    i == 2 ? restore_apart(cluster, file)
           : void(output_of(with_config(cluster, {"restore", file})));
    cluster.start();
    REQUIRE(audit_bazaars(cluster) >= gifts_before[i]);
    const Value state = state_of(cluster, "a", "w");
    REQUIRE(state["transfers"].as<std::int64_t>() > 0);
    std::int64_t money = 0;
    for (const Value& balance : state["accounts"].as<Array>()) money += balance.as<std::int64_t>();
    REQUIRE(money == 100000);
    if (i == 1) output_of(with_config(cluster, {"verify"}));
  }
}

TEST_CASE("a restore keeps timers and large worlds and refuses what it must") {
  Cluster source({.nodes = 1});
  open_bazaars(source);
  const auto order = [&](const char* name, const Map& input) {
    in_bazaar(source, "u0", "world.command",
              {{"world", "z0"}, {"command", name}, {"input", input}});
  };
  for (const char* letter : {"a", "b", "c"}) order("hoard", {{"of", letter}});
  order("ring", {{"after", 3000}});
  const std::string file = source.folder().path() / "one.backup";
  CHECK_THAT(
      failure_of(command({"backup", file, "--url", "http://" + source.url("a").authority()})),
      Catch::Contains("admin token"));
  CHECK_FALSE(std::filesystem::exists(file + ".partial"));
  output_of(with_config(source, {"backup", file}));
  CHECK_THAT(failure_of(with_config(source, {"restore", file})), Catch::Contains("is running"));
  source.kill_all();
  CHECK_THAT(failure_of(with_config(source, {"restore", file})), Catch::Contains("holds data"));
  CHECK_THAT(output_of(command({"verify", "--backup", file})), Catch::Contains("is whole"));

  Cluster target({.nodes = 2, .settings = {{"cluster.shards", "3"}}, .external_etcd = true});
  target.folder().write("games/bazaar.lua", bazaar_game);
  const std::string whole = read_file(file);
  const std::string cut = target.folder().write("cut", whole.substr(0, whole.size() - 13));
  CHECK_THAT(failure_of(with_config(target, {"restore", cut})), Catch::Contains("cut short"));
  CHECK_FALSE(std::filesystem::exists(target.data("a")));
  // Alone, a host fills its store and then gives up. The next run goes on from there.
  CHECK_THAT(failure_of(with_config(target, {"restore", file, "--name", "a", "--wait", "1"})),
             Catch::Contains("gave up waiting"));
  output_of(with_config(target, {"restore", file}));
  target.start();
  await_score(target, "bell", "rings", 1);
  REQUIRE(in_bazaar(target, "u0", "world.get", {{"world", "z0"}})["state"]["hoard"] ==
          Value(std::string(700000, 'c')));
  target.kill_and_wipe("a");
  target.kill_and_wipe("b");
  CHECK_THAT(failure_of(with_config(target, {"restore", file})), Catch::Contains("still has"));
}

TEST_CASE("no reply leaves a node between its part of a cut and the last node's") {
  Cluster cluster({.nodes = 2,
                   .settings = {{"cluster.copies", "1"},
                                {"cluster.min_copies", "1"},
                                {"timing.suspect_after", R"("60s")"}},
                   .external_etcd = true});
  cluster.start();
  std::string world = "w";
  while (cluster.owner_of(world) != "a") world += "w";
  open_world(cluster, world, {"ada"});
  auto ada = must(client::Client::connect(cluster.url("a"), {"ada", admin_token}));
  cluster.freeze("b");
  must(ada.send("admin.pin.cluster", {{"hold_ms", 1500}}));
  // It is answered only once the hold has run out. A cut that succeeded would lack it, and yet
  // hold whatever it went on to cause at b.
  must(ada.call("world.command", Transfer{}.request(world), patience));
  cluster.thaw("b");
  REQUIRE(error_of(client::result_of(must(ada.receive(patience)))).code == Code::unavailable);
  output_of(with_config(cluster, {"backup", cluster.folder().path() / "next"}));
}

}  // namespace tenure::testing
