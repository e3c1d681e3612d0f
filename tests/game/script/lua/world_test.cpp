// What a hosted world adds to Lua: command tables, chunks, events, awards, ticks and wakes.
#include "game/services/social_host.hpp"
#include "tests/game/script/lua/script.hpp"
#include "tests/support/sandbox.hpp"
#include "wire/msgpack.hpp"

namespace tenure::testing {

using Catch::Contains;

TEST_CASE("a Lua game's settings reach its manifest") {
  const game::Manifest plain = Script("return { id = 'g' }").game->manifest();
  CHECK((!plain.singleton && !plain.saves_players && plain.saves_chunks));
  CHECK((plain.chunk_size == 64 && plain.tick_rate == 0));
  CHECK(Script("return { id = 'g', on_tick = print }").game->manifest().tick_rate == 1);
  const Script set(R"(return { id = 'g', matchmaking = 'singleton', save = 'none',
                               chunk_size = 0.5, tick_rate = 60, on_tick = print })");
  const game::Manifest& manifest = set.game->manifest();
  CHECK((manifest.singleton && !manifest.saves_players && !manifest.saves_chunks));
  CHECK((manifest.chunk_size == 0.5 && manifest.tick_rate == 60));

  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"save = 'all'", R"("save" must be one of "none", "player", "chunks", "player+chunks")"},
      {"matchmaking = 1", R"("matchmaking" must be one of)"},
      {"chunk_size = 0", "chunk_size must be a number above 0"},
      {"tick_rate = 121, on_tick = print", "tick_rate must be a number from"},
      {"tick_rate = 5", R"("tick_rate" does nothing without "on_tick")"},
      {"commands = { go = { run = print, admin = 1 } }", R"("go" needs true or false)"},
      {"commands = { go = { run = print, input = { n = 'int' } } }",
       R"(in the command "go", the input field "n" needs a type)"},
      {"commands = { go = { run = print, input = { n = { type = 'any', max = 1 } } } }",
       R"(the input field "n" is of a type)"}};
  const TempDir folder;
  for (const auto& [keys, message] : mistakes) {
    const auto file = folder.write("g.lua", "return { id = 'g',\n" + keys + " }");
    CHECK_THAT(error_of(game::lua::loader(patient_limits, {})(file, {})).message,
               Contains("g.lua:2: " + message));
  }
}

TEST_CASE("a Lua command may be a table with input and scope and admin") {
  Script script(R"(return { id = 'g',
    join_scope = function(world, user, is_new) return { chunk_keys = is_new and {} or nil } end,
    on_join = function(world, user) if user == 'bob' then world.chunks['0,0'] = {} end end,
    commands = {
      dig = {
        input = { x = { type = 'integer', min = 0 }, scope = 'any' },
        scope = function(world, user, input) return input.scope end,
        run = function(world, user, input) world.chunks[world:chunk_key(input.x, 0)] = {} end },
      who = { admin = true, run = function(world, user) return type(user) end } } })");
  const auto dig = [&](const char* input) { return script.call("dig", json(input)); };
  must(dig(R"({"x": 64.0, "scope": {"chunk_keys": ["1,0"], "players": {}}})"));
  CHECK(error_of(dig(R"({"x": 0, "scope": {"chunk_keys": ["1,0"]}})")).code == Code::scope_escape);
  CHECK(error_of(dig(R"({"x": -1, "scope": {}})")).code == Code::bad_request);
  const Error misshapen = error_of(dig(R"({"x": 0, "scope": {"chunks": []}})"));
  CHECK(misshapen.code == Code::script_error);
  CHECK_THAT(misshapen.message, Catch::StartsWith("g.lua:7: a scope has only"));

  CHECK(error_of(script.call("who")).code == Code::forbidden);
  CHECK(must(script.model.command(*script.game, "", "who", {}, 1, {.admin = true})).value == "nil");
  CHECK(error_of(script.model.join(*script.game, "bob", "", 1)).code == Code::scope_escape);
}

