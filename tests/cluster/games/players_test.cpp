// Profiles travel between worlds, and scores reach leaderboards.
#include <future>
#include <set>

#include "tests/cluster/checks/checks.hpp"

namespace tenure::testing {
namespace {

// Each player starts with three items of their own. A trade hands one to another member.
constexpr std::string_view market_game = R"(return {
  id = "market",
  save = "player",
  on_profile_delete = function() end,
  on_join = function(world, user, is_new)
    if not is_new then return end
    world.players[user].items = { user .. "1", user .. "2", user .. "3" }
    world.players[user].points = 0
  end,
  commands = {
    trade = function(world, user, input)
      local me, members = world.players[user], world.members
      local other = members[world:random(#members)]
      local traded = other ~= user and #me.items > 0
      if traded then table.insert(world.players[other].items, table.remove(me.items, 1)) end
      me.points = me.points + input.points
      for _, scope in ipairs({ "global", "world", "profile" }) do
        world:award(user, "points", input.points, { scope = scope })
      end
      return traded
    end,
  },
})";

const Map the_market{{"game", "market"}};

Map in_market(Map request) {
  request.emplace("game", "market");
  return request;
}

Map market_trade(const std::string& world, int points) {
  return {{"world", world}, {"command", "trade"}, {"input", Map{{"points", points}}}};
}

// Gives two worlds of each node.
std::vector<std::string> open_markets(Cluster& cluster) {
  cluster.folder().write("games/market.lua", market_game);
  cluster.start();
  // A node that was slow to start has no shards.
  for (const NodeName& name : cluster.names()) {
    const std::string world = "m" + std::to_string(name.front() - 'a');
    if (cluster.owner_of(world) == name) continue;
    must(cluster.admin("a", "admin.move", {{"world", world}, {"node", name}}));
    wait_until("the world has moved", [&] { return cluster.owner_of(world) == name; });
  }
  std::vector<std::string> worlds;
  std::map<NodeName, int> owned;
  for (int i = 0; i < 200 && worlds.size() < 2 * cluster.names().size(); ++i) {
    const std::string world = "m" + std::to_string(i);
    if (++owned[cluster.owner_of(world)] > 2) continue;
    must(cluster.call("a", "host", "world.create", in_market({{"world", world}})));
    worlds.push_back(world);
  }
  REQUIRE(owned.size() == cluster.names().size());
  return worlds;
}

// A player who hops and trades through any gateway, and sends each request until its outcome is
// known. It throws on a refusal.
struct Trader {
  Value insist_on(std::string_view op, Map request) {
    request.emplace("key", std::to_string(++keys));
    Result<Value> result;
    wait_until("a request has an outcome", [&] {
      result = cluster->call(NodeName(1, static_cast<char>('a' + random() % 3)), user, op, request);
      return !is_unknown_outcome(result);
    });
    return or_throw(result);
  }

  void visit(const std::string& world) {
    const Value joined = insist_on("world.join", in_market({{"world", world}}));
    if (joined["is_new"] == Value(true)) ++fresh_starts;
    for (int i = 0; i < 4; ++i) {
      const int points = static_cast<int>(random() % 12) - 2;
      if (insist_on("world.command", market_trade(world, points))["value"] == Value(true)) ++trades;
      points_in[world] += points;
    }
    if (random() % 4 == 0) insist_on("world.leave", {{"world", world}});
  }

  const Cluster* cluster;
  UserId user;
  std::mt19937 random;
  int keys = 0;
  int fresh_starts = 0;
  int trades = 0;
  std::map<std::string, std::int64_t> points_in;
};

void hop_while_nodes_die(Cluster& cluster, const std::vector<std::string>& worlds,
                         std::vector<Trader>& traders) {
  std::atomic<int> visits = 0;
  std::vector<std::future<void>> running;
  std::vector<std::jthread> threads;
  for (Trader& trader : traders) {
    std::packaged_task<void(std::stop_token)> task([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        trader.visit(worlds[trader.random() % worlds.size()]);
        ++visits;
      }
    });
    running.push_back(task.get_future());
    threads.emplace_back(std::move(task));
  }
  const auto play_on = [&] {
    wait_until("the players have made more visits", [&, goal = visits + 25] {
      for (auto& one : running) {
        if (one.wait_for(Millis(0)) == std::future_status::ready) one.get();
      }
      return visits >= goal;
    });
  };
  for (const NodeName& victim : cluster.names()) {
    play_on();
    cluster.kill(victim);
    play_on();
    cluster.start();
  }
  threads.clear();
  for (auto& one : running) one.get();
}

void await_total(const Cluster& cluster, const UserId& user, Map board, std::int64_t total) {
  board.emplace("stat", "points");
  wait_until(user + " has " + std::to_string(total) + " on " + to_json(board), [&] {
    return must(cluster.call("a", user, "leaderboard.rank", in_market(board)))["value"] ==
           Value(total);
  });
}

}  // namespace

