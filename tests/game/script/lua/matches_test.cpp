// Turn-based matches.
#include "tests/game/script/lua/table.hpp"

namespace tenure::testing {
namespace {

std::string match_of(const std::string& settings) {
  return "match = { " + settings + R"( },
  init = function(world) world.state.log = array() end,
  on_start = function(world) table.insert(world.state.log, "start") end,
  on_pass = function(world, user, timed_out)
    if world.state.must_move then return world:refuse("must_move") end
    table.insert(world.state.log, (timed_out and "timeout " or "pass ") .. user)
  end,
  on_eliminate = function(world, user, cause) table.insert(world.state.log, cause .. " " .. user) end,
  on_wake = function(world, name) table.insert(world.state.log, name) end,
  check_win = function(world) return world.state.winner and { winner = world.state.winner } end,
  legal_moves = function() return { "move" } end,
  commands = {
    move = function(world) world:end_turn() end,
    done = function(world, user) world:end_turn(user) end,
    ask = function(world, _, input) world:await(input.users, input.timeout) return world:match() end,
    hand = function(world, _, input) world:start_turn(input.to) end,
    strike = function(world, _, input) world:eliminate(input.user) end,
    win = function(world, user) world.state.winner = user end,
    corner = function(world) world.state.must_move = true end,
    fuse = function(world, _, input) world:wake_at(world:now() + input.after, "boom") end,
    bell = { admin = true, run = function(world) world:wake_at(world:now() + 50, "bell") end },
    wave = { anytime = true, run = function() end },
  })";
}

Value awaited_in(const GameTable& table) {
  return table.shown("match")["awaiting"];
}

}  // namespace

TEST_CASE("a match starts when its seats are full and ends when its checker says so") {
  GameTable table(match_of("seats = 2"));
  CHECK(table.shown("match")["phase"] == "lobby");
  CHECK(table.refusal("ada", "move") == "not_started");
  CHECK(table.refusal("ada", "engine.concede") == "not_started");
  must(table.send("ada", "wave"));
  must(table.join("bob"));
  CHECK(table.shown("match") ==
        json(R"({"phase": "active", "seats": ["ada", "bob"], "out": [], "turn": 1,
    "current": "ada", "awaiting": ["ada"], "deadline": 31000, "paused": false, "timeouts": {}})"));
  CHECK(table.refusal("bob", "move") == "not_your_turn");
  CHECK(table.refusal("bob", "engine.pass") == "not_your_turn");
  must(table.send("bob", "wave"));
  CHECK(table.view("ada")["legal_moves"] == json(R"(["move"])"));
  CHECK(table.view("bob")["legal_moves"] == json("[]"));
  CHECK(table.view("").find("legal_moves") == nullptr);
  must(table.send("ada", "move"));
  must(table.join("bob"));
  must(table.send("bob", "win"));
  CHECK(table.shown("match")["phase"] == "ended");
  CHECK(table.events("engine.finished") == Array{json(R"({"result": {"winner": "bob"}})")});
  CHECK(table.events("engine.started").size() == 1);
  CHECK(table.refusal("bob", "wave") == "finished");
  CHECK(table.view("bob")["legal_moves"] == json("[]"));
  CHECK(!table.model.alarm(*table.game));
}

TEST_CASE("a match with enough players starts after its wait and then takes no more") {
  GameTable table(match_of("seats = 4, min_seats = 2, wait = 500"), {"ada", "bob"});
  table.wait(400);
  table.leave("bob");
  table.wait(400);
  must(table.join("cy"));
  table.wait(499);
  CHECK(table.shown("match")["phase"] == "lobby");
  table.wait(1);
  CHECK(table.shown("match")["seats"] == json(R"(["ada", "cy"])"));
  CHECK(error_of(table.join("bob")).code == Code::world_full);
  CHECK(must(table.model.meta())["locked"] == Value(true));
}

TEST_CASE("a start that fails keeps the last player out") {
  GameTable table(
      "match = {}, on_start = function(world) world.state.dealt = true error('no deck') end");
  const Value before = table.model.tree();
  CHECK_THAT(error_of(table.join("bob")).message, Catch::Contains("no deck"));
  CHECK(table.model.tree() == before);
}

TEST_CASE("a timeout passes for the awaited player and several in a row eject them") {
  GameTable table(match_of("seats = 2, timeout = 100, max_timeouts = 2"), {"ada", "bob"});
  table.wait(99);
  CHECK(awaited_in(table) == json(R"(["ada"])"));
  table.crash();
  table.wait(1);
  CHECK(table.steps.back().command == "engine.timeout");
  must(table.send("bob", "engine.pass"));
  must(table.send("ada", "move"));
  // After an outage the next player still gets a whole turn.
  table.stall(5000);
  CHECK(table.shown("match")["deadline"] == table.now + 100);
  must(table.send("bob", "wave"));
  table.wait(200);
  CHECK(
      table.state()["log"] ==
      json(R"(["start", "timeout ada", "pass bob", "timeout bob", "timeout ada", "timeout bob"])"));
  CHECK(table.shown("match")["out"] == json(R"(["bob"])"));
  CHECK(table.shown("result") == json(R"({"winner": "ada"})"));
}