TEST_CASE("world.chunks loads by key and cannot be listed") {
  Script script = Script::of(R"(
    local chunks = world.chunks
    chunks['0,0'].n = chunks['0,0'].n + 1
    chunks['2,0'], chunks['1,0'] = chunks['1,0'], nil
    chunks['3,0'] = nil
    return { chunks['9,9'] == nil, world:chunk_keys_in_radius(-64, 10, 5),
             { world:parse_chunk_key('3,-7') }, world:parse_chunk_key('03,7') == nil })");
  script.model = game::WorldModel(patient_limits,
                                  [](std::string_view key) -> Result<std::optional<std::string>> {
                                    if (key == "9,9" || key == "2,0") return std::nullopt;
                                    return to_msgpack(Map{{"n", key.front() - '0'}});
                                  });
  must(script.model.create(*script.game, {.id = {"w"}}, 1, 1));
  must(script.model.join(*script.game, "ada", "", 1));
  CHECK(must(script.call()).value == json(R"([true, ["-2,0", "-1,0"], [3, -7], true])"));
  CHECK(must(script.model.chunks({"0,0", "1,0", "2,0", "3,0"})) ==
        json(R"({"0,0": {"n": 1}, "2,0": {"n": 1}})"));

  const std::vector<std::pair<std::string, std::string>> misuses{
      {"for _ in pairs(world.chunks) do end", "can only be indexed"},
      {"return world.chunks", "can only be indexed"},
      {"s.copy = world.chunks", "can only be indexed"},
      {"return world.chunks[1]", "can only be indexed"},
      {"world.chunks[1] = {}", "can only be indexed"},
      {"setmetatable(world.chunks, {})", "can only be indexed"},
      {"world.chunks = {}", "cannot set"},
      {"return world.chunks['1, 2']", "not a chunk key"},
      {"world.chunks.home = {}", "not a chunk key"},
      {"world.chunks['0,0'] = 1", "must be a map"},
      {"world:chunk_key(0/0, 0)", "must be finite"},
      {"world:chunk_keys_in_radius(0, 0, -1)", "must not be negative"},
      {"pcall(world.chunk_keys_in_radius, world, 0, 0, 1e6)", "more than 1024 chunks"},
      {"for i = 1, 2000 do pcall(function() return world.chunks[i .. ',0'] end) end",
       "may touch 1024 chunks"}};
  for (const auto& [body, message] : misuses) {
    CHECK_THAT(error_of(Script::of(body).call()).message,
               Catch::StartsWith("g.lua:2: ") && Contains(message));
  }
}

TEST_CASE("Lua emits a copy of its data and a malformed award is an error") {
  const game::Outcome outcome = must(Script::of(R"(
    s.at = { x = 1 }
    world:emit('moved', s.at)
    s.at.x = 2
    world:emit('one', nil, user)
    world:emit('many', 3, world.members)
    world:emit('nobody', 4, {})
    world:award(user, 'score', -3.0)
    world:award(user, 'score', 1, { scope = 'world' }))")
                                         .call());
  const std::vector<UserId> ada{"ada"};
  CHECK(outcome.step->events ==
        std::vector<game::Event>{{"moved", Map{{"x", 1}}}, {"one", {}, ada}, {"many", 3, ada}});
  CHECK(outcome.awards == std::vector<game::Award>{{"ada", "score", -3, "global"},
                                                   {"ada", "score", 1, "world", "w"}});

  for (const char* body :
       {"world:award(user, 'score', 101 / 2)", "world:award(nil, 'score', 1)",
        "world:award(user, 'score', 1, { scop = 'world' })", "world:emit('e', print)",
        "world:emit(1)", "world:emit('e', 1, { 2 })", "world:wake_at('soon', 'w')",
        "world:wake_at(0/0, 'w')", "world:wake_at(1, '')",
        "while true do pcall(world.emit, world, 'e') end"}) {
    CHECK_THAT(error_of(Script::of(body).call()).message, Catch::StartsWith("g.lua:2: "));
  }
}

