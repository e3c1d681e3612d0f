// The frames of projected games, which here are written in C++.
#include "actors/kinds/world/views/views.hpp"

#include "actors/kinds/world/views/reader.hpp"
#include "actors/kinds/world/world_clock.hpp"
#include "tests/actors/durable/no_rows.hpp"
#include "tests/support/printing.hpp"
#include "wire/msgpack.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

using game::World;

class Scripted : public game::Game {
 public:
  explicit Scripted(game::ViewRules views, bool is_real_time = false) : Game("scripted") {
    views.spectators = true;
    set_views(std::move(views));
    if (is_real_time) {
      set_timestep({.step_ms = 10, .patch_interval = Millis(30)});
      set_inputs({});
      set_interest({.radius = 5, .entities = {"ships"}});
    }
    add_command("set", [](World& world, const UserId&, const Value& input) {
      for (const auto& [key, value] : input.as<Map>()) world.state()[key].set(value);
      return Value();
    });
    add_command("tell", [](World& world, const UserId& user, const Value& input) {
      world.state()["pot"].set(input);
      world.emit("loud", input);
      world.emit("quiet", input, std::vector{user});
      return Value();
    });
  }

  Status on_tick(World& world, double /*dt*/) const override {
    world.inputs("ada").consume([&](const Value& input) {
      if (!input["x"].is_null()) world.state()["ships"]["ada"]["x"].set(input["x"]);
      return true;
    });
    return {};
  }
};

game::GamePtr showing_the_pot() {
  return std::make_shared<Scripted>(
      game::ViewRules{.public_view = [](World& world) -> Result<Value> {
        if (world.state()["broken"].exists()) return Error{Code::script_error, "broken"};
        return Map{{"pot", world.state()["pot"].get()}};
      }});
}

// A world with "ada" and "bob", and what its actor has around it.
struct Stage : NoRows {
  explicit Stage(game::GamePtr rules) : game(std::move(rules)) {
    run(model.create(*game, {.id = {"w"}}, now, 1));
    for (const char* user : {"ada", "bob"}) run(model.join(*game, user, "", now));
  }

  Result<std::vector<std::pair<Seq, std::string>>> events(Seq first, Seq end,
                                                          std::size_t /*max_bytes*/) override {
    std::vector<std::pair<Seq, std::string>> found;
    for (Seq seq = first; seq < end; seq = seq.next()) found.emplace_back(seq, log.at(seq.value));
    return found;
  }

  // Each frame with its event and its subscribers among its fields.
  static Value shown(const Effects& effects) {
    Array frames;
    for (const Notice& notice : effects.notices) {
      Map frame = notice.body;
      for (const auto& [key, bytes] : notice.encoded) frame.emplace(key, must(from_msgpack(bytes)));
      auto& to = (frame["to"] = Array{}).as<Array>();
      for (const SubscriberId id : notice.to) to.emplace_back(id.value);
      frame["event"] = notice.event;
      frames.emplace_back(std::move(frame));
    }
    return frames;
  }

  Value run(Result<game::Outcome> result) {
    const game::Outcome outcome = must(std::move(result));
    if (outcome.step) log.push_back(pack(*outcome.step));
    Effects effects;
    failure = views.publish(game.get(), outcome, Seq{log.size() - 1}, effects);
    return shown(effects);
  }
  Value send(const char* command, std::string_view input) {
    return run(model.command(*game, "ada", command, json(input), now));
  }
  Value tick() { return run(model.on_alarm(*game, now += 10)); }
  Value subscribe(const UserId& user, std::string_view input = "{}") {
    Effects effects(Occasion{.seq = Seq{log.size()}, .subscriber = SubscriberId{++subscribers}});
    must(reader.subscribe({.op = "world.subscribe", .user = user, .input = json(input)},
                          Interest::Topic::view, effects));
    return shown(effects);
  }