TEST_CASE("players hop and trade while nodes are killed and no item or point is lost") {
  Cluster cluster;
  const std::vector<std::string> worlds = open_markets(cluster);
  std::vector<Trader> traders;
  std::multiset<std::string> made;
  for (unsigned i = 0; i < 10; ++i) {
    traders.push_back({&cluster, "u" + std::to_string(i) + "-", std::mt19937(i)});
    for (const char* number : {"1", "2", "3"}) made.insert(traders.back().user + number);
  }
  hop_while_nodes_die(cluster, worlds, traders);

  std::multiset<std::string> found;
  int trades = 0;
  for (const Trader& trader : traders) {
    CAPTURE(trader.user);
    REQUIRE(trader.fresh_starts == 1);
    trades += trader.trades;
    std::int64_t total = 0;
    for (const auto& [world, points] : trader.points_in) {
      await_total(cluster, trader.user, {{"world", world}}, points);
      total += points;
    }
    const Value data = must(cluster.call("a", trader.user, "profile.get", the_market))["data"];
    for (const Value& item : data["items"].as<Array>()) found.insert(item.as<std::string>());
    REQUIRE(data["points"] == Value(total));
    await_total(cluster, trader.user, {}, total);
    await_total(cluster, trader.user, {{"scope", "profile"}}, total);
    wait_until("the profile has the same total", [&] {
      const auto read = cluster.call("c", trader.user, "leaderboard.stats", the_market);
      return must(read)["stats"]["points"] == Value(total);
    });
  }
  REQUIRE(trades > 0);
  REQUIRE(found == made);
}

TEST_CASE("one user's racing joins each succeed and leave the user in one world") {
  Cluster cluster;
  const std::vector<std::string> worlds = open_markets(cluster);
  std::vector<client::Client> clients;
  for (const NodeName& name : cluster.names()) clients.push_back(cluster.connect(name, "ada"));
  for (std::size_t i = 0; i < clients.size(); ++i) {
    must(clients[i].send("world.join", in_market({{"world", worlds.at(i)}})));
  }
  int fresh_starts = 0;
  for (client::Client& client : clients) {
    const Value joined = must(client::result_of(must(client.receive(patience))));
    if (joined["is_new"] == Value(true)) ++fresh_starts;
  }
  REQUIRE(fresh_starts == 1);
  REQUIRE(std::ranges::count_if(worlds, [&](const std::string& world) {
            return cluster.call("a", "ada", "world.get", {{"world", world}}).ok();
          }) == 1);
}

TEST_CASE("a profile is read while lent and stays deleted but its scores remain") {
  Cluster cluster({.nodes = 1});
  const std::string world = open_markets(cluster).front();
  const auto ada = [&](std::string_view op, const Map& request) {
    return cluster.call("a", "ada", op, in_market(request));
  };
  REQUIRE(must(ada("profile.get", {}))["data"].is_null());
  must(ada("world.join", {{"world", world}}));
  must(ada("world.command", market_trade(world, 5)));
  REQUIRE(must(ada("profile.get", {}))["data"]["points"] == Value(5));
  REQUIRE(must(cluster.call("a", "bob", "profile.get", in_market({{"user", "ada"}})))["data"]
              .is_null());

  must(ada("profile.delete", {}));
  REQUIRE(error_of(ada("world.get", {{"world", world}})).code == Code::not_member);
  cluster.kill_all();
  cluster.start();
  REQUIRE(must(ada("profile.get", {}))["data"].is_null());
  REQUIRE(must(ada("world.join", {{"world", world}}))["is_new"] == Value(true));
  REQUIRE(must(ada("profile.get", {}))["data"]["points"] == Value(0));

  const auto nobody = [&](std::string_view op, const Map& request) {
    return cluster.call("a", "", op, in_market(request));
  };
  await_total(cluster, "ada", {}, 5);
  REQUIRE(must(nobody("leaderboard.top", {{"stat", "points"}})) ==
          json(R"({"entries": [{"rank": 1, "user": "ada", "value": 5}], "total": 1})"));
  REQUIRE(must(nobody("leaderboard.stats", {{"user", "ada"}}))["stats"]["points"] == Value(5));
  REQUIRE(error_of(nobody("leaderboard.rank", {{"stat", "points"}})).code == Code::bad_request);
  REQUIRE(error_of(nobody("profile.get", {})).code == Code::unauthenticated);
  for (const char* op : {"leaderboard.top", "profile.get"}) {
    REQUIRE(error_of(ada(op, {{"game", "chess"}, {"stat", "points"}})).code == Code::unknown_game);
  }
}

}  // namespace tenure::testing
