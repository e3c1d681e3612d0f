// An admin replays, exports and deletes worlds and users, by operation and at a shell.
#include "tests/cluster/checks/shell.hpp"
#include "tests/cluster/follower.hpp"

namespace tenure::testing {
namespace {

std::string farm_game(const std::string& id, const std::string& save) {
  return "return { id = '" + id + "', save = '" + save + R"(',
  feeds = { "news" },
  history = { snapshot_every = 5, steps = 5000, age = 3600000 },
  commands = {
    sow = function(world, user, input)
      for x = 1, input do world.chunks[x .. ",0"] = { by = user } end
      world.state.sown = input
      world.players[user].seeds = (world.players[user].seeds or 0) + input
      for _, scope in ipairs({ "global", "world", "profile" }) do
        world:award(user, "seeds", input, { scope = scope })
      end
    end,
  },
})";
}

void open_farms(Cluster& cluster) {
  cluster.folder().write("games/farm.lua", farm_game("farm", "player+chunks"));
  cluster.folder().write("games/plot.lua", farm_game("plot", "chunks"));
  cluster.start();
}

// Joins, and leaves a trace in everything that a world has.
void work_on(const Cluster& cluster, const NodeName& via, const UserId& user,
             const std::string& game, const std::string& world, int seeds) {
  const auto send = [&](const char* op, Map request) {
    request.insert({{"game", game}, {"world", world}});
    return cluster.call(via, user, op, request);
  };
  const Result<Value> created = send("world.create", {});
  REQUIRE((created || created.error().code == Code::world_exists));
  must(send("world.join", {}));
  must(send("world.command", {{"command", "sow"}, {"input", seeds}}));
  must(send("chat.send", {{"channel", "of-" + user}, {"body", "hello"}}));
  must(send("feed.post", {{"action", "news"}, {"entry", Map{{"by", user}}}}));
  must(send("presence.sync", {}));
  wait_until("the awards have arrived", [&] {
    const auto has_row = [&](const Map& board) {
      Map request{{"game", game}, {"stat", "seeds"}};
      request.insert(board.begin(), board.end());
      return !must(cluster.call(via, user, "leaderboard.rank", request))["value"].is_null();
    };
    const Value own = must(cluster.call(via, user, "leaderboard.stats", {{"game", game}}));
    return has_row({}) && has_row({{"scope", "profile"}}) && has_row({{"world", world}}) &&
           !own["stats"]["seeds"].is_null();
  });
}

Value json_from_shell(const Cluster& cluster, Words words) {
  words.emplace_back("--json");
  return json(output_of(with_config(cluster, std::move(words))));
}

}  // namespace

TEST_CASE("history and replay and export at a shell") {
  Cluster cluster({.nodes = 1});
  open_farms(cluster);
  work_on(cluster, "a", "ada", "plot", "p", 150);
  work_on(cluster, "a", "bo", "plot", "p", 2);
  using Catch::Contains;
  const std::string listed = output_of(with_config(cluster, {"history", "p", "--by", "bo"}));
  REQUIRE_THAT(listed,
               Contains("sow") && !Contains("ada") && Contains("Steps 0 to 4 can be replayed"));
  REQUIRE_THAT(output_of(with_config(cluster, {"replay", "p", "--to", "2", "--no-chunks"})),
               Contains("\"sown\": 150") && !Contains("1,0"));
  const Value past = json_from_shell(cluster, {"replay", "p", "--to", "2"});
  REQUIRE(past["chunks"].as<Map>().size() == 150);
  REQUIRE(past["chunks"]["1,0"]["by"] == Value("ada"));
  REQUIRE_THAT(failure_of(with_config(cluster, {"replay", "p", "--to", "9"})),
               Contains("not_retained"));

  const Value whole = json_from_shell(cluster, {"export", "p"});
  REQUIRE(whole["chunks"].as<Map>().size() == 150);
  REQUIRE(whole["chunks"]["1,0"]["by"] == Value("bo"));
  REQUIRE(whole["channels"]["of-bo"][0]["body"] == Value("hello"));
  REQUIRE(whole["feeds"]["news"].as<Array>().size() == 2);
  REQUIRE(whole["boards"] == json(R"({"seeds": {"ada": 150, "bo": 2}})"));
  REQUIRE(whole["presence"].as<Array>().size() == 2);
  REQUIRE(must(cluster.admin("a", "admin.inspect", {{"world", "p"}}))["players"] ==
          whole["players"]);
  REQUIRE(error_of(cluster.admin("a", "admin.export", {{"world", "p"}, {"cursor", "?"}})).code ==
          Code::bad_request);

  for (const char* op : {"admin.history", "admin.replay", "admin.inspect", "admin.export",
                         "admin.delete", "admin.export_user", "admin.delete_user"}) {
    REQUIRE(error_of(cluster.call("a", "ada", op, {{"world", "p"}, {"user", "bo"}})).code ==
            Code::forbidden);
  }
  REQUIRE_THAT(failure_of(with_config(cluster, {"delete", "p"})), Contains("add --yes"));
  REQUIRE(output_of(with_config(cluster, {"delete", "p", "--yes"})) ==
          "Deleted the world \"p\".\n");
  REQUIRE_THAT(failure_of(with_config(cluster, {"export", "p"})), Contains("world_not_found"));
}

