// Lua's own versions of these can loop for ever under a false __len, out of the time limit's sight,
// and its sort picks pivots by the clock.
#include <algorithm>
#include <numeric>

#include "game/script/lua/library/libraries.hpp"
#include "game/script/lua/overlay.hpp"

namespace tenure::game::lua {
namespace {

lua_Integer checked_length(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  const lua_Integer length = luaL_len(lua, 1);
  luaL_argcheck(lua, length >= 0 && length < LUA_MAXINTEGER, 1, "invalid length");
  return length;
}

// Such an array is edited in one write, not one for each element that moves.
Node* stored_array(lua_State* lua) {
  Node* node = Overlay::proxy_at(lua, 1);
  return node != nullptr && node->is_array() ? node : nullptr;
}

void copy_element(lua_State* lua, lua_Integer from, int target, lua_Integer to) {
  meter(lua).spend();
  lua_geti(lua, 1, from);
  lua_seti(lua, target, to);
}

int table_insert(lua_State* lua) {
  const lua_Integer end = checked_length(lua) + 1;
  const int count = lua_gettop(lua);
  if (count != 2 && count != 3) fail(lua, "wrong number of arguments to 'insert'");
  const lua_Integer place = count == 3 ? luaL_checkinteger(lua, 2) : end;
  luaL_argcheck(lua, place >= 1 && place <= end, 2, "position out of bounds");
  if (Node* node = stored_array(lua); node != nullptr && !lua_isnil(lua, -1)) {
    context(lua).overlay->insert(*node, place - 1);
    return 0;
  }
  for (lua_Integer at = end; at > place; --at) copy_element(lua, at - 1, 1, at);
  lua_seti(lua, 1, place);
  return 0;
}

int table_remove(lua_State* lua) {
  const lua_Integer size = checked_length(lua);
  lua_Integer place = luaL_optinteger(lua, 2, size);
  luaL_argcheck(lua, place == size || (place >= 1 && place <= size + 1), 2,
                "position out of bounds");
  lua_geti(lua, 1, place);
  if (Node* node = stored_array(lua); node != nullptr && place >= 1 && place <= size) {
    context(lua).overlay->remove(*node, place - 1);
    return 1;
  }
  for (; place < size; ++place) copy_element(lua, place + 1, 1, place);
  lua_pushnil(lua);
  lua_seti(lua, 1, place);
  return 1;
}

int table_move(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  const lua_Integer first = luaL_checkinteger(lua, 2);
  const lua_Integer last = luaL_checkinteger(lua, 3);
  const lua_Integer to = luaL_checkinteger(lua, 4);
  const int target = lua_isnoneornil(lua, 5) ? 1 : 5;
  luaL_checktype(lua, target, LUA_TTABLE);
  if (last >= first) {
    luaL_argcheck(lua, first > 0 || last < LUA_MAXINTEGER + first, 3, "too many elements to move");
    const lua_Integer span = last - first;
    luaL_argcheck(lua, to <= LUA_MAXINTEGER - span, 4, "destination wrap around");
    const bool backwards = to > first && to <= last && lua_rawequal(lua, 1, target) != 0;
    for (lua_Integer done = 0; done <= span; ++done) {
      const lua_Integer offset = backwards ? span - done : done;
      copy_element(lua, first + offset, target, to + offset);
    }
  }
  lua_pushvalue(lua, target);
  return 1;
}

int table_concat(lua_State* lua) {
  const lua_Integer size = checked_length(lua);
  const std::string_view separator = lua_isnoneornil(lua, 2) ? "" : check_text(lua, 2);
  const lua_Integer first = luaL_optinteger(lua, 3, 1);
  const lua_Integer last = luaL_optinteger(lua, 4, size);
  luaL_Buffer joined;
  luaL_buffinit(lua, &joined);
  for (lua_Integer at = first; at <= last; ++at) {
    meter(lua).spend();
    lua_geti(lua, 1, at);
    if (lua_isstring(lua, -1) == 0) {
      fail(lua, std::string("invalid value (") + luaL_typename(lua, -1) + ") at index " +
                    std::to_string(at) + " in table for 'concat'");
    }
    luaL_addvalue(&joined);
    if (at == last) break;
    luaL_addlstring(&joined, separator.data(), separator.size());
  }
  luaL_pushresult(&joined);
  return 1;
}

// Merging is stable, and stays in bounds whatever the script's comparison answers.
template <class Less>
void merge_sort(std::vector<int>& order, const Less& less) {
  std::vector<int> merged(order.size());
  const std::ptrdiff_t size = std::ssize(order);
  for (std::ptrdiff_t width = 1; width < size; width *= 2) {
    for (std::ptrdiff_t start = 0; start < size; start += 2 * width) {
      const auto middle = order.begin() + std::min(start + width, size);
      const auto end = order.begin() + std::min(start + (2 * width), size);
      std::merge(order.begin() + start, middle, middle, end, merged.begin() + start, less);
    }
    order.swap(merged);
  }
}

int table_sort(lua_State* lua) {
  constexpr int values = 3;
  const lua_Integer size = checked_length(lua);
  luaL_argcheck(lua, size < std::numeric_limits<int>::max(), 1, "array too big");
  const bool has_order = !lua_isnoneornil(lua, 2);
  if (has_order) luaL_checktype(lua, 2, LUA_TFUNCTION);
  lua_settop(lua, 2);
  lua_createtable(lua, static_cast<int>(size), 0);
  for (lua_Integer at = 1; at <= size; ++at) {
    meter(lua).spend();
    lua_geti(lua, 1, at);
    lua_rawseti(lua, values, at);
  }
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 1);
  merge_sort(order, [&](int left, int right) {
    lua_pushvalue(lua, 2);
    lua_rawgeti(lua, values, left);
    lua_rawgeti(lua, values, right);
    meter(lua).spend(1 + (lua_rawlen(lua, -1) / 64));
    if (has_order) lua_call(lua, 2, 1);
    const int is_less = has_order ? lua_toboolean(lua, -1) : lua_compare(lua, -2, -1, LUA_OPLT);
    lua_settop(lua, values);
    return is_less != 0;
  });
  for (lua_Integer at = 1; at <= size; ++at) {
    meter(lua).spend();
    if (order[at - 1] == at) continue;
    lua_rawgeti(lua, values, order[at - 1]);
    lua_seti(lua, 1, at);
  }
  return 0;
}

}  // namespace

void patch_table_library(lua_State* lua) {
  set_functions(lua, {{"insert", table_insert},
                      {"remove", table_remove},
                      {"move", table_move},
                      {"concat", table_concat},
                      {"sort", table_sort}});
}

}  // namespace tenure::game::lua
