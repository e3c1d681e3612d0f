// The fixed timestep, inputs, rewinding and interest.
#include <cmath>

#include "tests/game/script/lua/table.hpp"

namespace tenure::testing {
namespace {

// Ticks every 10 ms. Each keeps what `body` returns, for which `q` is ada's inputs.
std::string input_game(const std::string& inputs, const std::string& body) {
  return "tick_rate = 100, inputs = { " + inputs + R"( }, on_tick = function(world)
    local q = world:inputs("ada")
    world.state.got = (function() )" +
         body + " end)() end";
}

Value next_tick(GameTable& table) {
  table.wait(10);
  CHECK(table.failures.empty());
  return table.state()["got"];
}

game::InputAck ack_of(const GameTable& table) {
  return game::stored_ack(table.model.tree(), "ada");
}

void send_numbered(GameTable& table, std::initializer_list<int> numbers) {
  for (const int n : numbers)
    table.input("ada", to_json(Map{{"seq", n}, {"input", Map{{"n", n}}}}));
}

const std::string declared_axes = R"(fields = {
  x = { type = "number", min = -1, max = 1 }, gear = { type = "integer", min = 1, max = 5 },
  fire = "boolean", mode = { type = "string", one_of = { "walk", "run" } },
  note = { type = "string", max = 3, optional = true } })";

}  // namespace

TEST_CASE("the timestep comes from seconds or else milliseconds or else the rate") {
  const auto step_of = [](const std::string& parts) {
    GameTable table("on_tick = function() end, " + parts, {});
    const Value told = must(table.join("ada"))["timestep"];
    CHECK(told == table.view("ada")["timestep"]);
    return told;
  };
  CHECK(
      step_of("tick_rate = 10, timestep = { step_seconds = 0.025, step_ms = 50, sub_steps = 4 }") ==
      json(R"({"step_ms": 25.0, "sub_steps": 4, "patch_ms": 50.0})"));
  CHECK(step_of("tick_rate = 10, timestep = { step_ms = 50 }")["step_ms"] == 50.0);
  CHECK(step_of("tick_rate = 10, timestep = {}")["step_ms"] == 100.0);
  CHECK(step_of("inputs = {}")["step_ms"] == 1000.0 / 60);
}

TEST_CASE("fixed ticks do not drift and each runs its slices") {
  GameTable table(R"(timestep = { sub_steps = 3 },
    init = function(world) world.state = { slices = 0 } end,
    on_tick = function(world, dt) world.state.tick, world.state.dt = world:tick(), dt end,
    on_sub_step = function(world, dt) world.state.slices, world.state.slice = world.state.slices + 1, dt end)");
  table.wait(3005);
  CHECK(table.state()["tick"] == 180);
  CHECK(table.state()["slices"] == 540);
  CHECK(table.state()["dt"].as<double>() == Approx(1.0 / 60));
  CHECK(table.state()["slice"].as<double>() == Approx(1.0 / 180));
}

TEST_CASE("after a delay five ticks catch up and the rest are dropped") {
  GameTable table(
      "timestep = { step_ms = 10 }, on_tick = function(world) world.state.tick = world:tick() end");
  table.stall(35);
  CHECK(table.state()["tick"] == 3);
  table.wait(5);
  CHECK(table.state()["tick"] == 4);
  table.crash();
  table.stall(1000);
  CHECK(table.state()["tick"] == 9);
  CHECK(table.model.alarm(*table.game) == table.now + 10);
  table.leave("ada");
  table.wait(1000);
  must(table.join("ada"));
  table.wait(10);
  CHECK(table.state()["tick"] == 10);
}

TEST_CASE("a tick that changes nothing is no step") {
  GameTable table(input_game("", "return q:next()"));
  const std::size_t steps = table.steps.size();
  table.wait(500);
  CHECK(table.steps.size() == steps);
  send_numbered(table, {1});
  CHECK(table.steps.size() == steps);
  table.wait(10);
  CHECK(game::stored_pace(table.model.tree()).ticks == 51);
}

TEST_CASE("input is repaired and never rejected") {
  GameTable table(input_game(declared_axes, "return q:drain()"));
  table.input("ada", R"({"frames": [
    {"input": {"x": 7, "gear": 2.6, "fire": true, "mode": "run", "note": "hi", "cheat": 1}},
    {"input": {"x": "left", "gear": 1e300, "fire": 1, "mode": "fly", "note": "too long"}},
    {"input": "nonsense"}]})");
  CHECK(next_tick(table) == json(R"([
    {"x": 1.0, "gear": 3, "fire": true, "mode": "run", "note": "hi"},
    {"x": -1.0, "gear": 5, "fire": false, "mode": "walk", "note": ""},
    {"x": 0.0, "gear": 1, "fire": false, "mode": "walk"}])"));
  const game::InputFields axis{{"x", {game::InputField::Type::number, -2, 2}}};
  CHECK(game::repair_input(axis, Map{{"x", std::nan("")}})["x"] == -2.0);
}

