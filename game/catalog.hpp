// Catalog: the games that a node serves, by id. Once filled, any thread may read it.
#pragma once

#include <filesystem>

#include "game/game.hpp"

namespace tenure::game {

using GamePtr = std::shared_ptr<const Game>;

// Loads NAME.lua or NAME/game.lua. `modules` is the folder that `require` reads: NAME/ for the
// second form, and empty for the first. `lua::loader` in game/lua/loader.hpp makes one.
using ScriptLoader = std::function<Result<GamePtr>(const std::filesystem::path& file,
                                                   const std::filesystem::path& modules)>;

class Catalog {
 public:
  // Loads each NAME.lua, NAME/game.lua and NAME.so of `folder`, and ignores the rest, and names
  // that start with a dot. The first failure is the error: one line with file, line and cause.
  static Result<Catalog> load(const std::filesystem::path& folder, const ScriptLoader& load_script);

  // Refuses an id that is taken. `origin` is where the game came from, for that error.
  Status add(GamePtr game, std::string origin);

  // `unknown_game` lists the ids that there are.
  Result<GamePtr> find(std::string_view id) const;
  // Sorted.
  std::vector<std::string> ids() const;

 private:
  struct Entry {
    GamePtr game;
    std::string origin;
  };

  std::map<std::string, Entry, std::less<>> games_;
};

// Loads a library that uses TENURE_GAME. It stays loaded until the process ends.
Result<GamePtr> load_library(const std::filesystem::path& file);

}  // namespace tenure::game
