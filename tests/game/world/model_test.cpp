#include "game/world/model.hpp"

#include <cmath>

#include "tests/game/puppet.hpp"
#include "tests/support/random_value.hpp"

namespace tenure::game {
namespace {

using Catch::Contains;

struct Stage {
  explicit Stage(std::string_view state = "{}", const Limits& limits = {}) : model(limits) {
    must(model.create(game, {.id = {"w"}, .config = json(state)}, 100, 7));
    must(model.join(game, "ada", "", 100));
  }

  Result<Outcome> run(const std::function<void(World&)>& body) {
    return reply([&](World& world) {
      body(world);
      return Value();
    });
  }

  Result<Outcome> reply(std::function<Result<Value>(World&)> rules) {
    game.rules = std::move(rules);
    model.take_changed_parts();
    const Value before = model.tree();
    Result<Outcome> outcome = model.command(game, "ada", "run", {}, 200);
    if (!outcome) {
      CHECK(model.tree() == before);
      CHECK(model.take_changed_parts().empty());
    }
    return outcome;
  }

  Puppet game;
  WorldModel model;
};

const std::vector<std::string>& some_chunk_keys() {
  static const std::vector<std::string> keys{"0,0", "0,1", "-1,0", "2,2", "3,-3", "4,4"};
  return keys;
}

void edit_at_random(World& world, std::mt19937_64& random) {
  const Ref chunk = world.chunk(some_chunk_keys()[random() % some_chunk_keys().size()]);
  if (random() % 10 == 0) return chunk.exists() ? chunk.erase() : chunk.set(Map{});
  if (random() % 20 == 0) return world.wake_at(world.now() + world.random(-5, 30), "wake");
  const auto choice = world.members().empty() ? 0 : random() % 3;
  if (choice == 0 && !chunk.exists()) chunk.set(Map{});
  std::vector<Ref> trail{choice == 0   ? chunk
                         : choice == 1 ? world.state()
                                       : world.player(world.members().front().as<std::string>())};
  for (;;) {
    const Ref here = trail.back();
    const bool is_array = here.get().kind() == Value::Kind::array;
    const std::size_t index = random() % (here.size() + 1);
    const Ref child = is_array ? here[index] : here["k" + std::to_string(random() % 4)];
    if (depth_of(child.get()) > 0 && random() % 4 != 0) {
      trail.push_back(child);
    } else if (random() % 4 == 0) {
      return child.erase();
    } else if (is_array && (!child.exists() || random() % 2 == 0)) {
      return here.insert(index, testing::random_value(random, 2));
    } else {
      child.set(world.random(0, 9));
      return child.set(testing::random_value(random, 2));
    }
  }
}

// All that is durable, with the chunks that are not in memory too.
Value whole_world(WorldModel& model) {
  Value tree = model.tree();
  *tree.find("chunks") = must(model.chunks(some_chunk_keys()));
  return tree;
}

// Takes random steps in a world, and stands in for the profiles that lend to it.
struct RandomPlay {
  RandomPlay(std::uint64_t seed, const Limits& limits)
      : random(seed), stage(static_cast<Save>(seed % 4), limits, 3) {
    const auto edit = [this](World& world) -> Status {
      for (auto edits = random() % 5; edits > 0; --edits) edit_at_random(world, random);
      if (random() % 5 == 0) return world.refuse("no");
      return {};
    };
    Puppet& game = stage.game;
    game.set_tick_rate(100);
    game.rules = [edit](World& world) { return Value(edit(world).ok()); };
    // A tick that makes no step is forgotten by recovery, so each makes one.
    game.tick = [this](World& world, double dt) {
      world.emit("tick", dt);
      edit_at_random(world, random);
      return Status();
    };
    game.wake = [edit](World& world, const std::string& /*name*/) { return edit(world); };
    game.hook = [this, edit](World& world, const UserId& user) {
      if (!world.is_member(user) && random() % 2 == 0) world.player(user).erase();
      return edit(world);
    };
  }