TEST_CASE("Lua ticks and wakes") {
  Script script(R"(return { id = 'g', tick_rate = 4,
    init = function(world) world:wake_at(world:now() + 100.5, 'dawn') end,
    on_wake = function(world, name) world.state[name] = world:now() end,
    on_tick = function(world, dt) for i = 1, 1000 do world:emit('spark', { dt = dt }) end end })");
  CHECK(script.model.alarm(*script.game) == 201);
  CHECK(script.model.on_alarm(*script.game, 201).step->events.empty());
  CHECK(script.state() == json(R"({"dawn": 201})"));
  CHECK(script.model.alarm(*script.game) == 350);
  CHECK(script.model.on_alarm(*script.game, 600).step->events ==
        std::vector<game::Event>(1000, {"spark", Map{{"dt", 0.5}}}));
}

namespace {

struct BuilderWorld {
  BuilderWorld() { must(model.create(*builder, {.id = {"w"}}, 1, 1)); }

  void enter(const game::Loan& loan) {
    model.accept_loan(builder.get(), loan, 1);
    REQUIRE_FALSE(must(model.join(*builder, loan.user, "", 1)).refusal);
  }

  Result<game::Outcome> send(const char* user, const char* command, const Value& input) {
    return model.command(*builder, user, command, input, 1, {.admin = *user == '\0'});
  }

  game::GamePtr builder = must(game::lua::loader(patient_limits, {})(
      testing::source_path("examples/builder/game.lua"), testing::source_path("examples/builder")));
  game::WorldModel model{patient_limits};
};

}  // namespace

TEST_CASE("in the builder example blocks stay and inventories travel") {
  BuilderWorld world;
  for (const char* user : {"ada", "bob"}) world.enter({user, 1});
  const Value spot = json(R"({"x": 3, "y": 0, "z": -7})");
  const Value stone = json(R"({"x": 3, "y": 0, "z": -7, "kind": "stone"})");
  const game::Outcome placed = must(world.send("ada", "place", stone));
  CHECK(placed.value["left"] == 63);
  CHECK(placed.awards.size() == 3);
  CHECK(must(world.model.chunks({"0,-1"})) ==
        json(R"({"0,-1": {"blocks": {"3,0,-7": {"kind": "stone", "by": "ada"}}}})"));
  CHECK(error_of(world.send("bob", "place", stone)).reason == "occupied");
  must(world.send("bob", "break", spot));
  CHECK(must(world.model.chunks({"0,-1"})) == Map{});
  CHECK(error_of(world.send("bob", "break", spot)).reason == "no_block");

  const Value gold = json(R"({"to": "bob", "kind": "gold", "count": 2})");
  CHECK(error_of(world.send("ada", "give", gold)).reason == "not_enough");
  CHECK(error_of(world.send("ada", "grant", gold)).code == Code::forbidden);
  must(world.send("", "grant", gold));
  const Value wood = json(R"({"to": "bob", "kind": "wood", "count": 32})");
  CHECK(must(world.send("ada", "give", wood)).step->events.at(0).to == std::vector<UserId>{"bob"});
  CHECK(error_of(world.send("bob", "give", wood)).reason == "no_such_player");

  BuilderWorld next;
  next.enter(must(world.model.leave(*world.builder, "bob", 1)).returned.at(0));
  CHECK(must(next.model.view("bob"))["player"] == json(R"({"session": {"placed": 0},
      "inventory": {"stone": 65, "wood": 64, "glass": 16, "gold": 2}})"));
}

TEST_CASE("the builder example's hooks run beside the world where there are no chunks") {
  auto facts = std::make_shared<const game::WorldFacts>(game::WorldFacts{.id = "w"});
  game::SocialHost host([&] { return facts; }, {}, patient_limits);
  const BuilderWorld world;
  const game::SocialRules& rules = world.builder->social();
  const auto say = [&](const char* body) {
    return host.call("filter", 1,
                     [&](game::World& at) { return rules.chat.filter(at, "ada", "all", body); });
  };
  CHECK(must(say("hello")) == "hello");
  CHECK(error_of(say("see HTTP://here")).reason == "no_links");
  const auto spawn = [&](game::World& at) { return rules.presence.spawn(at, "ada", ""); };
  CHECK(std::abs(must(host.call("spawn", 1, spawn)).x) <= 8);
  const auto dig = [](game::World& at) -> Result<bool> { return at.chunk("0,0").exists(); };
  CHECK_THAT(error_of(host.call("floor", 1, dig)).message, Contains("cannot use chunks"));
}

}  // namespace tenure::testing
