// Overlay: the world's tree as Lua tables, for one call.
//
// The tree does not change while a script runs, but for chunks being loaded. Each map or array that
// the script reaches gets one proxy, an empty table whose metamethods read the tree and keep what
// is assigned, by reference, beside it. So tables are shared and moved exactly as in plain Lua.
// When the handler returns, game/script/lua/changes.hpp turns what was assigned into writes.
#pragma once

#include "game/script/lua/context.hpp"

namespace tenure::game::lua {

struct Node;

// An entry of a container that has been assigned, or whose own container has been reached.
struct Cell {
  enum class State { stored, assigned, removed };

  State state = State::stored;
  // For the container that the tree has here, wherever the script has since put it.
  Node* child = nullptr;
  // The assigned value, in Slot::held.
  int held = 0;
};

struct Node {
  // Of `chunks` the tree has only some, so each is loaded as its key is used, and none is listed.
  // The same goes for `players`, but listing them loads all.
  enum class Access { open, players, read_only, chunks };

  const Value* stored = nullptr;
  // Where `stored` is. The root has no parent.
  const Node* parent = nullptr;
  PathPart part;
  Access access = Access::open;
  // The proxy, in Slot::held.
  int proxy = 0;
  // After a write that a map or an array cannot hold, such as a hole, the proxy is a plain table
  // with all the entries, and the fields below mean nothing.
  bool is_plain = false;

  TextMap<Cell> keys;

  // An array's element is known by a number that stays with it as others come and go: its index in
  // the tree, or a higher one if it is new. The array is elements 0 to `kept` - 1, then `tail`.
  std::map<std::size_t, Cell> elements;
  std::size_t kept = 0;
  std::vector<std::size_t> tail;
  std::size_t next_element = 0;

  bool is_array() const { return stored->kind() == Value::Kind::array; }
  std::size_t size() const { return kept + tail.size(); }
  std::size_t element_at(std::size_t index) const {
    return index < kept ? index : tail[index - kept];
  }
};

// Indexes count from 0. A method that takes a value takes the top of the stack, and leaves it.
class Overlay {
 public:
  // Sets up the proxies' metatable, once for a VM.
  static void open(lua_State* lua);
  // The node of a proxy; null for any other value. Fails for a proxy of an earlier call.
  static Node* proxy_at(lua_State* lua, int index);

  Overlay(lua_State* lua, const Value& root) : lua_(lua), root_{.stored = &root} {}
  Overlay(const Overlay&) = delete;
  Overlay& operator=(const Overlay&) = delete;

  Node& root() { return root_; }
  // Also for a table that has become plain.
  Node* find(int index);
  void push_held(int held);

  void push_key(Node& node, std::string_view key);
  void push_index(Node& node, std::size_t index);
  // The first key after `after`, or of all, that has a value.
  const std::string* next_key(const Node& node, std::optional<std::string_view> after);

  void set_key(Node& node, std::string_view key);
  void set_index(Node& node, std::size_t index);
  void insert(Node& node, std::size_t index);
  void remove(Node& node, std::size_t index);
  void make_plain(Node& node);

 private:
  int hold();
  void push_cell(const Cell& cell);
  Node& add_node(const Node& parent, PathPart part, const Value& stored);
  void reach(const Node& node, std::string_view key);
  void assign(Cell& cell);
  void check_writable(const Node& node);
  template <class Part>
  void check_value(const Node& node, const Part& part);
  void open_tail(Node& node, std::size_t index);

  lua_State* lua_;
  Node root_;
  // By the address of the proxy, which Slot::held keeps alive.
  std::map<const void*, Node> nodes_;
  int held_count_ = 0;
};

}  // namespace tenure::game::lua
