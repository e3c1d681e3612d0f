// A world of a Lua game, with "ada" in it.
#pragma once

#include "game/script/lua/loader.hpp"
#include "game/world/model.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/sandbox.hpp"

namespace tenure::testing {

// Long enough that only a script that never ends reaches it.
inline constexpr game::Limits patient_limits{.time_limit = Millis(60000)};

class Script {
 public:
  // `source` is the whole of "g.lua".
  explicit Script(std::string_view source, const game::Limits& limits = patient_limits)
      : model(limits) {
    const TempDir folder;
    const auto log = [this](std::string_view where, std::string_view text) {
      printed.push_back(std::string(where) + " " + std::string(text));
    };
    game = must(game::lua::loader(patient_limits, log)(folder.write("g.lua", source), {}));
    must(model.create(*game, {.id = {"w"}}, 100, 7));
    must(model.join(*game, "ada", "", 100));
  }

  // A game whose command "run" is `body`, on line 2, with `s` for world.state. `top` is line 1. The
  // command "set" replaces the state by its input.
  static Script of(const std::string& body, const std::string& top = "",
                   const game::Limits& limits = patient_limits) {
    return Script(top + "\nlocal function run(world, user, input) local s = world.state; " + body +
                      "\nend return { id = 'g', commands = { run = run, "
                      "set = function(world, _, input) world.state = input end } }",
                  limits);
  }

  // Also checks that an error changes nothing.
  Result<game::Outcome> call(std::string_view command = "run", Value input = {}) {
    const Value before = model.tree();
    Result<game::Outcome> outcome = model.command(*game, "ada", command, std::move(input), 200);
    if (!outcome) CHECK(model.tree() == before);
    return outcome;
  }

  const Value& state() const { return model.tree()["state"]; }

  std::vector<std::string> printed;
  game::GamePtr game;
  game::WorldModel model;
};

}  // namespace tenure::testing
