#include "game/script/lua/sources.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "wire/text.hpp"

namespace tenure::game::lua {
namespace {

bool is_word_byte(unsigned char byte) {
  return byte == '_' || (byte < 0x80 && std::isalnum(byte) != 0);
}

}  // namespace

Sources::Sources(const std::filesystem::path& file, const std::filesystem::path& modules)
    : games_folder_(modules.empty() ? file.parent_path() : modules.parent_path()),
      prefix_(modules.empty() ? "" : modules.filename().string() + "/"),
      main_name_(prefix_ + file.filename().string()) {}

Sources::Sources(const Bundle& bundle)
    : prefix_(bundle.main_file().substr(0, bundle.main_file().find('/') + 1)),
      main_name_(bundle.main_file()),
      bundled_(bundle.files()) {}

std::string Sources::read(lua_State* lua, const std::string& name) const {
  const auto bundled = bundled_.find(name);
  std::error_code failure = std::make_error_code(std::errc::no_such_file_or_directory);
  std::uintmax_t size = 0;
  if (bundled_.empty()) size = std::filesystem::file_size(games_folder_ / name, failure);
  if (bundled != bundled_.end()) {
    size = bundled->second.size();
  } else if (failure) {
    fail(lua, "cannot read " + name + ": " + failure.message());
  }
  if (size > max_source_bytes) {
    fail(lua, name + " is larger than " + std::to_string(max_source_bytes) + " bytes");
  }
  if (bundled != bundled_.end()) return bundled->second;
  std::string text(size, '\0');
  std::ifstream in(games_folder_ / name, std::ios::binary);
  if (!in.read(text.data(), std::ssize(text))) {
    fail(lua, "cannot read " + name + ": " + std::generic_category().message(errno));
  }
  return text;
}

const std::string& Sources::text(lua_State* lua, const std::string& name) {
  if (const auto known = texts_.find(name); known != texts_.end()) return known->second;
  std::string text = read(lua, name);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail(lua, name + " is UTF-16; save it as UTF-8");
  }
  if (text.starts_with(LUA_SIGNATURE)) fail(lua, name + " is compiled; give the source");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.starts_with('#')) text.insert(0, "--");
  return texts_.emplace(name, std::move(text)).first->second;
}

void Sources::run(lua_State* lua, const std::string& name) {
  const std::string& code = text(lua, name);
  if (luaL_loadbufferx(lua, code.data(), code.size(), ("@" + name).c_str(), "t") != LUA_OK) {
    raise_top(lua);
  }
  lua_call(lua, 0, 1);
}

std::string Sources::module_file(lua_State* lua, std::string_view module) const {
  if (prefix_.empty()) fail(lua, "require needs a folder; move this file to NAME/game.lua");
  std::string path(module);
  std::ranges::replace(path, '.', '/');
  const auto is_allowed = [](char c) { return c == '/' || c == '-' || is_word_byte(c); };
  if (path.empty() || !std::ranges::all_of(path, is_allowed) || path.starts_with('/') ||
      path.find("//") != std::string::npos) {
    fail(lua, "cannot require " + quote(module) +
                  R"(: name a file of the game's folder, as in "cards" or "rules.cards")");
  }
  if (!allows_test_modules_ && is_test_file(path + ".lua")) {
    fail(lua,
         "cannot require " + quote(module) + ": it is a test, and is never deployed; rename it");
  }
  return prefix_ + path + ".lua";
}

std::string Sources::position_of(std::string_view key) const {
  std::istringstream lines(texts_.at(main_name_));
  std::string line;
  for (int number = 1; !key.empty() && std::getline(lines, line); ++number) {
    line.resize(std::min(line.size(), line.find("--")));
    for (auto at = line.find(key); at != std::string::npos; at = line.find(key, at + 1)) {
      const std::size_t after = line.find_first_not_of(" \t\"']", at + key.size());
      if ((at == 0 || !is_word_byte(line[at - 1])) && after != std::string::npos &&
          (line[after] == '=' || line[after] == '(')) {
        return main_name_ + ":" + std::to_string(number);
      }
    }
  }
  return main_name_ + ":1";
}

// Slot::modules has each module's result, or `null` while it loads.
int require_module(lua_State* lua) {
  constexpr int modules = 2;
  const std::string module(check_text(lua, 1));
  lua_settop(lua, 1);
  std::string key = module;
  std::ranges::replace(key, '/', '.');
  push_slot(lua, Slot::modules);
  const int known = lua_getfield(lua, modules, key.c_str());
  if (known == LUA_TLIGHTUSERDATA) fail(lua, quote(module) + " requires itself, or failed to load");
  if (known != LUA_TNIL) return 1;
  Sources* sources = context(lua).sources;
  if (sources == nullptr) fail(lua, "require " + quote(module) + " at the top of the file");
  const std::string file = sources->module_file(lua, module);
  lua_pushlightuserdata(lua, nullptr);
  lua_setfield(lua, modules, key.c_str());
  sources->run(lua, file);
  if (lua_isnil(lua, -1) || lua_islightuserdata(lua, -1)) lua_pushboolean(lua, 1);
  lua_pushvalue(lua, -1);
  lua_setfield(lua, modules, key.c_str());
  return 1;
}

}  // namespace tenure::game::lua
