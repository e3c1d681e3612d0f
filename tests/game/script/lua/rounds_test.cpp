// Rounds, views, finishing and messages.
#include "tests/game/script/lua/table.hpp"

namespace tenure::testing {
namespace {

const std::string noting_round = R"(
  round = { opens_in = 100, duration = 1000, books_close_after = 500 },
  init = function(world) world.state.woken = array() end,
  on_wake = function(world, name) table.insert(world.state.woken, name) end,
  commands = {
    earn = function(world, user, input)
      world:award(user, "coins", input.amount)
      if input.refuse then return world:refuse("no") end
      return world:balance(user, "coins")
    end,
    settle = { anytime = true, run = function(world, user) world:award(user, "coins", 1) end },
    bonus = { admin = true, run = function(world) world:award("ada", "coins", 1000) end },
    plan = function(world, _, input)
      for _, wake in ipairs(input) do world:wake_at(wake[1], wake[2]) end
    end,
  })";

}  // namespace

TEST_CASE("a round starts from its config and seed and window") {
  const game::GamePtr game = must(load_source(R"(return { id = 'g', round = {},
    init = function(world, config)
      world.state = { roll = world:random(1 << 40), size = config.size, round = world:round() }
    end })"));
  const game::CreateOptions options{.config = Map{{"size", 3}}, .window = game::Window{5, 6, 7}};
  const GameTable first(game, options, 1);
  CHECK(first.state() == GameTable(game, options, 1).state());
  CHECK(first.state()["roll"] != GameTable(game, options, 2).state()["roll"]);
  CHECK(first.state()["size"] == 3);
  CHECK(first.state()["round"] ==
        json(R"({"opens_at": 5, "closes_at": 6, "books_close_at": 7, "phase": "scheduled"})"));
  CHECK(first.steps.size() == 1);
  CHECK(GameTable(game).shown("round")["books_close_at"] == 61000);
}

TEST_CASE("a window's books close with it or later") {
  const auto window = [](std::string_view text) {
    return game::parse_window(Map{{"window", json(text)}});
  };
  CHECK(must(window(R"({"opens_at": 1, "closes_at": 9})"))->books_close_at == 9);
  CHECK(must(window(R"({"opens_at": 1, "closes_at": 9, "books_close_at": 12})"))->books_close_at ==
        12);
  CHECK_THAT(error_of(window(R"({"opens_at": 1, "closes_at": 9, "books_close_at": 8})")).message,
             Catch::Contains("window.books_close_at"));
  CHECK_THAT(error_of(window(R"({"opens_at": 9, "closes_at": 9})")).message,
             Catch::Contains("after"));
  CHECK_THAT(error_of(window(R"({"closes_at": 9})")).message, Catch::Contains("opens_at"));
  CHECK(!must(window("null")));
  game::WorldModel model;
  CHECK(error_of(model.create(*must(load_source("return { id = 'g' }")),
                              {.id = {"w"}, .window = game::Window{1, 2, 2}}, 0, 0))
            .code == Code::bad_request);
}

TEST_CASE("a round takes commands only within its window") {
  GameTable table(noting_round);
  const Value one = Map{{"amount", 1}};
  table.wait(99);
  CHECK(table.refusal("ada", "earn", one) == "round_not_open");
  table.wait(1);
  must(table.send("ada", "earn", one));
  table.wait(999);
  must(table.send("ada", "earn", one));
  ++table.now;
  CHECK(table.refusal("ada", "earn", one) == "round_closed");
  table.wait(0);
  CHECK(table.shown("round")["phase"] == "closed");
  CHECK(error_of(table.join("bob")).code == Code::world_full);
  must(table.send("ada", "settle"));
  table.wait(500);
  CHECK(table.refusal("ada", "settle") == "finished");
  CHECK_THAT(error_of(table.admin("bonus")).message, Catch::Contains("books are closed"));
  CHECK(table.shown("round")["balances"] == json(R"({"ada": {"coins": 3}})"));
  CHECK(table.awards.size() == 3);
  CHECK(table.state()["woken"] == json(R"(["round.open", "round.close", "round.books_close"])"));
  CHECK(table.events("engine.finished").size() == 1);
  CHECK(must(table.model.meta())["status"] == "closed");
  CHECK(!table.model.alarm(*table.game));
}

