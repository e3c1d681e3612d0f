#include <thread>

#include "tests/game/script/lua/script.hpp"
#include "tests/support/sandbox.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;
using Catch::StartsWith;

std::string script_error(const std::string& body, const std::string& top = "") {
  INFO(body);
  const Error error = error_of(Script::of(body, top).call());
  CHECK(error.code == Code::script_error);
  CHECK_THAT(error.message, StartsWith("g.lua:2: "));
  return error.message;
}

Value returned(const std::string& body, const std::string& top = "") {
  return must(Script::of(body, top).call()).value;
}

Result<game::Catalog> load_games(const TempDir& folder) {
  return game::Catalog::load(folder.path(), game::lua::loader({.time_limit = Millis(200)}, {}));
}

std::string load_error(std::string_view source) {
  const TempDir folder;
  folder.write("g/game.lua", source);
  folder.write("g/loop.lua", "return require 'loop'");
  const std::string message = error_of(load_games(folder)).message;
  const std::string prefix = folder.path().string() + "/g/";
  REQUIRE_THAT(message, StartsWith(prefix));
  return message.substr(prefix.size());
}

}  // namespace

TEST_CASE("hooks and commands get the world and their arguments") {
  Script script(R"(return {
    id = "g",
    init = function(world, config) world.state.log = { world.id, config.rounds or 3 } end,
    on_join = function(world, user, is_new)
      if user == "eve" then return world:refuse("banned", "Not you.") end
      world.players[user].visits = is_new and 1 or world.players[user].visits + 1
    end,
    on_leave = function(world, user)
      world.players[user] = nil
      table.insert(world.state.log, { #world.members, world:is_member(user), world:now() })
    end,
    commands = { who = { run = function(world, user, input)
      print("asked by", user, {}, null)
      return { user, input == nil, world.members }
    end } },
  })");
  CHECK(script.game->manifest().slots == 16);
  CHECK(must(script.call("who")).value == json(R"(["ada", true, ["ada"]])"));
  CHECK(script.printed == std::vector<std::string>{"g.lua:13 asked by ada {} null"});
  CHECK(error_of(script.model.join(*script.game, "eve", "", 1)) ==
        Error{Code::refused, "Not you.", "banned"});
  must(script.model.join(*script.game, "ada", "", 1));
  CHECK(script.model.tree()["players"] == json(R"({"ada": {"visits": 2}})"));
  CHECK_FALSE(must(script.model.leave(*script.game, "ada", 300)).hook_error);
  CHECK(script.model.tree()["players"] == Map{});
  CHECK(script.state() == json(R"({"log": ["w", 3, [0, false, 300]]})"));
}

TEST_CASE("the manual's game plays to its end") {
  const std::string manual = read_file(testing::source_path("docs/games/writing.md"));
  const std::size_t start = manual.find('\n', manual.find("```lua"));
  Script script(manual.substr(start, manual.find("```", start) - start));
  for (int rolls = 0; rolls < 20 && script.state()["winner"].is_null(); ++rolls) {
    must(script.call("roll"));
  }
  CHECK(script.state()["winner"] == "ada");
  CHECK(error_of(script.call("roll")).reason == "game_over");
}

TEST_CASE("a script that debits and then fails changes nothing and names its line") {
  const std::string debit = "s.gold = math.random(9); ";
  CHECK(script_error(debit + "error('boom')") == "g.lua:2: boom");
  CHECK(script_error(debit + "error('bare', 0)") == "g.lua:2: bare");
  CHECK(script_error(debit + "error({})") == "g.lua:2: table");
  CHECK_THAT(script_error(debit + "return input.x"), Contains("index a nil value"));
  CHECK_THAT(script_error(debit + "world.refuse('x')"), Contains("with a colon"));
  CHECK_THAT(script_error(debit + "world:refuse('')"), Contains("reason"));
  CHECK(error_of(Script::of(debit + "world:refuse('no'); s.more = 1").call()).reason == "no");
  CHECK(
      returned("return {pcall(error, 'x'), xpcall(error, function(e) return e .. '!' end, 'y')}") ==
      json(R"([false, false, "y!"])"));
  CHECK(returned("return {xpcall(math.max, error, 1, 2)}") == json("[true, 2]"));
}

TEST_CASE("what a script cannot store is named by its path") {
  const auto [body, words] = GENERATE(table<const char*, const char*>({
      {"s.f = print", "world.state.f: it is a function"},
      {"s.t = {{1, 0/0}}", "world.state.t[1][2]: a number must be finite"},
      {"s['a b'] = '\\xff'", R"(world.state["a b"]: the string is not UTF-8)"},
      {"s['\\xff'] = 1", "world.state: a key is not UTF-8"},
      {"s.me = s", "cycle"},
      {"local t = {}; t.t = t; s.t = t", "world.state.t.t: it contains itself"},
      {"s.t = {1, nil, 3}", "world.state.t: it has no index 2"},
      {"s.t = {1, a = 2}", "world.state.t: it has both"},
      {"local t = s; for _ = 1, 32 do t.t = {}; t = t.t end", "deeper than 32"},
      {"return {w = world}", "the returned value.w: it is a userdata"},
      {"table.insert(world.members, 'eve')", "world.members is read-only"},
      {"world.players[1] = {}", "user ids"},
      {"world.players.eve = {}", "has not joined"},
      {"world.players[user] = nil", "cannot be removed"},
      {"world.score = 1", "keep data in world.state"},
  }));
  CHECK_THAT(script_error(body), Contains(words));
}

TEST_CASE("a script can keep no state of its own") {
  CHECK_THAT(script_error("x = 1"), Contains(R"(the global "x")"));
  CHECK_THAT(script_error("N = 2", "N = 1"), Contains(R"(the global "N")"));
  for (const char* body : {"T.a = 2", "T.list[1] = 2", "table.insert(T.list, 2)", "math.pi = 3",
                           "setmetatable(T, {})", "s.t = T; s.t.a = 2", "T.lazy.x = 1"}) {
    CHECK_THAT(script_error(body,
                            "local T = setmetatable({a = 1, list = {1}}, "
                            "{__index = function(self) return self end})"),
               Contains("read-only"));
  }
  CHECK_THAT(script_error("words()", "local words = ('a b'):gmatch('%a')"), Contains("iterator"));

  Script script = Script::of(
      "if input then kept = s; if input == 2 then error('x') end end; "
      "return kept == nil",
      "local kept");
  CHECK_THAT(error_of(script.call("run", 1)).message, Contains(R"(the local "kept")"));
  CHECK(must(script.call()).value == true);
  CHECK(error_of(script.call("run", 2)).code == Code::script_error);
  CHECK(must(script.call()).value == true);
}

TEST_CASE("constants and classes work when frozen") {
  const std::string top = R"(
    local Base = {}; Base.__index = Base
    function Base:double() return self.n * 2 end
    local Num = setmetatable({}, Base); Num.__index = Num
    Num.__add = function(a, b) return setmetatable({n = a.n + b.n}, Num) end
    local ONE, LIST, EMPTY, NAN = setmetatable({n = 1}, Num), {3, 4}, array(), 0/0
    function helper() return #LIST end)";
  CHECK(returned("return {(ONE + ONE + ONE):double(), getmetatable(ONE + ONE) == Num, "
                 "getmetatable(ONE) == Num, helper(), LIST, EMPTY, NAN ~= NAN}",
                 top) == json("[6, true, true, 2, [3, 4], [], true]"));
}

TEST_CASE("a script sees nothing that differs from run to run") {
  CHECK(returned("return {os, io, load, dofile, debug, coroutine, collectgarbage, rawset, package, "
                 "string.dump, math.randomseed, (getmetatable(''))}") == Map{});
  CHECK(returned("return tostring({}) .. tostring(print) .. ('%s%%%s'):format(s, world)") ==
        "tablefunctiontable%userdata");
  CHECK_THAT(script_error("return ('%p'):format(s)"), Contains("%p"));
  CHECK_THAT(script_error("for _ in pairs({[{}] = 1}) do end"), Contains("fixed order"));
  CHECK_THAT(script_error("setmetatable({}, {__gc = function() while true do end end})"),
             Contains("__gc"));
  const std::string draws = "return {math.random(), math.random(0), world:random(1, 1 << 40)}";
  Script script = Script::of(draws);
  CHECK(must(script.call()).value == returned(draws));
  CHECK(must(script.call()).value != returned(draws));
}

TEST_CASE("a script cannot outrun its limits") {
  const auto [body, limit] = GENERATE(table<std::string, const char*>({
      {"while true do end", "time_limit"},
      {"while true do pcall(function() while true do end end) end", "time_limit"},
      {"local function spin() while true do end end; xpcall(spin, spin)", "time_limit"},
      {"xpcall(error, function() while true do end end)", "time_limit"},
      {"local c <close> = setmetatable({}, {__close = function() while true do end end}); "
       "while true do end",
       "time_limit"},
      {"error(setmetatable({}, {__tostring = function() while true do end end}))", "time_limit"},
      {"return ('a'):rep(99):find(('a*'):rep(20) .. 'b')", "time_limit"},
      {"return ('a'):rep(99):gsub(('.-'):rep(20) .. 'b', '')", "time_limit"},
      {"for _ in ('('):rep(1e6):gmatch('%b()') do end", "time_limit"},
      {"while true do local _ = (''):rep(1e15) end", "time_limit"},
      {"table.move({}, 1, 1e15, 2)", "time_limit"},
      {"table.insert(setmetatable({}, {__len = function() return 1e15 end}), 1, 1)", "time_limit"},
      {"table.remove(setmetatable({}, {__len = function() return 1e15 end}), 1)", "time_limit"},
      {"table.concat(setmetatable({}, {__index = type}), '', 1, 1e15)", "memory_bytes"},
      {"local a = ('x'):rep(1e6); while true do local _ = a .. a end", "time_limit"},
      {"return ('x'):rep(1e15)", "memory_bytes"},
      {"local a = 'x'; while true do a = a .. a end", "memory_bytes"},
      {"pcall(function() local a = 'x'; while true do a = a .. a end end)", "memory_bytes"},
      {"local t = {}; for i = 1, 1e9 do t[i] = {} end", "memory_bytes"},
      {"for i = 1, 1e9 do s['k' .. i] = 1 end", "memory_bytes"},
      {"s.a = ('x'):rep(1 << 20)", "step_bytes"},
      {"local t = {}; for _ = 1, 30 do t = {t, t} end; return t", "step_bytes"},
  }));
  INFO(body);
  game::Limits limits = patient_limits;
  limits.memory_bytes = std::size_t{8} << 20;
  limits.step_bytes = std::size_t{64} << 10;
  if (limit == std::string("time_limit")) limits.time_limit = Millis(20);
  Script script = Script::of("s.gold = 1; if input then " + body + " end", "", limits);
  const Error error = error_of(script.call("run", true));
  CHECK(error.code == Code::script_limit);
  CHECK_THAT(error.message, StartsWith("g.lua:2: ") && Contains(limit));
  must(script.call());
}

TEST_CASE("endless recursion and printing are bounded") {
  CHECK_FALSE(Script::of("local function f() return 1 + f() end; f()").call());
  CHECK_THAT(script_error("local function f() ('a'):gsub('.', f) end; f()"), Contains("overflow"));
  Script script = Script::of("for _ = 1, 100 do print(('x\\n'):rep(5000)) end");
  must(script.call());
  CHECK(script.printed.size() == 32);
  CHECK(script.printed.front().size() < 1100);
  CHECK_THAT(script.printed.front(), !Contains("\n"));
}

TEST_CASE("a file that is not a game is refused with its line") {
  const auto [source, start] = GENERATE(table<const char*, const char*>({
      {"\nreturn {", "game.lua:2: unexpected symbol"},
      {"\xEF\xBB\xBF-- a\r\n\r\nerror('x')\r\n", "game.lua:3: x"},
      {"local a = 1", "game.lua:1: the file must end with"},
      {"return {}", R"(game.lua:1: "id" must be a string)"},
      {"return {\nid = 'a b' }", R"(game.lua:2: the id "a b")"},
      {"return { id = 'g',\nslots = 4097 }", R"(game.lua:2: "slots" must be an integer from 1)"},
      {"return { id = 'g',\ninit = 1 }", R"(game.lua:2: "init" must be a function)"},
      {"return { id = 'g',\ncomands = {} }",
       R"(game.lua:2: unknown key "comands" in the game; did you mean "commands"?)"},
      {"return { id = 'g',\nmigrate = print }",
       R"(game.lua:2: "migrate" runs when "version" rises)"},
      {"return { id = 'g', commands = {\ngo = { scope = 1 } } }",
       R"(game.lua:2: "go" needs a func)"},
      {"return { id = 'g', commands = {\ngo = {} } }", R"(game.lua:2: "go" must be a function)"},
      {"return { id = 'g', commands = {\n['engine.x'] = print } }", "game.lua:2: the command"},
      {"\nrequire 'absent'", "game.lua:2: cannot read g/absent.lua"},
      {"require '../other'", "game.lua:1: cannot require"},
      {"require 'loop'", R"(loop.lua:1: "loop" requires itself)"},
      {"math.random()", "game.lua:1: randomness comes from a world"},
      {"\nwhile true do end", "game.lua:2: the script ran for more than"},
      {"\x1bLua", "game.lua:1: g/game.lua is compiled"},
  }));
  CHECK_THAT(load_error(source), StartsWith(start));
}

TEST_CASE("threads share a game whose files have since gone") {
  game::GamePtr game;
  {
    const TempDir folder;
    folder.write("g/rules/sum.lua",
                 "\xEF\xBB\xBFreturn { to = function(n)\r\n local t = 0\r\n"
                 "for i = 1, n do t = t + i end return t end }");
    folder.write("g/game.lua", R"(local sum = require "rules.sum"
      return { id = "g", commands = { add = function(world, _, n)
        assert(require "rules.sum" == sum)
        world.state.total = (world.state.total or 0) + sum.to(n)
      end } })");
    game = must(must(load_games(folder)).find("g"));
  }
  std::vector<game::WorldModel> worlds(4, game::WorldModel(patient_limits));
  {
    std::vector<std::jthread> threads;
    for (game::WorldModel& world : worlds) {
      must(world.create(*game, {.id = {"w"}}, 1, 1));
      must(world.join(*game, "ada", "", 1));
      threads.emplace_back([&game, &world] {
        for (int i = 0; i < 300 && world.command(*game, "ada", "add", 10000, 1);) ++i;
      });
    }
  }
  for (const game::WorldModel& world : worlds) {
    CHECK(world.tree()["state"]["total"] == 300 * std::int64_t{50005000});
  }
}

}  // namespace tenure::testing
