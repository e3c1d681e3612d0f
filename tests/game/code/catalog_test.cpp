#include "game/code/catalog.hpp"

#include "game/world/model.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/sandbox.hpp"

namespace tenure::game {
namespace {

namespace fs = std::filesystem;

struct Named : Game {
  explicit Named(std::string id) : Game(std::move(id)) {}
};

// A script here is only its game's id.
Result<GamePtr> load_named(const fs::path& file, const fs::path& modules) {
  CHECK(modules == (file.filename() == "game.lua" ? file.parent_path() : fs::path()));
  return GamePtr(std::make_shared<Named>(testing::read_file(file)));
}

}  // namespace

TEST_CASE("a catalog loads the three forms of game and ignores the rest") {
  const testing::TempDir games;
  games.write("solo.lua", "one");
  games.write("nested/game.lua", "two");
  for (const char* other : {"README.md", "nested/util.lua", "art/x.lua", ".#solo.lua", "a.lua~"}) {
    games.write(other, "ignored");
  }
  fs::copy(testing::build_path("games/bank.so"), games.path());
  const Catalog catalog = must(Catalog::load(games.path(), load_named));
  CHECK(must(catalog.find("bank"))->manifest().slots == 256);
  CHECK(must(catalog.find("one"))->manifest().slots == 16);
  CHECK(error_of(catalog.find("solo")) ==
        Error{Code::unknown_game,
              R"(there is no game "solo"; this server has "bank", "one", "two")"});

  games.write("twin.lua", "one");
  CHECK_THAT(error_of(Catalog::load(games.path(), load_named)).message,
             Catch::Contains("twin.lua: the game id \"one\"") && Catch::Contains("solo.lua"));
  CHECK_THAT(error_of(Catalog::load(games.path() / "absent", load_named)).message,
             Catch::Contains("absent: cannot read"));
}

TEST_CASE("a library that is not a game of this version is refused") {
  const testing::TempDir games;
  CHECK_THAT(error_of(load_library(games.write("text.so", "text"))).message,
             Catch::Contains("text.so: cannot load"));
  CHECK_THAT(error_of(load_library(testing::build_path("tests/games/old_abi.so"))).message,
             Catch::Contains("rebuild"));
}

TEST_CASE("a limit passed inside a library keeps its code") {
  const GamePtr game = must(load_library(testing::build_path("tests/games/faulty.so")));
  WorldModel model;
  must(model.create(*game, {.id = {"w"}}, 1, 1));
  must(model.join(*game, "ada", "", 1));
  CHECK(error_of(model.command(*game, "ada", "flood", {}, 1)).code == Code::script_limit);
}

}  // namespace tenure::game
