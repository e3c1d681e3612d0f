#include "game/script/lua/overlay.hpp"

#include <algorithm>
#include <numeric>

#include "game/script/lua/values.hpp"
#include "game/world/host.hpp"

namespace tenure::game::lua {
namespace {

// About what an entry of a std::map costs beside its key.
constexpr std::size_t cell_bytes = 96;

bool is_container(const Value& value) {
  return value.kind() == Value::Kind::array || value.kind() == Value::Kind::map;
}

Path stored_path(const Node& node) {
  Path path;
  for (const Node* at = &node; at->parent != nullptr; at = at->parent) path.push_back(at->part);
  std::ranges::reverse(path);
  return path;
}

[[noreturn]] void misused_chunks(lua_State* lua) {
  fail(lua, R"(world.chunks can only be indexed, by a key such as "3,-7"; get keys from )"
            "world:chunk_key or world:chunk_keys_in_radius");
}

Node& self_node(lua_State* lua) {
  return *Overlay::proxy_at(lua, 1);
}

// The index that the key at `at` stands for, if it is from 1 to `count`.
std::optional<std::size_t> index_at(lua_State* lua, int at, std::size_t count) {
  const std::optional<lua_Integer> key = integer_at(lua, at);
  if (!key || *key < 1 || static_cast<std::size_t>(*key) > count) return std::nullopt;
  return *key - 1;
}

int proxy_index(lua_State* lua) {
  Node& node = self_node(lua);
  Overlay& overlay = *context(lua).overlay;
  if (node.is_array()) {
    const std::optional<std::size_t> index = index_at(lua, 2, node.size());
    if (!index) return 0;
    overlay.push_index(node, *index);
  } else {
    if (lua_type(lua, 2) != LUA_TSTRING) {
      if (node.access == Node::Access::chunks) misused_chunks(lua);
      return 0;
    }
    overlay.push_key(node, text_at(lua, 2));
  }
  return 1;
}

int proxy_assign(lua_State* lua) {
  Node& node = self_node(lua);
  Overlay& overlay = *context(lua).overlay;
  const bool removes = lua_isnil(lua, 3);
  const std::size_t size = node.size();
  const std::optional<std::size_t> index =
      node.is_array() ? index_at(lua, 2, removes ? size : size + 1) : std::nullopt;
  if (!node.is_array() && lua_type(lua, 2) == LUA_TSTRING) {
    overlay.set_key(node, text_at(lua, 2));
  } else if (index == size) {
    overlay.insert(node, size);
  } else if (index && !removes) {
    overlay.set_index(node, *index);
  } else if (index && *index + 1 == size) {
    overlay.remove(node, *index);
  } else if (index || !removes) {
    overlay.make_plain(node);
    lua_rawset(lua, 1);
  }
  return 0;
}

int proxy_length(lua_State* lua) {
  lua_pushinteger(lua, static_cast<lua_Integer>(self_node(lua).size()));
  return 1;
}

}  // namespace

void Overlay::open(lua_State* lua) {
  lua_newtable(lua);
  set_functions(lua,
                {{"__index", proxy_index}, {"__newindex", proxy_assign}, {"__len", proxy_length}});
  set_slot(lua, Slot::proxy_metatable);
}

Node* Overlay::proxy_at(lua_State* lua, int index) {
  Overlay* overlay = context(lua).overlay;
  Node* node = overlay != nullptr ? overlay->find(index) : nullptr;
  if (node != nullptr) return node->is_plain ? nullptr : node;
  if (has_metatable(lua, index, Slot::proxy_metatable)) {
    fail(lua, "this table is from an earlier call; read it from `world` again");
  }
  return nullptr;
}

Node* Overlay::find(int index) {
  const auto found = nodes_.find(lua_topointer(lua_, index));
  return found == nodes_.end() ? nullptr : &found->second;
}

int Overlay::hold() {
  push_slot(lua_, Slot::held);
  lua_pushvalue(lua_, -2);
  lua_rawseti(lua_, -2, ++held_count_);
  lua_pop(lua_, 1);
  return held_count_;
}

void Overlay::push_held(int held) {
  push_slot(lua_, Slot::held);
  lua_rawgeti(lua_, -1, held);
  lua_replace(lua_, -2);
}

void Overlay::push_cell(const Cell& cell) {
  if (cell.state == Cell::State::removed) return lua_pushnil(lua_);
  push_held(cell.state == Cell::State::assigned ? cell.held : cell.child->proxy);
}

// Pushes the new proxy.
Node& Overlay::add_node(const Node& parent, PathPart part, const Value& stored) {
  const auto* key = std::get_if<std::string>(&part);
  meter(lua_).charge(sizeof(Node) + (2 * (cell_bytes + (key != nullptr ? key->size() : 0))));
  lua_newtable(lua_);
  push_slot(lua_, Slot::proxy_metatable);
  lua_setmetatable(lua_, -2);
  const int proxy = hold();
  Node& node = nodes_[lua_topointer(lua_, -1)];
  const std::string_view top = &parent == &root_ ? *key : std::string_view();
  if (top == "players") node.access = Node::Access::players;
  if (top == "members") node.access = Node::Access::read_only;
  if (top == "chunks") node.access = Node::Access::chunks;
  node.stored = &stored;
  node.parent = &parent;
  node.part = std::move(part);
  node.proxy = proxy;
  if (node.is_array()) node.next_element = node.kept = stored.as<Array>().size();
  return node;
}

void Overlay::reach(const Node& node, std::string_view key) {
  if (node.access != Node::Access::chunks && node.access != Node::Access::players) return;
  // Loading is slow enough to count against the time limit.
  constexpr std::size_t load_work = 64;
  meter(lua_).spend(load_work + key.size());
  Transaction& transaction = Host::transaction(*context(lua_).world);
  raising_faults(lua_, [&] {
    if (node.access == Node::Access::chunks) return transaction.reach_chunk(key);
    transaction.reach_player(key);
  });
}

void Overlay::push_key(Node& node, std::string_view key) {
  if (const auto cell = node.keys.find(key); cell != node.keys.end()) {
    return push_cell(cell->second);
  }
  reach(node, key);
  const Value* stored = node.stored->find(key);
  if (stored == nullptr) return lua_pushnil(lua_);
  if (!is_container(*stored)) return push_value(lua_, *stored);
  node.keys.emplace(key, Cell{.child = &add_node(node, std::string(key), *stored)});
}

void Overlay::push_index(Node& node, std::size_t index) {
  const std::size_t element = node.element_at(index);
  if (const auto cell = node.elements.find(element); cell != node.elements.end()) {
    return push_cell(cell->second);
  }
  const Value& stored = node.stored->as<Array>()[element];
  if (!is_container(stored)) return push_value(lua_, stored);
  node.elements.emplace(element, Cell{.child = &add_node(node, element, stored)});
}

const std::string* Overlay::next_key(const Node& node, std::optional<std::string_view> after) {
  if (node.access == Node::Access::chunks) misused_chunks(lua_);
  if (node.access == Node::Access::players &&
      !Host::transaction(*context(lua_).world).tree().has_all_players()) {
    meter(lua_).excuse([&] {
      raising_faults(lua_,
                     [&] { Host::transaction(*context(lua_).world).reach_player(std::nullopt); });
    });
  }
  const Map& map = node.stored->as<Map>();
  auto stored = after ? map.upper_bound(*after) : map.begin();
  auto cell = after ? node.keys.upper_bound(*after) : node.keys.begin();
  for (; cell != node.keys.end(); ++cell) {
    meter(lua_).spend();
    if (stored != map.end() && stored->first < cell->first) break;
    if (cell->second.state != Cell::State::removed) return &cell->first;
    if (stored != map.end() && stored->first == cell->first) ++stored;
  }
  return stored == map.end() ? nullptr : &stored->first;
}

void Overlay::check_writable(const Node& node) {
  if (node.access == Node::Access::read_only) {
    fail(lua_, lua_path(stored_path(node)) + " is read-only; change a copy of it");
  }
}

// A bad scalar is caught here, where the line is known. A table may yet change.
template <class Part>
void Overlay::check_value(const Node& node, const Part& part) {
  check_writable(node);
  if (lua_istable(lua_, -1) || lua_isinteger(lua_, -1) != 0) return;
  if (const Result<Value> scalar = scalar_at(lua_, -1); !scalar) {
    Path path = stored_path(node);
    path.emplace_back(part);
    fail(lua_, "cannot store " + lua_path(path) + ": " + scalar.error().message);
  }
}

void Overlay::assign(Cell& cell) {
  if (lua_isnil(lua_, -1)) {
    cell.state = Cell::State::removed;
  } else if (cell.child != nullptr && find(-1) == cell.child) {
    cell.state = Cell::State::stored;
  } else if (cell.held == 0) {
    cell.held = hold();
    cell.state = Cell::State::assigned;
  } else {
    push_slot(lua_, Slot::held);
    lua_pushvalue(lua_, -2);
    lua_rawseti(lua_, -2, cell.held);
    lua_pop(lua_, 1);
    cell.state = Cell::State::assigned;
  }
}

void Overlay::set_key(Node& node, std::string_view key) {
  reach(node, key);
  std::string name(key);
  check_value(node, name);
  meter(lua_).spend(key.size());
  if (!node.keys.contains(key)) meter(lua_).charge(cell_bytes + key.size());
  assign(node.keys.try_emplace(std::move(name), Cell{Cell::State::removed}).first->second);
}

void Overlay::set_index(Node& node, std::size_t index) {
  check_value(node, index);
  const auto [cell, is_new] =
      node.elements.try_emplace(node.element_at(index), Cell{Cell::State::removed});
  assign(cell->second);
  if (is_new) meter(lua_).charge(cell_bytes);
}

// Makes `tail` start at `index` or before.
void Overlay::open_tail(Node& node, std::size_t index) {
  meter(lua_).spend(1 + ((node.size() - index) / 16));
  if (index >= node.kept) return;
  const std::size_t count = node.kept - index;
  meter(lua_).charge(count * sizeof(std::size_t));
  const auto first = node.tail.insert(node.tail.begin(), count, 0);
  std::iota(first, first + static_cast<std::ptrdiff_t>(count), index);
  node.kept = index;
}

void Overlay::insert(Node& node, std::size_t index) {
  check_value(node, index);
  open_tail(node, index);
  meter(lua_).charge(cell_bytes);
  const Cell cell{.state = Cell::State::assigned, .held = hold()};
  node.elements.emplace(node.next_element, cell);
  node.tail.insert(node.tail.begin() + static_cast<std::ptrdiff_t>(index - node.kept),
                   node.next_element++);
}

void Overlay::remove(Node& node, std::size_t index) {
  check_writable(node);
  open_tail(node, index);
  node.tail.erase(node.tail.begin() + static_cast<std::ptrdiff_t>(index - node.kept));
}

void Overlay::make_plain(Node& node) {
  check_writable(node);
  if (node.access == Node::Access::chunks) misused_chunks(lua_);
  if (node.access == Node::Access::players) {
    fail(lua_, lua_path(stored_path(node)) + " takes only user ids, which are strings, as keys");
  }
  push_held(node.proxy);
  if (node.is_array()) {
    for (std::size_t index = 0; index < node.size(); ++index) {
      meter(lua_).spend();
      push_index(node, index);
      lua_rawseti(lua_, -2, static_cast<lua_Integer>(index) + 1);
    }
  } else {
    for (const auto* key = next_key(node, {}); key != nullptr; key = next_key(node, *key)) {
      meter(lua_).spend();
      push_text(lua_, *key);
      push_key(node, *key);
      lua_rawset(lua_, -3);
    }
  }
  lua_pushnil(lua_);
  lua_setmetatable(lua_, -2);
  lua_pop(lua_, 1);
  node.is_plain = true;
}

}  // namespace tenure::game::lua
