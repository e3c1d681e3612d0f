// World state and the changed libraries, against Lua as it comes.
#include "game/script/lua/api.hpp"
#include "tests/game/script/lua/script.hpp"
#include "tests/support/random_value.hpp"

namespace tenure::testing {
namespace {

std::string run_in_plain_lua(const std::string& code) {
  const std::unique_ptr<lua_State, decltype(&lua_close)> lua(luaL_newstate(), lua_close);
  luaL_openlibs(lua.get());
  if (luaL_dostring(lua.get(), code.c_str()) != 0) FAIL(lua_tostring(lua.get(), -1));
  return lua_tostring(lua.get(), -1);
}

constexpr const char* dice = R"(
local function dice(seed)
  return function(n)
    seed = seed * 6364136223846793005 + 1442695040888963407
    return (seed >> 33) % n + 1
  end
end
)";

// edit(state, seed) makes random edits, many through references taken earlier, and tells what it
// saw.
constexpr const char* random_edits = R"(
local function keys(t)
  local list = {}
  for k in pairs(t) do list[#list + 1] = k end
  table.sort(list)
  return list
end
local function dump(v)
  if type(v) ~= "table" then return tostring(v) end
  local parts = {}
  for i, k in ipairs(keys(v)) do parts[i] = k .. "=" .. dump(v[k]) end
  return "{" .. table.concat(parts, ",") .. "}"
end
local function reaches(v, target)
  if type(v) ~= "table" then return false end
  for _, child in pairs(v) do if reaches(child, target) then return true end end
  return v == target
end
local function edit(state, seed)
  local roll, seen, held = dice(seed), { dump(state) }, { state }
  local function value(into)
    local old = held[roll(#held)]
    if roll(3) == 1 and #dump(old) < 60 and not reaches(old, into) then return old end
    local new = ({ roll(9), "s" .. roll(9), {}, { roll(9), { a = 1 }, 3 }, { b = { 1, 2 } } })[roll(5)]
    if type(new) == "table" then held[#held + 1] = new end
    return new
  end
  for _ = 1, roll(25) do
    local t, op = held[roll(#held)], roll(12)
    local list, n = keys(t), #t
    local a, b = list[roll(#list + 1)], list[roll(#list + 1)]
    if op <= 4 then
      if a and type(t[a]) == "table" then held[#held + 1] = t[a] end
    elseif op == 5 then
      if a and b then t[a], t[b] = t[b], t[a] end
    elseif op == 6 and t ~= state and roll(3) == 1 then
      for k in pairs(t) do t[k] = nil end
    elseif t == state or (n == 0 and (#list > 0 or roll(2) == 1)) then
      t["k" .. roll(5)] = op > 7 and value(t) or nil
    elseif op == 7 then
      table.sort(t, function(x, y) return dump(x) < dump(y) end)
      -- Which of two equal tables comes first is unspecified, so they are told apart no longer.
      for i = 2, n do if dump(t[i]) == dump(t[i - 1]) then seen.tied = true end end
      if seen.tied then break end
    elseif op == 8 then
      local gone = table.remove(t, n > 0 and roll(n) or nil)
      if type(gone) == "table" then held[#held + 1] = gone end
    elseif op == 9 then
      t[roll(n + 1)] = value(t)
    elseif op == 10 and n > 1 then
      table.move(t, 2, n, 1)
      t[n] = nil
    else
      table.insert(t, roll(n + 1), value(t))
    end
    seen[#seen + 1] = dump(t) .. #t .. tostring(next(t) == nil) .. tostring(a and t[a] == t[b])
  end
  return table.concat(seen, " ") .. dump(state) .. "\n"
end
)";

constexpr const char* random_patterns = R"lua(
local function try(seed)
  local roll, out = dice(seed), {}
  local items = { "a", "b", ".", "%a", "%d", "%S", "%p", "%z", "[ab]", "[^a]", "[]a]", "[a-c1]",
    "[%d-]", "%.", "%b()", "%f[%w]", "%f[%W]", "()", "(a*)", "(.-)", "((%w)b?)", "(.)%1", "^", "$" }
  local function note(...)
    for i = 1, select("#", ...) do out[#out + 1] = tostring((select(i, ...))) end
  end
  for _ = 1, 1500 do
    local pattern, subject = "", ""
    for _ = 1, roll(4) do
      local item = items[roll(#items)]
      if item ~= "(.)%1" or pattern == "" then
        pattern = pattern .. item .. ({ "", "", "", "*", "+", "-", "?" })[roll(7)]
      end
    end
    for _ = 2, roll(10) do local at = roll(12); subject = subject .. ("aabb1 ().]-z"):sub(at, at) end
    local start = roll(14) - 4
    note("\n", pattern, subject, start, subject:find(pattern, start))
    note(subject:find(pattern, start, true))
    note(subject:match(pattern, start))
    note(subject:gsub(pattern, "<%0%1%%>", roll(4) - 1))
    note(subject:gsub(pattern, { a = "A", b = false }))
    note(subject:gsub(pattern, function(...) return select("#", ...) end))
    for x, y in subject:gmatch(pattern, start) do note(x, y) end
    note(subject:rep(roll(7) - 2, ","), ("%5s|%d%%|%s"):format(subject, start, 1.5))
  end
  for _, bad in ipairs({ "%", "[a", "(a", "a)", "%f", "%b(", "%1", "[^" }) do
    note((pcall(string.match, "a", bad)))
  end
  return table.concat(out, "|")
end
)lua";

Patch patch_of(const std::string& body, const Value& state) {
  Script script = Script::of(body);
  must(script.call("set", state));
  return must(script.call()).step->patch;
}

Value state_after(const std::string& body, std::string_view state = "{}") {
  Script script = Script::of(body);
  must(script.call("set", json(state)));
  must(script.call());
  return script.state();
}

}  // namespace

TEST_CASE("proxies behave as plain tables under random edits") {
  constexpr int steps = 60;
  const int seed = GENERATE(range(0, 25)) * steps;
  const std::string library = std::string(dice) + random_edits;
  std::istringstream expected(run_in_plain_lua(library + R"(
    local function copy(v)
      if type(v) ~= "table" then return v end
      local t = {}
      for k, child in pairs(v) do t[k] = copy(child) end
      return t
    end
    local state, out, first = {}, "", )" + std::to_string(seed) +
                                               R"(
    for seed = first, first + 59 do out, state = out .. edit(state, seed), copy(state) end
    return out)"));
  Script script = Script::of("return edit(s, input)", library);
  for (int step = 0; step < steps; ++step) {
    std::string line;
    std::getline(expected, line);
    REQUIRE(must(script.call("run", seed + step)).value.as<std::string>() == line + "\n");
  }
}

TEST_CASE("patterns match as Lua's own do") {
  const std::string library = std::string(dice) + random_patterns;
  std::istringstream expected(run_in_plain_lua(library + "return try(1)"));
  std::istringstream actual(
      must(Script::of("return try(1)", library).call()).value.as<std::string>());
  for (std::string wanted, got; std::getline(expected, wanted);) {
    std::getline(actual, got);
    REQUIRE(got == wanted);
  }
}

TEST_CASE("references follow their table as in plain Lua") {
  CHECK(state_after("local t = {}; s.x = t; t.a = 1") == json(R"({"x": {"a": 1}})"));
  CHECK(
      state_after("local c = s.hand[1]; table.remove(s.hand, 1); table.insert(s.pile, c); c.n = 9",
                  R"({"hand": [{"n": 1}, {"n": 2}], "pile": {}})") ==
      json(R"({"hand": [{"n": 2}], "pile": [{"n": 9}]})"));
  CHECK(state_after("s.b = s.a; s.a.n = 2; s.same = s.a == s.b", R"({"a": {"n": 1}})") ==
        json(R"({"a": {"n": 2}, "b": {"n": 2}, "same": true})"));
  CHECK(state_after("for k, v in pairs(s) do if v % 2 == 1 then s[k] = nil end end",
                    R"({"a": 1, "b": 2, "c": 3, "d": 5})") == json(R"({"b": 2})"));
  CHECK(state_after("s.t = {type(s.a), table.concat(s.a, '-'), table.unpack(s.a)}; s.a = nil",
                    R"({"a": [1, 2]})") == json(R"({"t": ["table", "1-2", 1, 2]})"));
  CHECK(state_after("for i in pairs(s.a) do s.a[i] = nil end; for i = 2, 1, -1 do s.b[i] = i end",
                    R"({"a": [1, 2, 3], "b": []})") == json(R"({"a": [], "b": [1, 2]})"));
  CHECK(state_after("s.n = setmetatable(s.a, {__index = {two = 2}}).two", R"({"a": {"x": 1}})") ==
        json(R"({"a": {"x": 1}, "n": 2})"));
}

TEST_CASE("a patch holds only what the script changed") {
  using Kind = PatchOp::Kind;
  const Value state = Map{{"a", Array(5000, Map{{"n", 1}})}};
  const auto at = [](std::size_t index) { return Path{"state", "a", index}; };
  CHECK(patch_of("for _, v in ipairs(s.a) do v.n = v.n end; s.a = s.a", state).empty());
  CHECK(patch_of("table.remove(s.a, 1); table.insert(s.a, 7)", state) ==
        Patch{{Kind::remove, at(0)}, {Kind::add, at(4999), 7}});
  CHECK(patch_of("table.insert(s.a, 1, 7); s.a[3].n = 2", state) ==
        Patch{{Kind::add, at(0), 7}, {Kind::replace, {"state", "a", std::size_t{2}, "n"}, 2}});
  CHECK(patch_of("while #s.a > 0 do table.remove(s.a, 1) end", state) ==
        Patch{{Kind::replace, {"state", "a"}, Array{}}});
}

TEST_CASE("values keep their types through Lua") {
  Script script = Script::of(R"(
    local function copy(v)
      if type(v) ~= "table" or next(v) == nil then return v end
      local t = {}
      for k, child in pairs(v) do t[k] = copy(child) end
      return t
    end
    local old = copy(s.kept)
    s.kept = input
    return old)");
  std::mt19937_64 random(1);
  Value last = json(R"([[], {}, null, 1.0, 1, -9223372036854775808, 18446744073709551615, ""])");
  last.as<Array>().emplace_back(Binary{"text"});
  last.as<Array>().emplace_back(Binary{"\xff"});
  must(script.call("run", last));
  for (int i = 0; i < 100; ++i) {
    const Value next = Array(1, random_value(random, 4));
    REQUIRE(must(script.call("run", next)).value == last);
    last = next;
  }
  CHECK(state_after(
            "s.v = {array(), {}, array(1, 2), null, binary('a') == binary('a'), #binary('ab')}") ==
        json(R"({"v": [[], {}, [1, 2], null, true, 2]})"));
}

TEST_CASE("every table is iterated in one order") {
  const auto order = [](const std::string& table, const std::string& top = "") {
    const std::string body = "local t, out = " + table +
                             ", {}; for k in pairs(t) do for _ in pairs(t) do end; "
                             "out[#out + 1] = tostring(k) end; return table.concat(out, ' ')";
    return must(Script::of(body, top).call()).value;
  };
  const std::string mixed =
      "{'x', 'y', [9] = 1, [0] = 1, [-1] = 1, [0.5] = 1, [true] = 1, z = 1, b = 1, a = 1, B = 1, "
      "aa = 1, c = 1, d = 1}";
  CHECK(order(mixed) == "1 2 9 -1 0 0.5 B a aa b c d z true");
  CHECK(order("T", "local T = " + mixed) == order(mixed));
}

}  // namespace tenure::testing
