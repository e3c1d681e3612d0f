// What the lobby's shell commits. Its rules are tested in tests/game.

#include "actors/kinds/addresses.hpp"
#include "tests/actors/durable/no_rows.hpp"
#include "tests/actors/kinds/kind_rig.hpp"
#include "tests/support/printing.hpp"

namespace tenure::actors {
namespace {

struct Solitaire : game::Game {
  Solitaire() : Game("solitaire", 1) {}
};

Call pick_by(const UserId& user) {
  return {.op = std::string(calls::pick), .user = user, .input = Map{{"how", "join"}}};
}

}  // namespace

TEST_CASE("the lobby's alarm frees the seat of a join that never came") {
  KindRig rig;
  must(rig.games.add(std::make_shared<Solitaire>(), "test"));
  MemoryTables rows;
  const auto lobby = rig.make(lobby_actor("solitaire"), rows);
  Effects picked(Occasion{.now = 1000});
  const Value first = must(lobby->handle(pick_by("ada"), picked));
  REQUIRE_FALSE(picked.rows.empty());
  rows.commit(picked.rows);
  REQUIRE(lobby->alarm() == 16000);

  Effects rung(Occasion{.now = 16000});
  lobby->on_alarm(rung);
  REQUIRE_FALSE(rung.rows.empty());
  rows.commit(rung.rows);
  CHECK(lobby->alarm() == 61000);
  CHECK(must(lobby->handle(pick_by("bob"), rung))["world"] == first["world"]);
}

TEST_CASE("one user's searches get only a share of the lobby's time") {
  KindRig rig;
  must(rig.games.add(std::make_shared<Solitaire>(), "test"));
  MemoryTables rows;
  const auto lobby = rig.make(lobby_actor("solitaire"), rows);
  for (int i = 0; i < 2000; ++i) {
    const std::string world = "w" + std::to_string(i);
    const Map report{{"meta", Map{{"world", world}, {"status", "running"}}}};
    Effects effects;
    must(lobby->receive({world_actor(world), std::string(letters::listing), report}, effects));
    rows.commit(effects.rows);
  }
  const auto search = [&](const UserId& user, Timestamp now) {
    Effects effects(Occasion{now});
    return lobby->handle({.op = "lobby.browse", .user = user, .input = Map{{"label", "z"}}},
                         effects);
  };
  for (int i = 0; i < 100; ++i) must(search("eve", 1000));
  CHECK(error_of(search("eve", 1999)).code == Code::overloaded);
  must(search("ada", 1999));
  must(search("eve", 2000));
}

TEST_CASE("the lobby of an unknown game stores nothing") {
  KindRig rig;
  NoRows rows;
  const auto lobby = rig.make(lobby_actor("chess"), rows);
  Effects effects;
  CHECK(error_of(lobby->handle(pick_by("ada"), effects)).code == Code::unknown_game);
  CHECK((effects.rows.empty() && !effects.despite_error && !lobby->alarm()));
}

}  // namespace tenure::actors
