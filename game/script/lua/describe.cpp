// Each function here works on the value on top of the stack, and leaves it.
#include "game/script/lua/describe.hpp"

#include <algorithm>
#include <set>

#include "game/script/lua/changes.hpp"

namespace tenure::game::lua {
namespace {

using script::Description;

// Unlike `scalar_at`, it lets NaN and any bytes through: the reader has its own words for them.
Value unchecked_scalar(lua_State* lua) {
  meter(lua).spend();
  if (lua_isboolean(lua, -1)) return lua_toboolean(lua, -1) != 0;
  if (lua_isinteger(lua, -1) != 0) return lua_tointeger(lua, -1);
  if (lua_type(lua, -1) == LUA_TNUMBER) return lua_tonumber(lua, -1);
  if (lua_type(lua, -1) != LUA_TSTRING) return {};
  meter(lua).charge(lua_rawlen(lua, -1));
  return text_at(lua, -1);
}

script::Handler keep_handler(lua_State* lua) {
  push_slot(lua, Slot::handlers);
  const int number = static_cast<int>(lua_rawlen(lua, -1)) + 1;
  lua_pushvalue(lua, -2);
  lua_rawseti(lua, -2, number);
  lua_copy(lua, -2, -1);
  lua_Debug function{};
  lua_getinfo(lua, ">S", &function);
  if (function.linedefined <= 0) return {number, ""};
  return {number, std::string(function.source + 1) + ":" + std::to_string(function.linedefined)};
}

// The error waits in the description, since only the reader knows whether data was wanted here.
Result<Value> declared_data(lua_State* lua) {
  const int top = lua_gettop(lua);
  Result<Value> data;
  lua_pushcfunction(lua, [](lua_State* state) {
    *static_cast<Result<Value>*>(lua_touserdata(state, 1)) = read_declared(state, 2);
    return 0;
  });
  lua_pushlightuserdata(lua, &data);
  lua_pushvalue(lua, top);
  if (!call_protected(lua, top + 1)) {
    data = Error{Code::script_error, std::string(text_at(lua, -1))};
  }
  lua_settop(lua, top);
  return data;
}

// Adds the entries whose names are not yet in `seen`. They go by name, and not in Lua's order, so
// that every VM numbers the handlers alike.
void add_entries(lua_State* lua, Description& table, int depth, std::set<std::string>& seen,
                 bool is_inherited) {
  std::set<std::string> names;
  std::map<double, Value> items;
  for (lua_pushnil(lua); lua_next(lua, -2) != 0; lua_pop(lua, 1)) {
    meter(lua).charge(sizeof(Description) + lua_rawlen(lua, -2));
    if (lua_type(lua, -2) == LUA_TSTRING) {
      names.emplace(text_at(lua, -2));
    } else if (lua_type(lua, -2) == LUA_TNUMBER) {
      items.emplace(lua_tonumber(lua, -2), unchecked_scalar(lua));
    } else if (!is_inherited) {
      table.items.emplace_back();
    }
  }
  if (!is_inherited) {
    for (auto& [index, item] : items) table.items.push_back(std::move(item));
  }
  for (const std::string& name : names) {
    if (!seen.insert(name).second) continue;
    push_text(lua, name);
    const bool is_text = lua_rawget(lua, -2) == LUA_TSTRING;
    Description& entry = table.entries.emplace_back(describe_top(lua, depth + 1));
    entry.name = name;
    entry.is_inherited = is_inherited;
    if (is_text || std::ranges::count(Description::data_names, name) > 0) {
      entry.data = declared_data(lua);
    }
    lua_pop(lua, 1);
  }
}

}  // namespace

Description describe_top(lua_State* lua, int depth) {
  constexpr int most_ancestors = 16;
  luaL_checkstack(lua, most_ancestors + 8, nullptr);
  Description part{.scalar = unchecked_scalar(lua), .is_table = lua_istable(lua, -1)};
  if (lua_isfunction(lua, -1)) part.function = keep_handler(lua);
  if (!part.is_table || depth > Description::max_depth) return part;
  const int top = lua_gettop(lua);
  std::set<std::string> seen;
  for (int ancestor = 0; ancestor <= most_ancestors; ++ancestor) {
    add_entries(lua, part, depth, seen, ancestor > 0);
    if (luaL_getmetafield(lua, -1, "__index") != LUA_TTABLE) break;
  }
  lua_settop(lua, top);
  return part;
}

}  // namespace tenure::game::lua
