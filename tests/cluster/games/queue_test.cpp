// Ranked queues, and the live listing.
#include "tests/cluster/pushes.hpp"

namespace tenure::testing {
namespace {

void start_with_ranked_game(Cluster& cluster) {
  cluster.folder().write("games/ranked.lua", R"(return {
    id = "ranked",
    slots = 4,
    queues = {
      teams = { size = 4, team_size = 2, cycle = 50, hold = 600000, rank_stat = "elo", base_rank = 100 },
      fleeting = { size = 2, cycle = 10, hold = 1 },
      broken = { size = 2, cycle = 10 },
    },
    init = function(world, config)
      if config.queue and config.queue.name == "broken" then return world:refuse("no_map") end
      world.state.queue = config.queue
    end,
    commands = { win = function(world, user) world:award(user, "elo", 7, { scope = "profile" }) end },
  })");
  cluster.start();
}

// The subscription follows the join with no wait for its reply.
client::Client queue_up(const Cluster& cluster, const NodeName& via, const UserId& user,
                        const std::string& queue) {
  client::Client client = cluster.connect(via, user);
  must(client.send("queue.join", {{"game", "ranked"}, {"queue", queue}}));
  must(client.send("queue.subscribe", {{"game", "ranked"}}));
  return client;
}

}  // namespace

TEST_CASE("a queue seats a group in teams in a world that nobody else can enter") {
  Cluster cluster({.nodes = 1});
  start_with_ranked_game(cluster);
  const Map game{{"game", "ranked"}};
  const Value practice = must(cluster.call("a", "u0", "world.join", game))["world"];
  must(cluster.call("a", "u0", "world.command", {{"world", practice}, {"command", "win"}}));
  wait_until("the stat is stored", [&] {
    return must(cluster.call("a", "u0", "leaderboard.stats", game))["stats"]["elo"] == 7;
  });
  Map request = fields(R"({"game": "ranked", "queue": "teams", "stats": {"elo": 900}})");
  CHECK(must(cluster.call("a", "u0", "queue.join", request))["rank"] == 107.0);
  request["rank"] = 900;
  CHECK(error_of(cluster.call("a", "u0", "queue.join", request)).code == Code::forbidden);
  must(cluster.call("a", "u0", "queue.leave", game));
  CHECK(error_of(cluster.call("a", "u0", "queue.get", game)).code == Code::not_member);

  std::vector<client::Client> players;
  for (int size = 1; size <= 4; ++size) {
    players.push_back(queue_up(cluster, "a", "u" + std::to_string(size - 1), "teams"));
    CHECK(next_push(players[0], "group") == Map{{"size", size}, {"needed", 4}});
  }
  for (std::size_t i = 0; i < players.size(); ++i) {
    const Value seat = next_push(players[i], "seat");
    const Map world{{"game", "ranked"}, {"world", seat["world"]}};
    if (i == 0)
      CHECK(error_of(cluster.call("a", "eve", "world.join", world)).code == Code::world_private);
    must(players[i].call("world.join", world));
    CHECK(next_push(players[i], "closed")["code"] == "not_member");
    const Value teams = must(players[i].call("world.get", world))["state"]["queue"]["teams"];
    const Value& team = teams[static_cast<std::size_t>(seat["team"].as<std::int64_t>() - 1)];
    CHECK(std::ranges::count(team.as<Array>(), Value("u" + std::to_string(i))) == 1);
  }
  const Map forged = fields(R"({"game": "ranked", "config": {"queue": {"name": "teams"}}})");
  CHECK(error_of(cluster.call("a", "eve", "world.create", forged)).code == Code::forbidden);

  for (const auto& [queue, code] :
       fields(R"({"broken": "refused", "fleeting": "session_expired"})")) {
    client::Client unlucky = queue_up(cluster, "a", "cy-" + queue, queue);
    next_push(unlucky, "group");
    must(cluster.call("a", "di-" + queue, "queue.join", {{"game", "ranked"}, {"queue", queue}}));
    CHECK(next_push(unlucky, "closed")["code"] == code);
  }
}

TEST_CASE("nobody is lost or matched twice when the queue's node dies") {
  Cluster cluster;
  start_with_ranked_game(cluster);
  // A game's queues share a shard with a world of the game's name.
  const NodeName owner = cluster.owner_of("ranked");
  const std::vector<NodeName> gateways = cluster.others(owner);
  std::vector<client::Client> players;
  for (std::size_t i = 0; i < 48; ++i) {
    players.push_back(queue_up(cluster, gateways[i % 2], "u" + std::to_string(i), "teams"));
    // By then some have seats, some of them on that node, and others are waiting or on their way.
    if (i == 20) next_push(players[0], "seat");
    if (i == 30) cluster.kill(owner);
  }
  std::map<std::string, int> seats;
  for (client::Client& player : players) {
    Value seat;
    wait_until("the player has a seat", [&] {
      seat = must(player.call("queue.get", {{"game", "ranked"}}))["seat"];
      return !seat.is_null();
    });
    if (&player != players.data()) CHECK(next_push(player, "seat") == seat);
    must(player.call("world.join", {{"game", "ranked"}, {"world", seat["world"]}}));
    ++seats[seat["world"].as<std::string>()];
  }
  CHECK(seats.size() == 12);
  for (const auto& [world, count] : seats) CHECK(count == 4);
}

TEST_CASE("a live listing follows its filter across the death of the lobby's node") {
  Cluster cluster;
  add_lab_game(cluster);
  cluster.start();
  const NodeName owner = cluster.owner_of("lab");
  const NodeName via = cluster.others(owner).front();
  const auto act = [&](const UserId& user, std::string_view op, const std::string& more) {
    must(cluster.call(via, user, op, fields(R"({"game": "lab", )" + more + "}")));
  };
  client::Client any = cluster.connect(via, "viewer");
  must(any.call("lobby.subscribe", {{"game", "lab"}}));
  CHECK(next_push(any, "snapshot") == json(R"({"worlds": [], "truncated": false})"));
  act("ada", "world.create", R"("world": "w1", "mode": "duel")");
  CHECK(next_push(any, "upsert")["entry"]["world"] == "w1");
  client::Client duels = cluster.connect(via, "viewer");
  must(duels.call("lobby.subscribe",
                  fields(R"({"game": "lab", "mode": "duel", "not_full": true})")));
  CHECK(next_push(duels, "snapshot")["worlds"][0]["world"] == "w1");

  act("ada", "world.create",
      R"("world": "hidden", "mode": "duel", "visibility": "private", "join_code": "A")");
  act("ada", "world.join", R"("world": "hidden", "join_code": "A")");
  act("ada", "world.create", R"("world": "w2")");
  CHECK(next_push(any, "upsert")["entry"]["world"] == "w2");
  act("ada", "world.join", R"("world": "w1")");
  CHECK(next_push(duels, "upsert")["entry"]["member_count"] == 1);
  act("bob", "world.join", R"("world": "w1")");
  CHECK(next_push(duels, "remove")["world"] == "w1");

  cluster.kill(owner);
  CHECK(next_push(duels, "snapshot")["worlds"] == Array{});
  CHECK(next_push(any, "snapshot")["worlds"].as<Array>().size() == 2);
  act("bob", "world.leave", R"("world": "w1")");
  CHECK(next_push(duels, "upsert")["entry"]["world"] == "w1");
  must(cluster.admin(via, "admin.close", {{"world", "w2"}}));
  CHECK(next_push(any, "remove")["world"] == "w2");
}

}  // namespace tenure::testing
