// State: the worlds' data as Lua sees it. Each table has a fixed set of slots and one lasting
// proxy. A write goes to its slot, to the undo log, and as bytes to the patch.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "game/script/lua/api.hpp"

namespace tenure::floor_server {

class State {
 public:
  explicit State(lua_State* lua);
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  // Pops a plain table, and gives the registry's reference to the proxy of a copy. Each table in it
  // is an array or has only short names as keys. Integers may be written; all else is constant.
  int adopt();

  // The writes since the last `commit` or `roll_back`, each an array of a path and a value.
  const std::string& patch() const { return patch_; }
  void commit();
  void roll_back();

 private:
  struct Slot {
    lua_Integer number = 0;
    // In the registry, if it holds no integer.
    int reference = LUA_NOREF;
  };
  struct Table {
    // Empty for an array. Lua interns short strings, so their addresses tell them apart.
    std::vector<std::string_view> names;
    std::vector<Slot> slots;
    // The keys that lead to it, as MessagePack, and their count.
    std::string path;
    std::size_t depth = 0;
    State* state = nullptr;

    // For the key that is a metamethod's second argument. Null if there is none.
    Slot* find(lua_State* lua);
    void append_path(std::string& out, std::size_t slot) const;
  };
  struct Undo {
    Slot* slot;
    lua_Integer number;
  };

  int adopt(std::string path, std::size_t depth);
  void adopt_slot(Table& table);
  static int on_index(lua_State* lua);
  static int on_new_index(lua_State* lua);

  lua_State* lua_;
  int metatable_;
  std::deque<Table> tables_;
  std::vector<Undo> undo_;
  std::string patch_;
};

}  // namespace tenure::floor_server