TEST_CASE("a sanitiser has the last word and cannot write") {
  GameTable table(input_game(R"(sanitize = function(world, user, input)
      world.state.touched = true
      return { n = input.n * 2, by = user }
    end)",
                             "return q:drain()"));
  send_numbered(table, {4});
  CHECK(next_tick(table) == json(R"([{"n": 8, "by": "ada"}])"));
  CHECK(table.state()["touched"].is_null());
  table.input("ada", "{}");
  CHECK(std::exchange(table.failures, {}).size() == 1);
  CHECK(next_tick(table) == json("[{}]"));
}

TEST_CASE("frames that are malformed or too many or too large are refused") {
  const auto code = [](const Value& request) {
    return error_of(game::parse_input_frames(request)).code;
  };
  CHECK(code(Map{{"frames", Array(65, Map{})}}) == Code::too_large);
  CHECK(must(game::parse_input_frames(Map{{"frames", Array(64, Map{})}})).size() == 64);
  CHECK(code(Map{{"input", std::string(1024, 'x')}}) == Code::too_large);
  CHECK(code(json(R"({"frames": [1]})")) == Code::bad_request);
  CHECK(code(json(R"({"seq": 0})")) == Code::bad_request);
  CHECK(code(json(R"({"render_time": "now"})")) == Code::bad_request);
  GameTable table("");
  CHECK(error_of(table.model.add_inputs(*table.game, "ada", {})).code == Code::bad_request);
  CHECK(error_of(table.model.add_inputs(*table.game, "eve", {})).code == Code::not_member);
}

TEST_CASE("a duplicate is dropped and does not become the latest") {
  GameTable table(input_game("", "return { q:latest(), q:drain() }"));
  send_numbered(table, {1, 3, 3, 2});
  CHECK(next_tick(table) == json(R"([{"n": 3}, [{"n": 1}, {"n": 3}]])"));
  CHECK(ack_of(table) == game::InputAck{2, 3});
}

TEST_CASE("a new owner takes no input that the last one had taken") {
  GameTable table(input_game("", "return q:take(2)"));
  send_numbered(table, {1, 2, 3});
  next_tick(table);
  table.crash();
  send_numbered(table, {1, 2, 3, 4});
  CHECK(next_tick(table) == json(R"([{"n": 3}, {"n": 4}])"));
  CHECK(ack_of(table) == game::InputAck{4, 4});
}

TEST_CASE("frames in order wait for a gap to be filled and never start again") {
  GameTable table(input_game("", "local all = q:drain() q:clear() return all"));
  const auto send = [&](std::initializer_list<int> numbers) {
    for (const int n : numbers) {
      table.input("ada", to_json(Map{{"seq", n}, {"input", Map{{"n", n}}}, {"in_order", true}}));
    }
  };
  send({1});
  next_tick(table);
  send({2});
  table.crash();
  send({3, 1, 2, 3});
  CHECK(next_tick(table) == json(R"([{"n": 2}, {"n": 3}])"));
}

TEST_CASE("overflow drops the oldest and counts them as consumed") {
  GameTable table(input_game("buffer = 2", "return q:peek()"));
  send_numbered(table, {1, 2, 3, 4, 5});
  CHECK(next_tick(table) == json(R"([{"n": 4}, {"n": 5}])"));
  CHECK(ack_of(table) == game::InputAck{3, 3});

  GameTable usual(input_game("", "return #q:peek()"));
  usual.input("ada", to_json(Map{{"frames", Array(40, Map{})}}));
  CHECK(next_tick(usual) == 32);
}

TEST_CASE("with no buffer there is only the latest and no idle frame") {
  GameTable table(
      input_game("buffer = 0, idle = true", "return { latest = q:latest(), next = q:next() }"));
  send_numbered(table, {1, 2});
  CHECK(next_tick(table) == json(R"({"latest": {"n": 2}})"));
  CHECK(ack_of(table) == game::InputAck{2, 2});
}

