// A world of a Lua game under a clock that the test moves. After each step it checks that a second
// model, which only folds the stored steps, is equal to it.
#pragma once

#include "game/views/projection.hpp"
#include "tests/game/script/lua/script.hpp"
#include "wire/record.hpp"

namespace tenure::testing {

inline Result<game::GamePtr> load_source(std::string_view source) {
  const TempDir folder;
  return game::lua::loader(patient_limits, {})(folder.write("g.lua", source), {});
}

inline game::GamePtr example_game(const std::string& name) {
  const auto folder = source_path("examples/" + name);
  return must(game::lua::loader(patient_limits, {})(folder / "game.lua", folder));
}

class GameTable {
 public:
  explicit GameTable(game::GamePtr rules, game::CreateOptions options = {}, std::uint64_t seed = 7)
      : game(std::move(rules)) {
    options.id = {"w"};
    must(keep(model.create(*game, std::move(options), now, seed)));
  }
  // `parts` go inside the game's table.
  explicit GameTable(const std::string& parts, std::initializer_list<const char*> users = {"ada"})
      : GameTable(must(load_source("return { id = 'g', " + parts + " }"))) {
    for (const char* user : users) must(join(user));
  }

  Result<Value> join(const UserId& user) { return keep(model.join(*game, user, "", now)); }
  void leave(const UserId& user) { must(keep(model.leave(*game, user, now))); }
  Result<Value> send(const UserId& user, std::string_view command, Value input = Map{}) {
    return keep(model.command(*game, user, command, std::move(input), now));
  }
  Result<Value> admin(std::string_view command) {
    return keep(model.command(*game, {}, command, Map{}, now, {.admin = true}));
  }
  // The reason of the refusal.
  std::string refusal(const UserId& user, std::string_view command, Value input = Map{}) {
    const Value before = model.tree();
    const Error error = error_of(send(user, command, std::move(input)));
    CHECK(model.tree() == before);
    return error.code == Code::refused ? error.reason : error.message;
  }
  void input(const UserId& user, std::string_view request) {
    must(keep(model.add_inputs(*game, user, must(game::parse_input_frames(json(request))))));
  }

  // Rings each alarm on time.
  void wait(Timestamp millis) {
    const Timestamp until = now + millis;
    for (auto due = model.alarm(*game); due && *due <= until; due = model.alarm(*game)) {
      now = std::max(now, *due);
      must(keep(model.on_alarm(*game, now)));
    }
    now = until;
  }
  // As after a freeze or a failover.
  void stall(Timestamp millis) {
    now += millis;
    wait(0);
  }
  // Loses all that was only in memory.
  void crash() {
    model = game::WorldModel(patient_limits);
    for (const game::Step& step : steps) must(model.fold(step));
  }

  const Value& state() const { return model.tree()["state"]; }
  const Value& shown(std::string_view key) const { return model.tree()["public"][key]; }
  Value view(const UserId& user) {
    return must(game::Projection(model, *game).view_of(user)).whole();
  }
  // The data of each event of that name so far.
  Array events(std::string_view name) const {
    Array found;
    for (const game::Step& step : steps) {
      for (const game::Event& event : step.events) {
        if (event.name == name) found.push_back(event.data);
      }
    }
    return found;
  }

  Result<Value> keep(Result<game::Outcome> outcome) {
    if (!outcome) return outcome.error();
    if (outcome->hook_error) failures.push_back(outcome->hook_error->message);
    if (outcome->step) {
      steps.push_back(must(unpack<game::Step>(pack(*outcome->step))));
      must(folded_.fold(steps.back()));
    }
    REQUIRE(folded_.tree() == model.tree());
    last = *std::move(outcome);
    awards.insert(awards.end(), last.awards.begin(), last.awards.end());
    return last.value;
  }

  game::GamePtr game;
  game::WorldModel model{patient_limits};
  Timestamp now = 1000;
  std::vector<game::Step> steps;
  std::vector<game::Award> awards;
  std::vector<std::string> failures;
  game::Outcome last;

 private:
  game::WorldModel folded_{patient_limits};
};

}  // namespace tenure::testing