TEST_CASE("a round's awards are floored and are in the step that earns them") {
  GameTable table(noting_round);
  table.wait(100);
  CHECK(must(table.send("ada", "earn", Map{{"amount", 2.9}})) == 2);
  CHECK(must(table.send("ada", "earn", Map{{"amount", -0.5}})) == 1);
  CHECK(table.refusal("ada", "earn", Map{{"amount", 50}, {"refuse", true}}) == "no");
  table.crash();
  CHECK(table.view("ada")["round"]["balances"]["ada"]["coins"] == 1);
  CHECK(must(table.send("ada", "earn", Map{{"amount", INT64_MAX}})) == INT64_MAX);
}

TEST_CASE("wakes that were missed fire once each and in order as one step") {
  GameTable table(noting_round);
  table.wait(100);
  must(table.send("ada", "plan",
                  json(R"([[2300, "late"], [1500, "b"], [1200, "a"], [1500, "c"]])")));
  CHECK_THAT(table.refusal("ada", "engine.wake"), Catch::Contains("no command"));
  const std::size_t steps = table.steps.size();
  table.crash();
  table.stall(5000);
  CHECK(table.steps.size() == steps + 1);
  CHECK(table.state()["woken"] ==
        json(R"(["round.open", "a", "b", "c", "round.close", "late", "round.books_close"])"));
}

TEST_CASE("the rules may close a round early") {
  GameTable table(noting_round);
  table.wait(100);
  must(table.send("ada", "plan", json(R"([[0, "round.close"]])")));
  table.wait(1);
  CHECK(table.refusal("ada", "earn", Map{{"amount", 1}}) == "round_closed");
  table.wait(5000);
  CHECK(table.state()["woken"] == json(R"(["round.open", "round.close", "round.books_close"])"));
}

TEST_CASE("views hide what their hooks leave out and change nothing") {
  GameTable table(R"(
    init = function(world) world.state = { pot = 1, hands = { ada = "ace", bob = "two" } } end,
    public_view = function(world) return { pot = world.state.pot } end,
    view = function(world, user)
      world.state.hand, world.state.hands = world.state.hands[user], nil
      world:emit("noise", world:random())
      return world.state
    end,
    player_view = function(world, user) return { name = user } end,
    legal_moves = function(world, user) if user == "ada" then return { "bet" } end end)",
                  {"ada", "bob"});
  const Value before = table.model.tree();
  CHECK(table.view("ada") == json(R"({"members": ["ada", "bob"], "state": {"pot": 1, "hand": "ace"},
                                      "player": {"name": "ada"}, "legal_moves": ["bet"]})"));
  CHECK(table.view("bob")["legal_moves"] == Value(Array{}));
  CHECK(table.view("") ==
        json(R"({"members": ["ada", "bob"], "state": {"pot": 1}, "player": null})"));
  CHECK(table.model.tree() == before);
  CHECK(error_of(game::member_view(table.model, *table.game, "eve")).code == Code::not_member);
  CHECK(error_of(game::check_spectator(table.model, *table.game, "")).code == Code::forbidden);
}

TEST_CASE("a view that fails shows nothing") {
  GameTable table("view = function(world) return world.state.missing.field end");
  const Error error = error_of(game::member_view(table.model, *table.game, "ada"));
  CHECK(error.code == Code::script_error);
  CHECK_THAT(error.message, Catch::Contains("g.lua:1"));
}

TEST_CASE("a spectator of a private world needs its code") {
  GameTable table(must(load_source("return { id = 'g', spectators = true }")),
                  {.is_private = true, .join_code = "AB12"});
  CHECK(error_of(game::check_spectator(table.model, *table.game, "")).code == Code::world_private);
  must(game::check_spectator(table.model, *table.game, "ab-12"));
}

