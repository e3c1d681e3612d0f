#include "game/script/lua/definition/table_reader.hpp"

#include <algorithm>
#include <cmath>

#include "game/script/lua/changes.hpp"
#include "wire/text.hpp"

namespace tenure::game::lua {

void TableReader::reject(std::string_view key, const std::string& complaint) const {
  push_text(lua_, sources_->position_of(key) + ": " + quote(key) + " " + complaint);
  raise_top(lua_);
}

void TableReader::hook(const char* key, std::map<std::string, Handler>& hooks) const {
  if (const auto handler = tools_->hook(key)) hooks.emplace(key, *handler);
}

void TableReader::with_table(const std::string& key, const std::function<void()>& read) const {
  push_text(lua_, key);
  if (lua_gettable(lua_, -2) != LUA_TNIL) {
    if (!lua_istable(lua_, -1)) reject(key, "must be a table");
    read();
  }
  lua_pop(lua_, 1);
}

void TableReader::with_each(const std::string& key, const std::string& example,
                            const std::function<void(const std::string& name)>& read) const {
  with_table(key, [&] {
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) {
      if (lua_type(lua_, -2) != LUA_TSTRING || !lua_istable(lua_, -1)) {
        reject(key, "must be like " + example);
      }
      read(std::string(text_at(lua_, -2)));
    }
  });
}

int TableReader::type_of(const char* key) const {
  const int type = lua_getfield(lua_, -1, key);
  lua_pop(lua_, 1);
  return type;
}

std::optional<double> TableReader::number(const char* key) const {
  const int type = lua_getfield(lua_, -1, key);
  if (type != LUA_TNIL && type != LUA_TNUMBER) reject(key, "must be a number");
  const double given = lua_tonumber(lua_, -1);
  lua_pop(lua_, 1);
  return type == LUA_TNIL ? std::nullopt : std::optional(given);
}

std::optional<std::size_t> TableReader::count(const char* key) const {
  const std::optional<double> given = number(key);
  if (!given) return std::nullopt;
  if (*given != std::floor(*given) || *given < 0 || *given > 0x1p53) {
    reject(key, "must be a whole number, from 0 up");
  }
  return static_cast<std::size_t>(*given);
}

bool TableReader::flag(const char* key) const {
  const int type = lua_getfield(lua_, -1, key);
  if (type != LUA_TNIL && type != LUA_TBOOLEAN) reject(key, "must be true or false");
  const bool given = lua_toboolean(lua_, -1) != 0;
  lua_pop(lua_, 1);
  return given;
}

std::vector<std::string> TableReader::names(const char* key) const {
  std::map<double, std::string> by_index;
  with_table(key, [&] {
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) {
      if (lua_type(lua_, -2) != LUA_TNUMBER || lua_type(lua_, -1) != LUA_TSTRING) {
        reject(key, R"(must be a list of names, like { "first", "second" })");
      }
      by_index.emplace(lua_tonumber(lua_, -2), text_at(lua_, -1));
    }
  });
  std::vector<std::string> found;
  for (const auto& [index, name] : by_index) {
    if (std::ranges::count(found, name) == 0) found.push_back(name);
  }
  return found;
}

Value TableReader::value(const char* key) const {
  const bool is_given = lua_getfield(lua_, -1, key) != LUA_TNIL;
  Value given = is_given ? read_declared(lua_, lua_gettop(lua_)) : Value();
  lua_pop(lua_, 1);
  return given;
}

}  // namespace tenure::game::lua
