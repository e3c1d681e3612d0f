#include "tests/game/script/lua/script.hpp"

namespace tenure::testing {

TEST_CASE("a definition inherits through __index and may inherit what is no key") {
  Script script(R"(
    local Base = { helper = 1, slots = 2, commands = { run = function() return 7 end } }
    Base.__index = Base
    return setmetatable({ id = "g", slots = 3 }, Base))");
  CHECK(script.game->manifest().slots == 3);
  CHECK(must(script.call()).value == 7);
}

TEST_CASE("a command may have the name of a key that holds data") {
  Script script("return { id = 'g', commands = { input = { run = function() return 1 end } } }");
  CHECK(must(script.call("input")).value == 1);
}

TEST_CASE("a definition that is not plain data is refused by the key that is wrong") {
  const auto [keys, complaint] = GENERATE(table<std::string, std::string>({
      {"t.me = t", R"(g.lua:2: unknown key "me")"},
      {"t.__index = t; setmetatable(t, t)", R"(g.lua:2: unknown key "__index")"},
      {"t.config = t", "it contains itself"},
      {"t.config = { n = print }", "cannot store the input.n: it is a function"},
      {"t.init = null", R"(g.lua:2: "init" must be a function)"},
      {"t.history = { steps = 0/0 }", R"(g.lua:2: "steps" must be a whole number)"},
      {"t.feeds = { 'a', b = 'c' }", R"(g.lua:2: "feeds" must be a list of names)"},
  }));
  const TempDir folder;
  const auto file = folder.write("g.lua", "local t = { id = 'g' }\n" + keys + "\nreturn t");
  const Error error = error_of(game::lua::loader(patient_limits, {})(file, {}));
  CHECK(error.code == Code::script_error);
  CHECK_THAT(error.message, Catch::Contains(complaint));
}

}  // namespace tenure::testing
