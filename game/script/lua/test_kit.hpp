// Runs a game's own tests, as docs/games/testing.md describes them. Any thread.
#pragma once

#include "game/script/lua/loader.hpp"

namespace tenure::game::lua {

struct TestFile {
  // The entry of the game, as in game/code/bundle.hpp.
  std::filesystem::path entry;
  // From the folder of games: "bank/test.lua".
  std::string name;
};

struct TestSetup {
  const Game& game;
  // The game's own.
  Limits limits;
  // The CPU time of one test.
  Millis time_limit;
  // Gets what the test prints, and the warnings of its worlds.
  Log log;
};

// Sorted.
Result<std::vector<TestFile>> find_tests(const std::filesystem::path& entry);

// Errors start with file and line, and may have several lines. Each call runs the file's top level
// in a VM of its own, so no test can depend on another.
Result<std::vector<std::string>> list_tests(const TestSetup& setup, const TestFile& file);
Status run_test(const TestSetup& setup, const TestFile& file, std::size_t index);

}  // namespace tenure::game::lua