TEST_CASE("the rules may refuse a pass but not a timeout") {
  GameTable table(match_of("timeout = 100"), {"ada", "bob"});
  must(table.send("ada", "corner"));
  CHECK(table.refusal("ada", "engine.pass") == "must_move");
  table.wait(100);
  CHECK(awaited_in(table) == json(R"(["bob"])"));
  CHECK(table.failures.size() == 1);
}

TEST_CASE("a turn may wait for other players and for several at once") {
  GameTable table(match_of("seats = 3, timeout = 0"), {"ada", "bob", "cy"});
  CHECK(!table.model.alarm(*table.game));
  const Value seen =
      must(table.send("ada", "ask", json(R"({"users": ["cy", "bob"], "timeout": 50})")));
  CHECK(seen == table.shown("match"));
  CHECK(awaited_in(table) == json(R"(["bob", "cy"])"));
  CHECK(table.refusal("ada", "move") == "not_your_turn");
  must(table.send("cy", "done"));
  CHECK(table.refusal("cy", "done") == "not_your_turn");
  table.wait(50);
  CHECK(table.events("engine.timeout") == Array{json(R"({"user": "bob"})")});
  CHECK(table.shown("match")["current"] == "bob");
  CHECK_THAT(table.refusal("bob", "hand", Map{{"to", "eve"}}), Catch::Contains("not in the match"));
  must(table.send("bob", "hand", Map{{"to", "ada"}}));
  must(table.send("ada", "strike", Map{{"user", "bob"}}));
  must(table.send("ada", "move"));
  CHECK(awaited_in(table) == json(R"(["cy"])"));
}

TEST_CASE("conceding or leaving eliminates at any time") {
  GameTable table(match_of("seats = 4"), {"ada", "bob", "cy", "di"});
  must(table.send("bob", "engine.concede"));
  CHECK(table.refusal("bob", "engine.concede") == "not_playing");
  table.leave("ada");
  CHECK(awaited_in(table) == json(R"(["cy"])"));
  CHECK(error_of(table.join("ada")).code == Code::world_full);
  must(table.admin("engine.pause"));
  must(table.send("cy", "engine.concede"));
  CHECK(table.state()["log"] == json(R"(["start", "conceded bob", "left ada", "conceded cy"])"));
  CHECK(table.shown("result") == json(R"({"winner": "di"})"));
  CHECK(table.shown("match")["paused"] == Value(false));
}

TEST_CASE("an admin's pause freezes deadlines and wakes and refuses moves") {
  GameTable table(match_of("timeout = 100"), {"ada", "bob"});
  must(table.send("ada", "fuse", Map{{"after", 80}}));
  table.wait(40);
  CHECK(error_of(table.send("ada", "engine.pause")).code == Code::forbidden);
  must(table.admin("engine.pause"));
  CHECK(!table.model.alarm(*table.game));
  for (const char* command : {"move", "wave", "engine.pass"})
    CHECK(table.refusal("ada", command) == "paused");
  CHECK(table.view("ada")["legal_moves"] == json("[]"));
  table.wait(5000);
  must(table.admin("bell"));
  table.crash();
  must(table.admin("engine.resume"));
  CHECK(table.shown("match")["deadline"] == table.now + 60);
  CHECK(table.model.alarm(*table.game) == table.now + 40);
  table.stall(1000);
  CHECK(table.state()["log"] == json(R"(["start", "boom", "bell", "timeout ada"])"));
}

TEST_CASE("any run of legal moves ends a game of cards and no view holds a hidden card") {
  const game::GamePtr cards = example_game("cards");
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    CAPTURE(seed);
    GameTable table(cards, {}, seed);
    for (const char* user : {"ada", "bob", "cy"}) must(table.join(user));
    table.wait(5000);
    for (std::size_t move = 0; table.shown("result").is_null(); ++move) {
      REQUIRE(move < 500);
      const std::string user = awaited_in(table)[std::size_t{0}].as<std::string>();
      const Value view = table.view(user);
      const std::string seen = to_json(view) + to_json(table.view(""));
      Map hidden = table.state()["hands"].as<Map>();
      hidden[user] = table.state()["deck"];
      std::size_t leaks = 0;
      for (const auto& [holder, hand] : hidden) {
        for (const Value& card : hand.as<Array>())
          leaks += seen.find(to_json(card)) != std::string::npos ? 1 : 0;
      }
      REQUIRE(leaks == 0);
      const auto& moves = view["legal_moves"].as<Array>();
      const Value& chosen = moves.at((move * seed) % moves.size());
      must(table.send(user, chosen["command"].as<std::string>(), chosen["input"]));
    }
    CHECK(table.failures.empty());
    const Value awarded = table.awards.empty() ? Value() : Value(table.awards.front().user);
    CHECK(awarded == table.shown("result")["winner"]);
  }
}

}  // namespace tenure::testing