TEST_CASE("each call takes what it says") {
  const auto [body, got, consumed] = GENERATE(table<const char*, const char*, int>({
      {"return q:next()", R"({"n": 1})", 1},
      {"return q:take(2)", R"([{"n": 1}, {"n": 2}])", 2},
      {"return #q:take(9)", "3", 3},
      {"return #q:drain()", "3", 3},
      {"return #q:peek()", "3", 0},
      {"return { q:at(2), q:at(9) == nil }", R"([{"n": 2}, true])", 0},
      {"q:clear() return #q:peek()", "0", 3},
      {"for input in q:consume() do if input.n == 2 then break end end return q:peek()",
       R"([{"n": 3}])", 2},
      {"local sum = 0 for input in q:consume() do sum = sum + input.n end return sum", "6", 3},
      {"q:next() return q:consumed()", "1", 1},
      {"local e = world:inputs('eve') return { #e:drain(), e:next() == nil, e:consumed() }",
       "[0, true, 0]", 0},
  }));
  CAPTURE(body);
  GameTable game(input_game("idle = { n = 100 }", body));
  send_numbered(game, {1, 2, 3});
  CHECK(next_tick(game) == json(got));
  CHECK(ack_of(game).consumed == consumed);
}

TEST_CASE("clear lets numbers start again and a reconnection does not") {
  GameTable table(
      input_game("", "local all = q:peek() if #all == 2 then q:clear() end return all"));
  send_numbered(table, {7, 8});
  next_tick(table);
  table.crash();
  send_numbered(table, {1});
  CHECK(next_tick(table) == json(R"([{"n": 1}])"));
  table.model.drop_inputs("ada");
  send_numbered(table, {1});
  CHECK(next_tick(table) == json("[]"));
  CHECK(ack_of(table) == game::InputAck{3, 1});
}

TEST_CASE("an empty buffer gives one idle frame if the game or the call asks") {
  const auto [idle, body, got] = GENERATE(table<const char*, const char*, const char*>({
      {"false", "return { q:next() == nil, #q:drain(), q:was_idle() }", "[true, 0, false]"},
      {"true", "return { q:next(), q:was_idle() }", R"([{"x": 0.0, "fire": false}, true])"},
      {"{ x = 0.5 }", "return q:drain()", R"([{"x": 0.5, "fire": false}])"},
      {"true", "local n = 0 for _ in q:consume() do n = n + 1 end return n", "1"},
      {"true", "return { #q:take(1), #q:peek(), q:next(false) == nil }", "[0, 0, true]"},
      {"false", "return q:next(true)", R"({"x": 0.0, "fire": false})"},
      {"{ x = 0.5 }", "return q:next({ fire = true })", R"({"x": 0.0, "fire": true})"},
      {"function() error('not lazy') end", "return #q:take(1)", "0"},
  }));
  CAPTURE(idle, body);
  GameTable game(
      input_game(std::string("fields = { x = 'number', fire = 'boolean' }, idle = ") + idle, body));
  CHECK(next_tick(game) == json(got));
  CHECK(ack_of(game) == game::InputAck{});
}

TEST_CASE("stamps follow the last input taken and an idle frame moves nothing") {
  GameTable table(input_game(
      "idle = function(_, user, latest) return { n = latest and latest.n or 0, by = user } end",
      "return { q:next(), q:render_time(), q:reckon_time(), q:was_idle() }"));
  CHECK(next_tick(table) == json(R"([{"n": 0, "by": "ada"}, 0.0, 1010.0, true])"));
  table.input("ada", R"({"frames": [{"input": {"n": 1}, "render_time": 900, "reckon_time": 990},
                                    {"input": {"n": 2}, "render_time": 910}]})");
  CHECK(next_tick(table) == json(R"([{"n": 1}, 900.0, 990.0, false])"));
  CHECK(next_tick(table) == json(R"([{"n": 2}, 910.0, 1030.0, false])"));
  CHECK(next_tick(table) == json(R"([{"n": 2, "by": "ada"}, 910.0, 1040.0, true])"));
  CHECK(ack_of(table).consumed == 2);
}

TEST_CASE("an input that makes a tick fail is spent and only a tick takes inputs") {
  GameTable table(input_game("", "local input = q:next() return input and 1 // (input.n - 1)") +
                  ", commands = { grab = function(world, user) world:inputs(user):next() end }");
  send_numbered(table, {1, 2});
  CHECK_THAT(table.refusal("ada", "grab"), Catch::Contains("only in on_tick"));
  table.wait(20);
  CHECK(table.failures.size() == 1);
  CHECK(table.state()["got"] == 1);
}