  Result<Outcome> act(const UserId& user) {
    WorldModel& model = stage.model;
    const Game& game = stage.game;
    const auto choice = random() % 16;
    const Timestamp now = ++stage.now;
    if (choice < 3) return model.join(game, user, "", now);
    if (choice == 3) return model.leave(game, user, now);
    if (choice == 4) return model.recall(&game, user, lent.contains(user) ? lent[user] : 0, now);
    if (choice < 8 && lent.emplace(user, now).second) {
      return model.accept_loan(&game, {user, lent[user], Map{{"lent_at", now}}}, now);
    }
    if (choice < 10) return model.on_alarm(game, now);
    return model.command(game, user, "run", {}, now);
  }

  // Each loan must come back once, or else be in the world.
  void step() {
    if (random() % 100 == 0) stage.game.set_save(static_cast<Save>(random() % 4));
    if (Result<Outcome> outcome = act("u/" + std::to_string(random() % 4))) {
      for (const Loan& loan : stage.keep(std::move(outcome)).returned) {
        REQUIRE(lent[loan.user] == loan.number);
        REQUIRE(loan.data);
        lent.erase(loan.user);
      }
    }
    REQUIRE(stage.model.tree()["loans"].as<Map>().size() == lent.size());
  }

  std::mt19937_64 random;
  StoredWorld stage;
  std::map<UserId, std::uint64_t> lent;
};

}  // namespace

TEST_CASE("a command gives its reply and a patch of only what it changed") {
  Stage stage(R"({"gold": [5, 5], "same": 1})");
  const Outcome outcome = must(stage.reply([](World& world) {
    for (int i = 1; i <= 100; ++i) world.state()["gold"][1].set(i);
    world.state()["same"].set(1);
    world.player("ada")["seen"].set(world.now());
    return Value(world.id());
  }));
  CHECK(outcome.value == "w");
  CHECK(outcome.step->patch ==
        Patch{{PatchOp::Kind::replace, {"state", "gold", std::size_t{1}}, 100},
              {PatchOp::Kind::add, {"players", "ada", "seen"}, 200}});
  CHECK(must(stage.model.view("ada")) == json(R"({"members": ["ada"], "player": {"seen": 200},
                                                  "state": {"gold": [5, 100], "same": 1}})"));
}

TEST_CASE("a handler that debits and then fails changes nothing") {
  Stage stage(R"({"gold": [5, 5]})");
  const auto after_debit = [&](const std::function<Result<Value>(World&)>& then) {
    return error_of(stage.reply([&](World& world) {
      world.state()["gold"][0].set(world.random(0, 4));
      world.state()["gold"][1].erase();
      return then(world);
    }));
  };
  CHECK(after_debit([](World&) -> Value { throw std::runtime_error("oh\nno"); }) ==
        Error{Code::script_error, R"("run" threw: oh no)"});
  CHECK(after_debit([](World&) -> Value { throw 7; }).code == Code::script_error);
  CHECK(after_debit([](World& world) { return world.refuse("poor", "Earn more."); }) ==
        Error{Code::refused, "Earn more.", "poor"});
  CHECK(after_debit([](World& world) { return Value(world.refuse("poor").reason); }).code ==
        Code::refused);
  CHECK(after_debit([](World& world) { return world.refuse(""); }).code == Code::script_error);
  CHECK(after_debit([](World&) { return Error{Code::bad_request}; }).code == Code::bad_request);
  CHECK(after_debit([](World&) { return Error{Code::unavailable}; }).code == Code::script_error);
}

TEST_CASE("what cannot be stored is an error that names the path") {
  Stage stage(R"({"list": []})", {.nesting = 3});
  const auto message = [&](const std::function<void(World&)>& body) {
    const Error error = error_of(stage.run(body));
    CHECK(error.code == Code::script_error);
    return error.message;
  };
  const auto pushing = [&](const Value& value) {
    return message([&](World& world) { world.state()["list"].push(value); });
  };
  CHECK_THAT(pushing(Map{{"x", std::nan("")}}), Contains("/state/list/0/x") && Contains("finite"));
  CHECK_THAT(pushing("\xff"), Contains("/state/list/0") && Contains("UTF-8"));
  CHECK_THAT(pushing(Map{{"\xff", 1}}), Contains("key is not UTF-8"));
  CHECK_THAT(pushing(json("[[]]")), Contains("/state/list/0/0") && Contains("deeper than 3"));
  CHECK_THAT(message([](World& w) { w.state()["\xff"].set(1); }), Contains("key is not UTF-8"));
  CHECK_THAT(message([](World& w) { w.state()["a"]["b"].set(1); }), Contains(R"(/a" is missing)"));
  CHECK_THAT(message([](World& w) { w.state()["list"].integer(); }), Contains("is an array"));
  CHECK_THAT(message([](World& w) { w.state()["list"].insert(1, 0); }), Contains("missing"));
  CHECK_THAT(message([](World& w) { w.state().set(1); }), Contains("must be a map"));
  CHECK_THAT(message([](World& w) { w.players().set(Map{}); }), Contains("one player"));
  CHECK_THAT(message([](World& w) { w.player("ada").erase(); }), Contains("cannot be removed"));
  CHECK_THAT(message([](World& w) { w.player("bob").set(Map{}); }), Contains("has not joined"));
  CHECK_THAT(error_of(stage.reply([](World&) { return Array{HUGE_VAL}; })).message,
             Contains("/value/0"));
  must(stage.run([](World& world) { world.state()["list"].push(json("[1]")); }));
}

TEST_CASE("a step and each part of a world have a size limit") {
  Stage stage("{}", {.step_bytes = 200, .state_bytes = 300});
  const auto put = [&](const char* key, std::size_t size) {
    return stage.run([&](World& world) { world.state()[key].set(std::string(size, 'x')); });
  };
  CHECK_THAT(error_of(put("a", 200)).message, Contains("step_bytes"));
  CHECK(error_of(stage.reply([](World&) { return std::string(200, 'x'); })).code ==
        Code::script_limit);
  must(put("a", 140));
  must(put("b", 140));
  const Error full = error_of(put("c", 20));
  CHECK(full.code == Code::script_limit);
  CHECK_THAT(full.message, Contains("/state") && Contains("state_bytes"));
  must(put("a", 100));
  must(put("c", 20));

  const auto give = [&](const char* key) {
    return stage.run([&](World& world) { world.player("ada")[key].set(std::string(160, 'x')); });
  };
  must(give("a"));
  CHECK_THAT(error_of(give("b")).message, Contains("/players/ada"));
}

TEST_CASE("joining checks the world and the game and the room and then the code") {
  const Puppet game;
  WorldModel model;
  const auto refusal = [&](const Game& as, const char* user, const char* code) {
    return error_of(model.join(as, user, code, 1)).code;
  };
  CHECK(refusal(game, "ada", "") == Code::world_not_found);
  CHECK(error_of(model.meta()).code == Code::world_not_found);
  must(model.create(game, {.id = {"w"}, .is_private = true, .join_code = "ab-12"}, 1, 1));
  CHECK(error_of(model.create(game, {.id = {"w"}}, 1, 1)).code == Code::world_exists);
  CHECK(refusal(Puppet(2, "other"), "ada", "") == Code::wrong_game);
  CHECK(refusal(game, "ada", "") == Code::world_private);
  CHECK(refusal(game, "ada", "ab13") == Code::world_private);
  CHECK(must(model.join(game, "ada", "A B 1 2", 1)).value ==
        json(R"({"world":"w","is_new":true})"));
  must(model.join(game, "bob", "AB12", 1));
  CHECK(refusal(game, "cy", "") == Code::world_full);
  CHECK(must(model.join(game, "ada", "", 1)).value["is_new"] == false);

  must(model.join(Puppet(3), "cy", "AB12", 1));
  must(model.join(Puppet(1), "bob", "", 1));
  CHECK(must(model.meta())["slots"] == 1);
  CHECK(model.tree()["members"] == json(R"(["ada", "bob", "cy"])"));

  must(model.fold({.time = 1, .patch = {{PatchOp::Kind::replace, {"meta", "status"}, "closed"}}}));
  CHECK(refusal(game, "ada", "") == Code::world_not_found);

  CHECK(normalize_join_code("stra\u00dfe 9") == "STRAE9");
  CHECK_FALSE(join_codes_match("---", ""));
}

TEST_CASE("leaving keeps the order of the roster and the data of the player") {
  Stage stage;
  const Puppet roomy(3);
  WorldModel& model = stage.model;
  must(stage.run([](World& world) { world.player("ada")["gold"].set(3); }));
  for (const char* user : {"cy", "bob"}) must(model.join(roomy, user, "", 300));
  CHECK_FALSE(must(model.leave(roomy, "dan", 900)).step);
  must(model.leave(roomy, "ada", 50));
  CHECK(model.tree()["members"] == json(R"(["cy", "bob"])"));
  CHECK(error_of(model.view("ada")).code == Code::not_member);
  CHECK(error_of(model.command(roomy, "ada", "nope", {}, 1)).code == Code::not_member);
  CHECK_THAT(error_of(model.command(roomy, "cy", "nope", {}, 1)).message, Contains(R"(has "run")"));
  CHECK_FALSE(must(model.command(roomy, "cy", "engine.ping", {}, 1)).step);

  for (const char* user : {"cy", "bob"}) must(model.leave(roomy, user, 400));
  CHECK(must(model.meta()) == json(R"({"world": "w", "game": "puppet", "status": "open",
      "visibility": "public", "mode": null, "label": null, "tags": [], "member_count": 0,
      "slots": 3, "created_at": 100, "updated_at": 400})"));
  CHECK(must(model.join(roomy, "ada", "", 500)).value["is_new"] == false);
  CHECK(must(model.view("ada"))["player"] == json(R"({"gold": 3})"));
  CHECK(must(model.meta())["status"] == "running");
}

TEST_CASE("a failing hook stops a creation or a join but not a leave") {
  Stage stage;
  stage.game.hook = [](World& world, const UserId& user) -> Status {
    world.state()["touched"].set(true);
    return world.refuse(world.is_member(user) ? "inside" : "outside");
  };
  const Value before = stage.model.tree();
  CHECK(error_of(stage.model.join(stage.game, "bob", "", 300)).reason == "inside");
  CHECK(stage.model.tree() == before);
  CHECK_FALSE(stage.model.is_member("bob"));

  const Outcome left = must(stage.model.leave(stage.game, "ada", 300));
  CHECK(left.hook_error->reason == "outside");
  CHECK_FALSE(stage.model.is_member("ada"));
  CHECK(stage.model.tree()["state"] == Map{});

  WorldModel unmade;
  CHECK(error_of(unmade.create(stage.game, {.id = {"w"}}, 1, 1)).code == Code::refused);
  CHECK(unmade.tree() == WorldModel().tree());
}

TEST_CASE("random numbers cover their range and follow from the seed") {
  const auto draws = [](World& world) {
    Array numbers;
    for (int i = 0; i < 200; ++i) numbers.emplace_back(world.random(-2, 2));
    return numbers;
  };
  Stage one;
  const Value first = must(one.reply(draws)).value;
  CHECK(must(Stage().reply(draws)).value == first);
  CHECK(must(one.reply(draws)).value != first);
  std::set<std::int64_t> seen;
  for (const Value& number : first.as<Array>()) seen.insert(number.as<std::int64_t>());
  CHECK(seen == std::set<std::int64_t>{-2, -1, 0, 1, 2});
}

TEST_CASE("stored parts and folded steps rebuild the live world") {
  const auto seed = static_cast<std::uint64_t>(GENERATE(range(0, 12)));
  RandomPlay play(seed, {.chunk_cache_bytes = 1000});
  // It evicts nothing and is never rebuilt.
  RandomPlay reference(seed, {});
  StoredWorld& live = play.stage;
  std::mt19937_64 random(seed);
  for (int steps = 0; steps < 300; ++steps) {
    play.step();
    reference.step();
    if (random() % 10 != 0) continue;

    WorldModel recovered = live.disk.recover(live.limits);
    REQUIRE(whole_world(recovered) == whole_world(live.model));
    REQUIRE(whole_world(recovered) == whole_world(reference.stage.model));
    REQUIRE(recovered.is_member("u/0") == live.model.is_member("u/0"));
    if (random() % 2 == 0) live.model = recovered;
    if (random() % 2 == 0) live.disk.snapshot(live.model);
  }
}

TEST_CASE("damaged parts and steps are corrupt and change nothing") {
  Stage stage;
  WorldModel& model = stage.model;
  const Value before = model.tree();
  for (const auto& [name, text] :
       std::initializer_list<std::pair<const char*, const char*>>{{"players", "{}"},
                                                                  {"state", "[]"},
                                                                  {"meta", "{}"},
                                                                  {"clock", "{}"},
                                                                  {"wakes", "[1]"},
                                                                  {"loan/ada", "{}"},
                                                                  {"members", "[1]"},
                                                                  {"members", R"(["a", "a"])"},
                                                                  {"player/ada", "1"}}) {
    CHECK(error_of(model.restore(name, to_msgpack(json(text)))).code == Code::corrupt);
  }
  CHECK(error_of(model.restore("state", "\x81")).code == Code::corrupt);
  const PatchOp good{PatchOp::Kind::add, {"state", "x"}, 1};
  for (const Path& path : {Path{}, Path{"clock"}, Path{"players"}, Path{"state", "a", "b"}}) {
    const Step step{.time = 500, .patch = {good, {PatchOp::Kind::remove, path}}};
    CHECK(error_of(model.fold(step)).code == Code::corrupt);
  }
  CHECK(error_of(model.fold({.time = 99})).code == Code::corrupt);
  CHECK(error_of(WorldModel().fold({.time = 1, .patch = {good}})).code == Code::corrupt);
  CHECK(model.tree() == before);
  CHECK(model.is_member("ada"));
}

TEST_CASE("the fields of world.create are checked") {
  const CreateOptions options = must(parse_create_options({"w"}, json(R"({"config": {"a": 1},
      "visibility": "private", "join_code": "x1", "mode": "duel", "label": "L", "tags": ["t"]})")));
  WorldModel model;
  must(model.create(Puppet(), options, 5, 1));
  CHECK(model.tree()["meta"] == json(R"({"id": "w", "game": "puppet", "status": "running",
      "visibility": "private", "join_code": "x1", "mode": "duel", "label": "L", "tags": ["t"],
      "slots": 2, "created_at": 5})"));
  CHECK(model.tree()["state"] == json(R"({"a": 1})"));
  for (const Map& request : {Map{{"config", 1}}, Map{{"visibility", "secret"}}, Map{{"mode", ""}},
                             Map{{"label", std::string(257, 'x')}}, Map{{"tags", Array(17, "t")}},
                             Map{{"tags", Array(1, 1)}}, Map{{"join_code", 1}}}) {
    CHECK_THAT(error_of(parse_create_options({"w"}, request)).message,
               Contains(request.begin()->first));
  }
}

TEST_CASE("a manifest is checked as the game is made") {
  CHECK_THROWS_WITH(Puppet(0), Contains("1 to 4096"));
  CHECK_THROWS_WITH(Puppet(4097), Contains("1 to 4096"));
  CHECK_THROWS_WITH(Puppet(1, "a b"), Contains("letters"));
  Puppet game(4096);
  const Command command = game.find_command("run")->run;
  CHECK_THROWS_WITH(game.add_command("run", command), Contains("twice"));
  CHECK_THROWS_WITH(game.add_command("engine.ping", command), Contains("reserved"));
  game.add_command("go", command);
  CHECK(game.manifest().commands == std::vector<std::string>{"go", "run"});
}

TEST_CASE("a world that has rested is the same world") {
  Stage stage(R"({"zero": -0.0, "big": 18446744073709551615, "none": [], "deep": {"a": {}}})");
  must(stage.run([](World& world) { world.state()["raw"].set(Binary{"\xFF"}); }));
  const std::string before = to_msgpack(stage.model.tree());
  stage.model.rest();
  stage.model.rest();
  CHECK(to_msgpack(stage.model.tree()) == before);
  stage.model.rest();
  must(stage.model.leave(stage.game, "ada", 300));
  stage.model.rest();
  CHECK(stage.model.time() == 300);
  CHECK(must(stage.model.meta())["member_count"] == 0);
}

TEST_CASE("resting changes no member and no size and nothing that a snapshot takes") {
  const auto story = [](bool rests) {
    Stage stage(R"({"n": 1})");
    Array told;
    for (int round = 0; round < 3; ++round) {
      if (rests) stage.model.rest();
      told.emplace_back(stage.model.is_member("ada"));
      if (rests) stage.model.rest();
      must(
          stage.run([&](World& world) { world.state()["n"].set(std::string(40UL * round, 'n')); }));
      told.emplace_back(stage.model.changed_bytes());
      if (rests) stage.model.rest();
      if (round == 0) continue;
      for (const Part& part : stage.model.take_changed_parts()) told.emplace_back(part.name);
    }
    return told;
  };
  CHECK(story(true) == story(false));
}

}  // namespace tenure::game
