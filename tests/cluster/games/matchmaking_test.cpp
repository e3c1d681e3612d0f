// Joins that race, private worlds, listings and keys.
#include "tests/cluster/checks/checks.hpp"

namespace tenure::testing {
namespace {

void start_with_lobby_games(Cluster& cluster) {
  const auto add = [&](const std::string& id, const std::string& settings) {
    cluster.folder().write("games/" + id + ".lua",
                           "return { id = '" + id + "', commands = {}, " + settings + " }");
  };
  add("ten", "slots = 10");
  add("pair", "slots = 2");
  add("saved", "slots = 10, save = 'player', on_profile_delete = function() end");
  add("only", "slots = 10, matchmaking = 'singleton'");
  add("picky", R"(slots = 2,
    config = { bad = { type = "boolean", optional = true } },
    init = function(world, config) if config.bad then return world:refuse("bad_config") end end,
    on_join = function(world, user)
      if user == "bob" and #world.members > 1 then return world:refuse("loner") end
    end)");
  cluster.start();
}

// Users at all gateways, who send a request at the same moment.
class Throng {
 public:
  using Counts = std::map<std::string, int>;

  Throng(const Cluster& cluster, std::size_t users) {
    const std::vector<NodeName> gateways = cluster.names();
    for (std::size_t i = 0; i < users; ++i) {
      clients_.push_back(cluster.connect(gateways[i % gateways.size()], "u" + std::to_string(i)));
    }
  }

  // How many got into each world, and how many got each error.
  Counts race(std::string_view op, const Map& request) {
    for (client::Client& client : clients_) must(client.send(op, request));
    Counts counts;
    for (client::Client& client : clients_) {
      const Result<Value> joined = client::result_of(must(client.receive(patience)));
      ++counts[joined ? (*joined)["world"].as<std::string>()
                      : std::string(info(joined.error().code).name)];
    }
    return counts;
  }

