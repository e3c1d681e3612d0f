#include "game/script/lua/changes.hpp"

#include <algorithm>

#include "game/script/lua/freeze.hpp"
#include "game/script/lua/values.hpp"
#include "game/state/tree.hpp"
#include "wire/text.hpp"

namespace tenure::game::lua {
namespace {

// Copies Lua values out. `path` is where the value being read will go.
class Reader {
 public:
  Reader(lua_State* lua, Overlay& overlay, const char* limit_of)
      : lua_(lua), overlay_(&overlay), limit_of_(limit_of) {
    path.reserve(4);
  }

  // Pops the value.
  Value read() {
    Value value = lua_istable(lua_, -1) ? read_table() : read_scalar();
    lua_pop(lua_, 1);
    return value;
  }

  Value read_held(int held) {
    overlay_->push_held(held);
    return read();
  }

  void count(std::size_t bytes) {
    bytes_ += bytes;
    const std::size_t limit = meter(lua_).limits().step_bytes;
    if (bytes_ <= limit) return;
    meter(lua_).exceed(std::string("one step may ") + limit_of_ + " " + std::to_string(limit) +
                       " bytes (step_bytes), and this one passed that at " + lua_path(path));
  }

  void check_key(std::string_view key) {
    count(text_weight(key));
    if (!is_utf8(key)) reject("a key is not UTF-8");
  }

  Path path;

 private:
  [[noreturn]] void reject(const std::string& cause) {
    fail(lua_, "cannot store " + lua_path(path) + ": " + cause);
  }

  Value read_scalar() {
    Result<Value> scalar = scalar_at(lua_, -1);
    if (!scalar) reject(scalar.error().message);
    count(weight_of(*scalar));
    return std::move(*scalar);
  }

  Value read_table() {
    luaL_checkstack(lua_, 8, "nesting");
    const void* table = lua_topointer(lua_, -1);
    if (std::ranges::find(open_, table) != open_.end()) reject("it contains itself (a cycle)");
    const std::size_t nesting = meter(lua_).limits().nesting;
    if (path.size() > nesting + part_depth(path) - 1) {
      reject("nesting is deeper than " + std::to_string(nesting));
    }
    count(1);
    open_.push_back(table);
    Node* node = Overlay::proxy_at(lua_, -1);
    Value value = node == nullptr    ? read_plain()
                  : node->is_array() ? read_array_proxy(*node)
                                     : read_map_proxy(*node);
    open_.pop_back();
    return value;
  }

  Value read_at(PathPart part) {
    path.push_back(std::move(part));
    Value value = read();
    path.pop_back();
    return value;
  }

  Value copy(const Value& stored) {
    count(weight_of(stored));
    return stored;
  }

  Value read_array_proxy(Node& node) {
    Array array;
    for (std::size_t index = 0; index < node.size(); ++index) {
      const std::size_t element = node.element_at(index);
      if (node.elements.contains(element)) {
        overlay_->push_index(node, index);
        array.push_back(read_at(index));
      } else {
        array.push_back(copy((*node.stored)[element]));
      }
    }
    return array;
  }

  Value read_map_proxy(Node& node) {
    Map map;
    for (const auto* key = overlay_->next_key(node, {}); key != nullptr;
         key = overlay_->next_key(node, *key)) {
      check_key(*key);
      if (node.keys.contains(*key)) {
        overlay_->push_key(node, *key);
        map.emplace_hint(map.end(), *key, read_at(*key));
      } else {
        map.emplace_hint(map.end(), *key, copy((*node.stored)[*key]));
      }
    }
    return map;
  }

  Value read_plain() {
    const Node* origin = overlay_->find(-1);
    push_contents(lua_, -1);
    Map map;
    std::size_t others = 0;
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) {
      meter(lua_).spend();
      if (lua_type(lua_, -2) != LUA_TSTRING) {
        ++others;
        continue;
      }
      check_key(text_at(lua_, -2));
      map.emplace(text_at(lua_, -2), nullptr);
    }
    if (others > 0 && !map.empty()) {
      reject("it has both string keys and others; use only strings, with tostring(key)");
    }
    for (auto& [key, item] : map) {
      push_text(lua_, key);
      lua_rawget(lua_, -2);
      item = read_at(key);
    }
    const bool was_array =
        (origin != nullptr && origin->is_array()) || has_metatable(lua_, -1, Slot::array_metatable);
    const bool is_array = others > 0 || (map.empty() && was_array);
    Value value = is_array ? read_sequence(others) : Value(std::move(map));
    lua_pop(lua_, 1);
    return value;
  }

  Value read_sequence(std::size_t size) {
    Array array;
    array.reserve(size);
    for (std::size_t index = 0; index < size; ++index) {
      if (lua_rawgeti(lua_, -1, static_cast<lua_Integer>(index) + 1) == LUA_TNIL) {
        reject("it has no index " + std::to_string(index + 1) +
               "; an array has no holes (use table.remove or null), and a map's keys are strings");
      }
      array.push_back(read_at(index));
    }
    return array;
  }