TEST_CASE("an export pages through a long channel") {
  Cluster cluster({.nodes = 1, .settings = {{"chat.max_body_length", "100000"}}});
  open_farms(cluster);
  work_on(cluster, "a", "ada", "plot", "p", 1);
  const Map message{{"world", "p"}, {"channel", "long"}, {"body", std::string(50'000, 'x')}};
  for (int i = 0; i < 30; ++i) must(cluster.call("a", "ada", "chat.send", message));
  REQUIRE(!must(cluster.admin("a", "admin.export", {{"world", "p"}}))["next"].is_null());
  const Value whole = json_from_shell(cluster, {"export", "p"});
  REQUIRE(whole["channels"]["long"].as<Array>().size() == 30);
  REQUIRE(whole["channels"]["long"][29]["seq"] == Value(30));
  REQUIRE(whole["channels"]["of-ada"].as<Array>().size() == 1);
}

TEST_CASE("a deleted world leaves nothing though its owner dies and its id can be used again") {
  const bool dies = GENERATE(false, true);
  Cluster cluster(
      {.nodes = dies ? 3U : 1U, .settings = {{"chat.max_channels", "1"}, {"cluster.shards", "4"}}});
  open_farms(cluster);
  const NodeName owner = cluster.owner_of("f");
  const NodeName via = dies ? cluster.others(owner).front() : owner;
  const Map world{{"world", "f"}};
  work_on(cluster, via, "ada", "farm", "f", 7);
  Follower follower(cluster.connect(via, "ada"), "world.subscribe", world);
  follower.next();

  if (dies) {
    // The only gateway that knows of the request dies too, once the first commit has shown.
    client::Client admin = must(client::Client::connect(cluster.url(owner), {"", admin_token}));
    must(admin.send("admin.delete", world));
    REQUIRE(follower.next()["code"] == Value("world_not_found"));
    cluster.kill(owner);
  } else {
    must(cluster.admin(via, "admin.delete", world));
    REQUIRE(follower.next()["code"] == Value("world_not_found"));
    REQUIRE(error_of(cluster.admin(via, "admin.delete", world)).code == Code::world_not_found);
  }
  wait_until("the id is free", [&] {
    return cluster.call(via, "bo", "world.create", {{"game", "plot"}, {"world", "f"}}).ok();
  });
  REQUIRE(must(insist(cluster, via, "profile.get", {{"game", "farm"}}))["data"]["seeds"] ==
          Value(7));
  REQUIRE(must(insist(cluster, via, "world.list", {{"game", "farm"}}))["worlds"] == Value(Array{}));
  const Value empty = must(cluster.admin(via, "admin.export", world));
  for (const char* part : {"state", "players", "chunks", "channels", "feeds", "boards"}) {
    REQUIRE(empty[part] == Value(Map{}));
  }
  REQUIRE(empty["first"] == empty["last"]);
  REQUIRE(error_of(cluster.admin(via, "admin.replay", {{"world", "f"}, {"to", 1}})).code ==
          Code::not_retained);
  REQUIRE(error_of(cluster.call(via, "ada", "presence.list", world)).code == Code::not_member);

  // Letters pass both ways between the same actors as before.
  must(cluster.admin(via, "admin.delete", world));
  work_on(cluster, via, "cy", "farm", "f", 1);
  must(cluster.call(via, "ada", "world.join", {{"game", "farm"}, {"world", "f"}}));
  const Value again = must(cluster.admin(via, "admin.export", world));
  REQUIRE(again["players"]["ada"]["seeds"] == Value(7));
  REQUIRE(again["boards"] == json(R"({"seeds": {"cy": 1}})"));
  REQUIRE(again["feeds"]["news"].as<Array>().size() == 1);
  REQUIRE(must(cluster.admin(via, "admin.replay",
                             {{"world", "f"}, {"to", again["first"]}}))["step"]["command"] ==
          Value("engine.create"));
}

TEST_CASE("a user's data is found in every shard and erased") {
  Cluster cluster({.nodes = 1, .settings = {{"cluster.shards", "8"}}});
  open_farms(cluster);
  for (const char* user : {"bo", "ada"}) {
    work_on(cluster, "a", user, "plot", "p", 2);
    work_on(cluster, "a", user, "farm", "f", 3);
  }
  // Only the log of this world shows that she has been there.
  must(cluster.call("a", "ada", "world.create", {{"game", "plot"}, {"world", "q"}}));
  for (const char* op : {"world.join", "world.leave"}) {
    must(cluster.call("a", "ada", op, {{"game", "plot"}, {"world", "q"}}));
  }
  const auto counts = [&](const Map& request) {
    const Value all = must(cluster.admin("a", "admin.export_user", request));
    return std::vector{all["worlds"].as<Array>().size(), all["profiles"].as<Array>().size(),
                       all["boards"].as<Array>().size()};
  };
  using Counts = std::vector<std::size_t>;
  REQUIRE(counts({{"user", "ada"}}) == Counts{3, 2, 6});
  REQUIRE(json_from_shell(cluster, {"export", "--of-user", "ada", "--game", "farm"})["profiles"] ==
          json(R"([{"game": "farm", "data": {"seeds": 3}, "stats": {"seeds": 3}}])"));

  REQUIRE(must(cluster.admin("a", "admin.delete_user", {{"user", "ada"}, {"game", "farm"}})) ==
          json(R"({"user": "ada", "worlds": 1, "profiles": 1, "boards": 3, "channels": 1,
                   "feeds": 1, "accounts": 0, "failures_left": 0})"));
  REQUIRE(counts({{"user", "ada"}}) == Counts{2, 1, 3});
  output_of(with_config(cluster, {"delete", "--of-user", "ada", "--yes"}));
  cluster.kill("a");
  cluster.start();
  REQUIRE(counts({{"user", "ada"}}) == Counts{0, 0, 0});
  REQUIRE(counts({{"user", "bo"}}) == Counts{2, 2, 6});
  REQUIRE(must(cluster.call("a", "ada", "world.join",
                            {{"game", "farm"}, {"world", "f"}}))["is_new"] == Value(true));
}

TEST_CASE("a fault in a game's history settings is named") {
  const Cluster cluster({.nodes = 1});
  const auto fault = [&](const std::string& table) {
    cluster.folder().write("games/g.lua", "return { id = 'g',\nhistory = " + table + " }");
    return failure_of(with_config(cluster, {"check"}));
  };
  CHECK_THAT(fault("{ snapshot_every = 0 }"),
             Catch::Contains("g.lua:2") && Catch::Contains("always"));
  CHECK_THAT(fault("{ snapshot_every = 'never' }"), Catch::Contains("always"));
  CHECK_THAT(fault("{ step = 1 }"), Catch::Contains("did you mean \"steps\""));
  cluster.folder().write("games/g.lua",
                         "return { id = 'g', history = { snapshot_every = 'always' } }");
  CHECK_THAT(output_of(with_config(cluster, {"check"})), Catch::Contains("is valid"));
}

}  // namespace tenure::testing
