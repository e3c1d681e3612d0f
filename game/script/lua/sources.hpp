// Sources: the files of one game. Its first VM reads them from disk or from a bundle, and the
// later ones from here, so that all run the same code whatever happens to the files.
#pragma once

#include "game/code/bundle.hpp"
#include "game/script/lua/context.hpp"

namespace tenure::game::lua {

inline constexpr std::size_t max_source_bytes = std::size_t{4} << 20;

// A file's name, as errors show it, is its path from the folder of games: "bank/game.lua".
class Sources {
 public:
  Sources(const std::filesystem::path& file, const std::filesystem::path& modules);
  explicit Sources(const Bundle& bundle);

  const std::filesystem::path& games_folder() const { return games_folder_; }
  const std::string& main_name() const { return main_name_; }
  // A game may not require a test file, but a test may.
  void allow_test_modules() { allows_test_modules_ = true; }

  // Runs a file and pushes its result, or raises a Lua error. Once one VM has loaded the game,
  // this changes nothing, so others may load it at the same time.
  void run(lua_State* lua, const std::string& name);
  // The file of a module, such as "bank/rules/cards.lua" for "rules.cards".
  std::string module_file(lua_State* lua, std::string_view module) const;

  // "file:line" where the main file seems to set `key`; its first line if nowhere.
  std::string position_of(std::string_view key) const;

 private:
  const std::string& text(lua_State* lua, const std::string& name);
  std::string read(lua_State* lua, const std::string& name) const;

  std::filesystem::path games_folder_;
  // Empty, or the game's own folder with a slash.
  std::string prefix_;
  std::string main_name_;
  std::map<std::string, std::string> texts_;
  // Empty if the files are on disk.
  Bundle::Files bundled_;
  bool allows_test_modules_ = false;
};

// `require`.
int require_module(lua_State* lua);

}  // namespace tenure::game::lua