TEST_CASE("a finished world keeps its first result and its members") {
  GameTable table(R"(tick_rate = 10, on_tick = function() end, commands = {
    stop = function(world, _, input)
      world:finish({ by = "first" })
      world:finish({ by = "second" })
      if input.refuse then return world:refuse("no") end
      return world:is_finished()
    end })");
  CHECK(table.refusal("ada", "stop", Map{{"refuse", true}}) == "no");
  CHECK(must(table.send("ada", "stop")) == Value(true));
  CHECK(must(table.model.view("ada"))["result"] == json(R"({"by": "first"})"));
  CHECK(table.refusal("ada", "stop") == "finished");
  CHECK(!table.model.alarm(*table.game));
  must(table.join("ada"));
  CHECK(must(table.model.meta())["status"] == "closed");
  CHECK(error_of(table.join("bob")).code == Code::world_not_found);
}

TEST_CASE("a message leaves with its step and is a step of its receiver") {
  GameTable table(R"(
    on_message = function(world, from, name, data) world.state.got = { from, name, data.gold } end,
    commands = { post = function(world) world:send("hall", "gift", { gold = 3 }) end })");
  must(table.send("ada", "post"));
  const game::Message sent = table.last.messages.at(0);
  CHECK(sent == game::Message{"hall", "gift", Map{{"gold", 3}}});
  must(
      table.keep(table.model.message(*table.game, "g", {"mine", sent.name, sent.data}, table.now)));
  CHECK(table.state()["got"] == json(R"(["mine", "gift", 3])"));
  CHECK_THAT(error_of(table.model.message(*table.game, "g", {"mine", "empty"}, table.now)).message,
             Catch::Contains("g.lua:2"));
  CHECK(error_of(game::WorldModel().message(*table.game, "g", sent, 0)).code ==
        Code::world_not_found);
}

TEST_CASE("a part that is wrong or does nothing is a load error") {
  const auto [parts, cause] = GENERATE(table<const char*, const char*>({
      {"round = { duration = 0 }", "round.duration must be from 1"},
      {"round = { durations = 5 }", R"(did you mean "duration")"},
      {"round = {}, match = {}", "both a round and a match"},
      {"match = { seats = 2, min_seats = 3 }", "match.min_seats"},
      {"match = { timeout = 1.5 }", "whole number"},
      {"match = {}, slots = 3", "must equal match.seats"},
      {"check_win = function() end", R"(does nothing without "match")"},
      {"spectators = 1", "true or false"},
      {"inputs = {}", R"(does nothing without "on_tick")"},
      {"on_tick = print, timestep = { sub_steps = 0 }", "timestep.sub_steps"},
      {"on_tick = print, timestep = { step_ms = 1 }", "120 ticks"},
      {"on_tick = print, inputs = { idle = 3 }", R"("idle" must be)"},
      {"on_tick = print, inputs = { fields = { x = 'float' } }", "needs a type"},
      {"on_tick = print, rewind = { groups = { ships = {} } }", "tracks no fields"},
      {"interest = { entities = { 'ships' } }", "interest.radius"},
  }));
  const std::string message =
      error_of(load_source(std::string("return { id = 'g',\n") + parts + " }")).message;
  CHECK_THAT(message, Catch::Contains(cause) && Catch::Contains("g.lua:2"));
}

TEST_CASE("the quiz pays for right answers when it reveals them") {
  GameTable table(example_game("quiz"));
  must(table.join("ada"));
  must(table.join("bob"));
  table.wait(5000);
  for (int number = 1; number <= 5; ++number) {
    const auto right = table.state()["secret"]["right"].as<std::int64_t>();
    table.wait(1000);
    must(table.send("ada", "answer", Map{{"number", number}, {"choice", right}}));
    must(table.send("bob", "answer", Map{{"number", number}, {"choice", (right % 4) + 1}}));
    CHECK(table.view("")["state"]["question"]["right"].is_null());
    CHECK(table.view("ada")["player"]["choice"] == right);
    CHECK(std::ssize(table.awards) == number - 1);
    table.wait(11000);
  }
  CHECK(table.shown("result") == json(R"({"winner": "ada", "points": 4720})"));
  CHECK(table.events("reveal").size() == 5);
}

}  // namespace tenure::testing