  game::GamePtr game;
  game::WorldModel model;
  Audience audience;
  Views views{model, audience};
  WorldReader reader{model, audience, views, *this, [this] { return Result<game::GamePtr>(game); }};
  std::vector<std::string> log;
  Status failure;
  Timestamp now = 0;
  std::uint64_t subscribers = 0;
};

}  // namespace

TEST_CASE("viewers who see the same share a frame and a hidden change sends nothing") {
  Stage stage(showing_the_pot());
  stage.subscribe("ada");
  stage.subscribe("bob");
  stage.subscribe("eve", R"({"spectate": true})");
  CHECK(stage.send("set", R"({"secret": 1})") == json("[]"));
  CHECK(stage.send("set", R"({"secret": 2, "pot": 5})") ==
        json(R"([{"event": "patch", "to": [3, 1, 2], "seq": 4,
    "ops": [{"op": "replace", "path": "/state/pot", "value": 5}]}])"));
  CHECK(stage.send("tell", "5") == json(R"([
    {"event": "event", "to": [1], "seq": 5, "name": "loud", "data": 5, "more": true},
    {"event": "event", "to": [3, 2], "seq": 5, "name": "loud", "data": 5},
    {"event": "event", "to": [1], "seq": 5, "name": "quiet", "data": 5}])"));
}

TEST_CASE("a projected view resumes with the missed events and then a snapshot") {
  Stage stage(showing_the_pot());
  stage.send("tell", "1");
  stage.send("set", R"({"secret": 1})");
  stage.send("tell", "2");
  CHECK(stage.subscribe("bob", R"({"since": 2})") == json(R"([
    {"event": "event", "to": [1], "seq": 3, "name": "loud", "data": 1, "more": true},
    {"event": "event", "to": [1], "seq": 5, "name": "loud", "data": 2, "more": true},
    {"event": "snapshot", "to": [1], "seq": 5,
     "view": {"members": ["ada", "bob"], "state": {"pot": 2}, "player": {}}}])"));
  const Value rest = stage.subscribe("ada", R"({"since": 2, "passed": 4, "passed_events": 3})");
  REQUIRE(rest.as<Array>().size() == 2);
  CHECK(rest[std::size_t{0}]["name"] == "quiet");
  stage.run(stage.model.join(*stage.game, "cy", "", 0));
  CHECK(stage.subscribe("cy", R"({"since": 2})").as<Array>().size() == 1);
}

TEST_CASE("a view that fails closes its subscriptions and the step stands") {
  Stage stage(showing_the_pot());
  stage.subscribe("ada");
  CHECK(stage.send("set", R"({"broken": true})") ==
        json(R"([{"event": "closed", "to": [1], "code": "script_error"}])"));
  CHECK(!stage.failure);
  CHECK(stage.model.tree()["state"]["broken"] == Value(true));
}

TEST_CASE("one view that is too large costs the other viewers nothing") {
  const auto view = [](World& world, const UserId& user) -> Result<Value> {
    Value pot = world.state()["pot"].get();
    if (user == "ada" && !pot.is_null()) return Value(std::string(std::size_t{2} << 20, 'x'));
    return pot;
  };
  Stage stage(std::make_shared<Scripted>(game::ViewRules{.view = view}));
  stage.subscribe("ada");
  stage.subscribe("bob");
  const Value frames = stage.send("set", R"({"pot": 1})");
  CHECK(frames[std::size_t{0}] ==
        json(R"({"event": "closed", "to": [1], "code": "script_limit"})"));
  CHECK(frames[1]["event"] == "patch");
}

TEST_CASE("a member cannot see past the radius of interest by spectating") {
  Stage stage(std::make_shared<Scripted>(game::ViewRules{}, true));
  Effects effects(Occasion{.seq = Seq{3}});
  const Call call{.op = "world.get", .user = "ada", .input = Map{{"spectate", true}}};
  CHECK(error_of(stage.reader.get(call, effects)).code == Code::forbidden);
}