  lua_State* lua_;
  Overlay* overlay_;
  const char* limit_of_;
  std::vector<const void*> open_;
  std::size_t bytes_ = 0;
};

// Whether to write an array anew instead of edit by edit: when little of it is left, or when the
// edits, each of which moves the elements after it, would take tens of milliseconds to apply.
bool is_better_replaced(const Node& node) {
  constexpr std::size_t most_moves = std::size_t{1} << 22;
  const std::size_t stored = node.stored->as<Array>().size();
  const auto survivors = static_cast<std::size_t>(
      std::ranges::count_if(node.tail, [&](std::size_t element) { return element < stored; }));
  const std::size_t removed = stored - node.kept - survivors;
  const std::size_t edits = removed + node.tail.size() - survivors;
  std::size_t appended = 0;
  while (appended < node.tail.size() && node.tail[node.tail.size() - 1 - appended] >= stored) {
    ++appended;
  }
  return (edits - appended) * (survivors == 0 ? 0 : stored - node.kept) > most_moves ||
         removed > (2 * node.size()) + 16;
}

class Differ {
 public:
  Differ(lua_State* lua, Overlay& overlay) : reader_(lua, overlay, "write") {}

  void visit(const Node& node) {
    if (node.is_plain || (node.is_array() && is_better_replaced(node))) {
      emit(PatchOp::Kind::replace, reader_.read_held(node.proxy));
    } else if (node.is_array()) {
      visit_array(node);
    } else {
      for (const auto& [key, cell] : node.keys) {
        const bool is_stored = node.stored->find(key) != nullptr;
        if (!is_stored && cell.state == Cell::State::assigned) reader_.check_key(key);
        visit_cell(key, cell, is_stored);
      }
    }
  }

  Patch patch;

 private:
  void emit(PatchOp::Kind kind, Value value = {}) {
    // A path is copied for each write, so long keys must not escape the limit.
    for (const PathPart& part : std::span(reader_.path).first(reader_.path.size() - 1)) {
      const auto* key = std::get_if<std::string>(&part);
      reader_.count(key != nullptr ? key->size() : 1);
    }
    if (patch.empty()) patch.reserve(4);
    patch.push_back({kind, reader_.path, std::move(value)});
  }

  void visit_cell(PathPart part, const Cell& cell, bool is_stored) {
    reader_.path.push_back(std::move(part));
    if (cell.state == Cell::State::stored) {
      visit(*cell.child);
    } else if (cell.state == Cell::State::assigned) {
      emit(is_stored ? PatchOp::Kind::replace : PatchOp::Kind::add, reader_.read_held(cell.held));
    } else if (is_stored) {
      emit(PatchOp::Kind::remove);
    }
    reader_.path.pop_back();
  }

  // From the last, so that fewer elements move.
  void remove_run(std::size_t first, std::size_t count) {
    for (; count > 0; --count) visit_cell(first + count - 1, Cell{Cell::State::removed}, true);
  }

  void visit_array(const Node& node) {
    for (const auto& [element, cell] : node.elements) {
      if (element >= node.kept) break;
      visit_cell(element, cell, true);
    }
    const std::size_t stored = node.stored->as<Array>().size();
    std::size_t index = node.kept;
    std::size_t next_stored = node.kept;
    for (const std::size_t element : node.tail) {
      if (element >= stored) continue;
      remove_run(index++, element - next_stored);
      next_stored = element + 1;
    }
    remove_run(index, stored - next_stored);
    index = node.kept;
    for (const std::size_t element : node.tail) {
      if (const auto cell = node.elements.find(element); cell != node.elements.end()) {
        visit_cell(index, cell->second, element < stored);
      }
      ++index;
    }
  }

  Reader reader_;
};

Value read_whole(lua_State* lua, Overlay& overlay, int index, const char* verb, const char* root) {
  Reader reader(lua, overlay, verb);
  reader.path.emplace_back(root);
  lua_pushvalue(lua, index);
  return reader.read();
}

}  // namespace

Patch collect_changes(lua_State* lua, Overlay& overlay) {
  Differ differ(lua, overlay);
  differ.visit(overlay.root());
  return std::move(differ.patch);
}

Value read_returned(lua_State* lua, Overlay& overlay, int index) {
  return read_whole(lua, overlay, index, "return", "value");
}

Value read_emitted(lua_State* lua, Overlay& overlay, int index) {
  return read_whole(lua, overlay, index, "emit", "argument");
}

Value read_passed(lua_State* lua, int index) {
  const Value no_world;
  Overlay overlay(lua, no_world);
  return read_whole(lua, overlay, index, "pass", "argument");
}

Value read_declared(lua_State* lua, int index) {
  const Value no_world;
  Overlay overlay(lua, no_world);
  return read_whole(lua, overlay, index, "declare", "input");
}

}  // namespace tenure::game::lua
