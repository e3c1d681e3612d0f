#include <algorithm>

#include "game/script/lua/freeze.hpp"
#include "game/script/lua/library/libraries.hpp"
#include "game/script/lua/overlay.hpp"
#include "game/script/lua/values.hpp"

namespace tenure::game::lua {
namespace {

// A key as it sorts. Text points into Lua, where the table keeps it alive.
struct SortKey {
  enum class Rank { start, positive, integer, real, text, boolean };

  Rank rank = Rank::start;
  lua_Integer integer = 0;
  double real = 0;
  std::string_view text;

  auto operator<=>(const SortKey&) const = default;
};

SortKey sort_key_at(lua_State* lua, int index) {
  using Rank = SortKey::Rank;
  switch (lua_type(lua, index)) {
    case LUA_TNIL:
      return {};
    case LUA_TNUMBER:
      if (const auto integer = integer_at(lua, index)) {
        return {.rank = *integer > 0 ? Rank::positive : Rank::integer, .integer = *integer};
      }
      return {.rank = Rank::real, .real = lua_tonumber(lua, index)};
    case LUA_TSTRING:
      return {.rank = Rank::text, .text = text_at(lua, index)};
    case LUA_TBOOLEAN:
      return {.rank = Rank::boolean, .integer = lua_toboolean(lua, index)};
    default:
      fail(lua, "cannot iterate in a fixed order: a key is not a number, a string or a boolean");
  }
}

void push_sort_key(lua_State* lua, const SortKey& key) {
  switch (key.rank) {
    case SortKey::Rank::start:
      return lua_pushnil(lua);
    case SortKey::Rank::real:
      return lua_pushnumber(lua, key.real);
    case SortKey::Rank::text:
      return push_text(lua, key.text);
    case SortKey::Rank::boolean:
      return lua_pushboolean(lua, static_cast<int>(key.integer));
    default:
      return lua_pushinteger(lua, key.integer);
  }
}

SortKey numbered_sort_key(std::string_view key) {
  const std::optional<lua_Integer> number = number_in_key(key);
  if (!number) return {.rank = SortKey::Rank::text, .text = key};
  return {.rank = *number > 0 ? SortKey::Rank::positive : SortKey::Rank::integer,
          .integer = *number};
}

// Its keys are stored in the order of their text, so a traversal starts by sorting them.
int next_in_numbered(lua_State* lua, Node& node, const SortKey& after) {
  Overlay& overlay = *context(lua).overlay;
  std::vector<std::string_view>& order = overlay.order_of(node);
  if (after.rank == SortKey::Rank::start || order.empty()) {
    std::vector<std::pair<SortKey, std::string_view>> keys;
    for (auto key = overlay.next_key(node, {}); key; key = overlay.next_key(node, key)) {
      meter(lua).spend();
      keys.emplace_back(numbered_sort_key(*key), *key);
    }
    std::ranges::sort(keys,
                      [](const auto& left, const auto& right) { return left.first < right.first; });
    order.clear();
    for (const auto& key : keys) order.push_back(key.second);
  }
  const auto is_passed = [&](std::string_view key) { return !(after < numbered_sort_key(key)); };
  for (auto key = std::ranges::partition_point(order, is_passed); key != order.end(); ++key) {
    meter(lua).spend();
    push_map_key(lua, node.stored->as<Map>(), *key);
    overlay.push_key(node, *key);
    if (!lua_isnil(lua, -1)) return 2;
    lua_pop(lua, 2);
  }
  return 0;
}

int next_in_proxy(lua_State* lua, Node& node) {
  Overlay& overlay = *context(lua).overlay;
  const SortKey after = sort_key_at(lua, 2);
  if (node.is_numbered()) return next_in_numbered(lua, node, after);
  const bool is_first = after.rank == SortKey::Rank::start;
  if (node.is_array()) {
    if (!is_first && after.rank != SortKey::Rank::positive) fail(lua, "invalid key to 'next'");
    if (static_cast<std::size_t>(after.integer) >= node.size()) return 0;
    lua_pushinteger(lua, after.integer + 1);
    overlay.push_index(node, after.integer);
    return 2;
  }
  if (!is_first && after.rank != SortKey::Rank::text) fail(lua, "invalid key to 'next'");
  const std::optional<std::string_view> key =
      overlay.next_key(node, is_first ? std::nullopt : std::optional(after.text));
  if (!key) return 0;
  push_text(lua, *key);
  overlay.push_key(node, *key);
  return 2;
}

// The stack of the functions below.
constexpr int contents_index = 3;
constexpr int orders_index = 4;
constexpr int order_index = 5;

// Leaves the key on top of the stack and pushes its value; or pops the key if it has none.
bool push_entry(lua_State* lua) {
  lua_pushvalue(lua, -1);
  if (lua_rawget(lua, contents_index) != LUA_TNIL) return true;
  lua_pop(lua, 2);
  return false;
}

// Pops the table's sorted keys, or nil to forget them.
void set_order(lua_State* lua) {
  lua_pushvalue(lua, contents_index);
  lua_insert(lua, -2);
  lua_rawset(lua, orders_index);
}

template <class Visit>
void for_each_key(lua_State* lua, const Visit& visit) {
  for (lua_pushnil(lua); lua_next(lua, contents_index) != 0; lua_pop(lua, 1)) {
    meter(lua).spend();
    visit(sort_key_at(lua, -2));
  }
}

void make_order(lua_State* lua) {
  std::vector<SortKey> keys;
  for_each_key(lua, [&](const SortKey& key) { keys.push_back(key); });
  std::ranges::sort(keys, [&](const SortKey& left, const SortKey& right) {
    meter(lua).spend(1 + (left.text.size() / 64));
    return left < right;
  });
  lua_createtable(lua, static_cast<int>(keys.size()), 0);
  lua_Integer count = 0;
  for (const SortKey& key : keys) {
    push_sort_key(lua, key);
    lua_rawseti(lua, -2, ++count);
  }
  lua_copy(lua, -1, order_index);
  set_order(lua);
}

int next_in_order(lua_State* lua, const SortKey& after) {
  const auto count = static_cast<lua_Integer>(lua_rawlen(lua, order_index));
  lua_Integer low = 1;
  for (lua_Integer high = count + 1; low < high; lua_pop(lua, 1)) {
    const lua_Integer middle = (low + high) / 2;
    lua_rawgeti(lua, order_index, middle);
    if (after < sort_key_at(lua, -1)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  for (; low <= count; ++low) {
    meter(lua).spend();
    lua_rawgeti(lua, order_index, low);
    if (push_entry(lua)) return 2;
  }
  return 0;
}

// An array needs no order, and a few keys are found by looking at all. More are sorted once for a
// traversal. Lua forbids adding keys during one, so the order holds until the next one starts.
int next_in_plain(lua_State* lua) {
  constexpr std::size_t few_keys = 8;
  const bool is_frozen = push_contents(lua, 1);
  push_slot(lua, Slot::key_orders);
  const SortKey after = sort_key_at(lua, 2);
  const bool is_first = after.rank == SortKey::Rank::start;
  if (is_first && !is_frozen) {
    lua_pushnil(lua);
    set_order(lua);
  }
  if (after.rank <= SortKey::Rank::positive && after.integer < LUA_MAXINTEGER) {
    lua_pushinteger(lua, after.integer + 1);
    if (push_entry(lua)) return 2;
  }
  lua_pushvalue(lua, contents_index);
  if (lua_rawget(lua, orders_index) != LUA_TNIL) return next_in_order(lua, after);

  SortKey least;
  std::size_t left = 0;
  for_each_key(lua, [&](const SortKey& key) {
    if (after < key && (++left == 1 || key < least)) least = key;
  });
  if (left == 0) return 0;
  if (left > few_keys && !is_first) make_order(lua);
  push_sort_key(lua, least);
  push_entry(lua);
  return 2;
}

}  // namespace

int ordered_next(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_settop(lua, 2);
  Node* node = Overlay::proxy_at(lua, 1);
  if ((node != nullptr ? next_in_proxy(lua, *node) : next_in_plain(lua)) == 2) return 2;
  lua_pushnil(lua);
  return 1;
}

}  // namespace tenure::game::lua