 private:
  std::vector<client::Client> clients_;
};

// The member count of each listed world.
Throng::Counts listed_worlds(const Cluster& cluster, std::string_view op, const std::string& game) {
  Throng::Counts counts;
  const Value page = must(cluster.call("a", "viewer", op, {{"game", game}, {"limit", 100}}));
  for (const Value& row : page["worlds"].as<Array>()) {
    counts[row["world"].as<std::string>()] = static_cast<int>(*row["member_count"].number());
  }
  return counts;
}

}  // namespace

TEST_CASE("simultaneous joins take exactly the seats that a world has") {
  Cluster cluster;
  start_with_lobby_games(cluster);
  Throng many(cluster, 200);
  for (const std::string game : {"ten", "saved"}) {
    const Map world{{"game", game}, {"world", game}};
    must(cluster.call("a", "host", "world.create", world));
    REQUIRE(many.race("world.join", world) == Throng::Counts{{game, 10}, {"world_full", 190}});
  }

  Throng two(cluster, 2);
  for (int round = 0; round < 10; ++round) {
    const std::string id = "pair" + std::to_string(round);
    const Map world{{"game", "pair"}, {"world", id}};
    must(cluster.call("b", "host", "world.create", world));
    REQUIRE(two.race("world.join", world) == Throng::Counts{{id, 2}});
  }
}

TEST_CASE("simultaneous matchmade joins make no needless world") {
  Cluster cluster;
  start_with_lobby_games(cluster);
  Throng many(cluster, 200);
  for (const auto& [op, game] : {std::pair{"world.join", "ten"}, {"lobby.quick_match", "saved"}}) {
    CAPTURE(op);
    const Throng::Counts worlds = many.race(op, {{"game", game}, {"mode", "duel"}});
    CAPTURE(worlds);
    REQUIRE(worlds.size() == 20);
    for (const auto& [world, members] : worlds) REQUIRE(members == 10);
    wait_until("the lobby lists them",
               [&, id = game] { return listed_worlds(cluster, "lobby.browse", id) == worlds; });
    REQUIRE(many.race(op, {{"game", game}, {"mode", "duel"}}) == worlds);
  }

  Throng::Counts singleton = many.race("world.join", {{"game", "only"}});
  REQUIRE(singleton["world_full"] == 190);
  singleton.erase("world_full");
  REQUIRE(singleton.size() == 1);
  wait_until("the lobby lists one world",
             [&] { return listed_worlds(cluster, "lobby.browse", "only") == singleton; });
}

TEST_CASE("listings follow joins and leaves and survive a restart") {
  Cluster cluster({.nodes = 1});
  start_with_lobby_games(cluster);
  const Value world = must(cluster.call("a", "ada", "world.join", {{"game", "ten"}}))["world"];
  const auto& id = world.as<std::string>();
  REQUIRE(listed_worlds(cluster, "world.list", "ten") == Throng::Counts{{id, 1}});
  must(cluster.call("a", "ada", "world.leave", {{"world", world}}));
  REQUIRE(listed_worlds(cluster, "world.list", "ten").empty());
  REQUIRE(listed_worlds(cluster, "lobby.browse", "ten") == Throng::Counts{{id, 0}});

  cluster.kill_all();
  cluster.start();
  REQUIRE(must(cluster.call("a", "bob", "world.join", {{"game", "ten"}}))["world"] == world);
  const Value by_nobody = must(cluster.call("a", "", "world.list", {{"game", "ten"}}));
  REQUIRE(by_nobody["worlds"][0]["world"] == world);

  must(cluster.admin("a", "admin.close", {{"world", world}}));
  REQUIRE(must(cluster.call("a", "bob", "world.join", {{"game", "ten"}}))["world"] != world);
  REQUIRE(!listed_worlds(cluster, "lobby.browse", "ten").contains(id));
  for (const char* op : {"world.list", "lobby.browse", "lobby.quick_match", "world.join"}) {
    REQUIRE(error_of(cluster.call("a", "ada", op, {{"game", "chess"}})).code == Code::unknown_game);
  }
}

TEST_CASE("a private world is entered only by its code") {
  Cluster cluster({.nodes = 1});
  start_with_lobby_games(cluster);
  const auto join = [&](const UserId& user, Map request) {
    request.emplace("game", "ten");
    return cluster.call("a", user, "world.join", request);
  };
  REQUIRE(error_of(join("ada", {{"visibility", "private"}})).code == Code::world_private);
  const Value code =
      must(cluster.call("a", "ada", "lobby.new_code", {{"game", "ten"}}))["join_code"];
  const Value den = must(join("ada", {{"visibility", "private"}, {"join_code", code}}))["world"];
  REQUIRE(listed_worlds(cluster, "lobby.browse", "ten").empty());
  REQUIRE(must(join("bob", {}))["world"] != den);
  REQUIRE(error_of(join("cy", {{"world", den}, {"join_code", "1"}})).code == Code::world_private);
  must(join("cy", {{"world", den}, {"join_code", "-" + code.as<std::string>()}}));
  REQUIRE(must(join("cy", {}))["world"] == den);
}

TEST_CASE("a matchmade join that fails leaves no seat or world behind") {
  Cluster cluster({.nodes = 1});
  start_with_lobby_games(cluster);
  const auto join = [&](const UserId& user, Map config = {}) {
    return cluster.call("a", user, "world.join", {{"game", "picky"}, {"config", config}});
  };
  REQUIRE(error_of(join("ada", {{"bad", true}})).reason == "bad_config");
  const Value world = must(join("cy"))["world"];
  const Value refuge = must(join("bob"))["world"];
  REQUIRE(refuge != world);
  REQUIRE(must(join("di"))["world"] == world);
  REQUIRE(must(join("fay"))["world"] == refuge);

  client::Client founder = cluster.connect("a", "ada");
  client::Client follower = cluster.connect("a", "ed");
  must(founder.send("world.join", {{"game", "picky"}, {"config", Map{{"bad", true}}}}));
  must(follower.call("world.join", {{"game", "picky"}}, patience));
}

TEST_CASE("a keyed matchmade join that has passed a world by does not go back to it") {
  Cluster cluster({.nodes = 1});
  start_with_lobby_games(cluster);
  const Map world{{"game", "picky"}, {"world", "first"}};
  const Map join{{"game", "picky"}, {"key", "join"}};
  must(cluster.call("a", "ada", "world.create", world));
  must(cluster.call("a", "ada", "world.join", world));
  const Value joined = must(cluster.call("a", "bob", "world.join", join));
  REQUIRE(joined["world"] != "first");
  must(cluster.call("a", "ada", "world.leave", world));
  REQUIRE(must(cluster.call("a", "bob", "world.join", join)) == joined);
}

TEST_CASE("a keyed join that a singleton has refused may succeed later") {
  Cluster cluster({.nodes = 1});
  cluster.folder().write("games/lone.lua", R"(return {id = "lone", matchmaking = "singleton",
    on_join = function(world) if #world.members > 1 then return world:refuse("taken") end end})");
  cluster.start();
  const Map join{{"game", "lone"}, {"key", "join"}};
  const Value world = must(cluster.call("a", "ada", "world.join", join))["world"];
  REQUIRE(error_of(cluster.call("a", "bob", "world.join", join)).reason == "taken");
  must(cluster.call("a", "ada", "world.leave", {{"world", world}}));
  REQUIRE(must(cluster.call("a", "bob", "world.join", join))["world"] == world);
}

TEST_CASE("a request behind the deletion of a profile sees it deleted") {
  Cluster cluster({.nodes = 1});
  start_with_lobby_games(cluster);
  client::Client ada = cluster.connect("a", "ada");
  const Map game{{"game", "saved"}};
  must(ada.call("world.join", game, patience));
  REQUIRE_FALSE(must(ada.call("profile.get", game, patience))["data"].is_null());
  must(ada.send("profile.delete", game));
  must(ada.send("profile.get", game));
  REQUIRE(must(client::result_of(must(ada.receive(patience)))) == Value(Map{}));
  REQUIRE(must(client::result_of(must(ada.receive(patience))))["data"].is_null());
}

TEST_CASE("a key makes a create or a matchmade join happen once at any gateway") {
  Cluster cluster;
  start_with_lobby_games(cluster);
  const Map create{{"game", "pair"}, {"key", "create"}};
  const Value created = must(cluster.call("a", "ada", "world.create", create));
  REQUIRE(must(cluster.call("b", "ada", "world.create", create)) == created);
  const Map other{{"game", "pair"}, {"key", "create"}, {"label", "other"}};
  REQUIRE(error_of(cluster.call("c", "ada", "world.create", other)).code == Code::key_reused);

  const Map join{{"game", "ten"}, {"key", "join"}};
  const Value joined = must(cluster.call("a", "ada", "world.join", join));
  must(cluster.call("a", "ada", "world.leave", {{"world", joined["world"]}}));
  REQUIRE(must(cluster.call("b", "ada", "world.join", join)) == joined);
  REQUIRE(listed_worlds(cluster, "lobby.browse", "ten") ==
          Throng::Counts{{joined["world"].as<std::string>(), 0}});
  REQUIRE(listed_worlds(cluster, "lobby.browse", "pair").size() == 1);
}

}  // namespace tenure::testing