TEST_CASE("rewinding interpolates tracked fields within its window") {
  const game::RewindRules rules{{{"ships", {{"x"}, {"frame"}}}}, Millis(100)};
  game::Rewind rewind;
  const Value live = json(R"({"x": -1, "frame": -1, "health": 3})");
  const auto at = [&](double time, const char* id = "a") {
    return rewind.at(rules, "ships", id, live, time);
  };
  CHECK(at(1000) == live);
  for (int time = 500; time <= 1000; time += 50) {
    Map ships{{"a", Map{{"x", time}, {"frame", time}, {"health", 9}}}};
    if (time == 1000) ships.emplace("b", Map{{"x", 5}});
    rewind.record(rules, Millis(50), Map{{"ships", ships}}, time);
  }
  CHECK(rewind.size() == 6);
  CHECK(at(960) == json(R"({"x": 960.0, "frame": 950, "health": 3})"));
  CHECK(at(1)["x"].number() == 900);
  CHECK(at(5000)["x"].number() == 1000);
  CHECK(at(0)["x"].number() == 1000);
  CHECK(at(920, "b")["x"] == 5);
  CHECK(at(920, "c") == live);
}

TEST_CASE("a player is rewound to by the stamp that suits the group") {
  GameTable table(R"(tick_rate = 100, inputs = {},
    rewind = { groups = { ships = { fields = { "x" } }, balls = { fields = { "x" }, reckon = true } } },
    on_tick = function(world)
      world.state.ships, world.state.balls = { s = { x = world:now() } }, { b = { x = world:now() } }
      if not world:inputs("ada"):next() then return end
      world.state.got = { world:rewind("ada", "ships").s.x, world:rewind("ada", "balls", "b").x,
                          world:rewind(1875, "ships", "s").x, world:rewind("ada", "ships", "no") == nil }
    end)");
  table.wait(1000);
  table.input("ada", R"({"render_time": 1810, "reckon_time": 1930})");
  CHECK(next_tick(table) == json("[1810.0, 1930.0, 1875.0, true]"));
  table.input("ada", R"({"render_time": 1820})");
  CHECK(next_tick(table)[1] == 1920.0);
}

TEST_CASE("a viewer gets what is within the radius and only its own private entries") {
  GameTable table(R"(
    interest = { radius = 7, entities = { "ships", "crates" }, linked = { "stats" }, owned = { "bags" } },
    init = function(world) world.state = {
      ships = { ada = { x = 0, y = 0, z = 0 }, edge = { x = 2, y = 3, z = 6 }, far = { x = 2, y = 3, z = 6.01 } },
      crates = { near = { x = 1 }, away = { y = 8 }, sky = {} },
      stats = { edge = 1, far = 2 }, bags = { ada = 3, bob = 4 }, weather = "rain" } end)",
                  {"ada", "bob"});
  CHECK(table.view("ada")["state"] == json(R"({
    "ships": {"ada": {"x": 0, "y": 0, "z": 0}, "edge": {"x": 2, "y": 3, "z": 6}},
    "crates": {"near": {"x": 1}, "sky": {}}, "stats": {"edge": 1}, "bags": {"ada": 3}, "weather": "rain"})"));
  Value all = table.state();
  *all.find("bags") = Map{{"bob", 4}};
  CHECK(table.view("bob")["state"] == all);
  CHECK(table.view("")["state"]["bags"] == json("{}"));
}

TEST_CASE("an arena shot hits where the shooter saw its target") {
  const bool is_stamped = GENERATE(true, false);
  GameTable table(example_game("arena"), {}, 1);
  must(table.join("ada"));
  must(table.join("bob"));
  table.wait(501);
  const Value ships = table.state()["ships"];
  const double dx = *ships["bob"]["x"].number() - *ships["ada"]["x"].number();
  const double dy = *ships["bob"]["y"].number() - *ships["ada"]["y"].number();
  CAPTURE(ships);
  REQUIRE((std::hypot(dx, dy) > 100 && std::hypot(dx, dy) < 650));
  const Timestamp seen_at = table.now;
  const Value dodge =
      Map{{"input", Map{{"dx", -dy / std::hypot(dx, dy)}, {"dy", dx / std::hypot(dx, dy)}}}};
  table.input("bob", to_json(Map{{"frames", Array(15, dodge)}}));
  table.wait(300);
  table.input("ada", to_json(Map{{"input", Map{{"aim", std::atan2(dy, dx)}, {"fire", true}}},
                                 {"render_time", is_stamped ? seen_at : 0}}));
  table.wait(17);
  CHECK(table.events("shot").at(0)["hit"] == (is_stamped ? Value("bob") : Value()));
}

}  // namespace tenure::testing