TEST_CASE("new rules give each viewer a snapshot and missing ones give nothing") {
  Stage stage(std::make_shared<Scripted>(game::ViewRules{}));
  stage.subscribe("ada");
  const game::GamePtr old = std::exchange(stage.game, showing_the_pot());
  const Value frames = stage.send("set", R"({"secret": 1, "pot": 2})");
  REQUIRE(frames.as<Array>().size() == 1);
  CHECK(frames[std::size_t{0}]["view"]["state"] == json(R"({"pot": 2})"));
  const game::GamePtr paused = std::exchange(stage.game, nullptr);
  CHECK(stage.run(stage.model.command(*paused, "ada", "set", Map{{"secret", 2}}, 0)) == Array{});
  CHECK(stage.run(stage.model.command(*paused, "ada", "set", Map{{"secret", 3}}, 0)) == Array{});
  stage.game = paused;
  CHECK(stage.send("set", R"({"pot": 4})")[std::size_t{0}]["view"]["state"] ==
        json(R"({"pot": 4})"));
}

TEST_CASE("ticks are sent at the patch interval with what each player's inputs have come to") {
  Stage stage(std::make_shared<Scripted>(game::ViewRules{}, true));
  stage.send("set", R"({"ships": {"ada": {"x": 0}, "bob": {"x": 5}}})");
  const auto input = [&](std::string_view frame) {
    CHECK(stage.run(stage.model.add_inputs(
              *stage.game, "ada", must(game::parse_input_frames(json(frame))))) == json("[]"));
  };
  CHECK(stage.subscribe("ada")[std::size_t{0}]["consumed"] == 0);
  stage.subscribe("bob");
  input(R"({"seq": 4, "input": {"x": 1}})");
  CHECK(stage.tick() == json("[]"));
  input(R"({"seq": 5, "input": {"x": -1}})");
  CHECK(stage.tick() == json("[]"));
  CHECK(stage.tick() == json(R"([
    {"event": "patch", "to": [1], "seq": 5, "time": 20, "tick": 2, "consumed": 2, "consumed_seq": 5, "ops": [
      {"op": "replace", "path": "/state/ships/ada/x", "value": -1}, {"op": "remove", "path": "/state/ships/bob"}]},
    {"event": "patch", "to": [2], "seq": 5, "time": 20, "tick": 2, "consumed": 0, "consumed_seq": 0, "ops": [
      {"op": "remove", "path": "/state/ships/ada"}]}])"));
  for (int tick = 0; tick < 3; ++tick) CHECK(stage.tick() == json("[]"));

  // A newcomer's snapshot is of the present, so the others are brought up to it first.
  input("{}");
  CHECK(stage.tick() == json("[]"));
  const Value frames = stage.subscribe("ada");
  CHECK(frames[std::size_t{0}] ==
        json(R"({"event": "patch", "to": [1], "seq": 6, "time": 70, "tick": 7,
                                          "consumed": 3, "consumed_seq": 6, "ops": []})"));
  CHECK(frames[1]["event"] == "snapshot");
}

TEST_CASE("a world's time flows on when the wall clock is behind it") {
  Timestamp wall = 100000;
  Millis steady{0};
  const Clocks clocks{[&] { return wall; }, [&] { return steady; }};
  WorldClock clock(clocks);
  Timestamp last = 0;
  const auto after = [&](Timestamp millis) {
    wall += millis;
    steady += Millis(millis);
    return last = clock.at(wall, last);
  };
  CHECK(after(0) == 100000);
  CHECK(after(1000) == 101000);
  wall -= 50000;
  for (int step = 1; step < 1000; ++step) after(1);
  CHECK(after(1) == 101990);
  CHECK(clock.to_wall(last + 16, last) == wall + 16);
  after(5000000);
  CHECK(last == wall);
  wall += 50000;
  after(1);
  CHECK(last == wall);

  WorldClock next_owner(clocks);
  wall -= 50000;
  CHECK(next_owner.at(wall, last) == last);
  steady += Millis(100);
  CHECK(next_owner.at(wall + 100, last) == last + 99);
}

}  // namespace tenure::actors
