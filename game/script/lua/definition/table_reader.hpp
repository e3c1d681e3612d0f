// TableReader: reads the parts of a game's definition. Each method works on the table on top of the
// stack, and raises a Lua error with the line of the key that is wrong.
#pragma once

#include "game/script/lua/definition/definition.hpp"

namespace tenure::game::lua {

// What the reader of the whole definition does for those of its parts.
struct DefinitionTools {
  std::function<void(const std::string& owner, const std::vector<std::string>& known)> check_keys;
  std::function<std::optional<Handler>(const char* key)> hook;
};

// Calls a handler with `world` and these. A null is nil.
using HookCaller = std::function<Result<Value>(const Handler&, World&, const Array& arguments)>;

class TableReader {
 public:
  TableReader(lua_State* lua, const Sources& sources, const DefinitionTools& tools)
      : lua_(lua), sources_(&sources), tools_(&tools) {}

  lua_State* lua() const { return lua_; }
  [[noreturn]] void reject(std::string_view key, const std::string& complaint) const;
  void check_keys(const std::string& owner, const std::vector<std::string>& known) const {
    tools_->check_keys(owner, known);
  }
  // Adds the function under `key`, if there is one, to `hooks`.
  void hook(const char* key, std::map<std::string, Handler>& hooks) const;

  // Calls `read` with the table under `key` on top of the stack, if there is one.
  void with_table(const std::string& key, const std::function<void()>& read) const;
  // The same for each table in that table, by name. `example` shows what is wanted.
  void with_each(const std::string& key, const std::string& example,
                 const std::function<void(const std::string& name)>& read) const;

  int type_of(const char* key) const;
  std::optional<double> number(const char* key) const;
  // A whole number, from 0 up.
  std::optional<std::size_t> count(const char* key) const;
  bool flag(const char* key) const;
  // In the order given, and each once.
  std::vector<std::string> names(const char* key) const;
  // Null if it is absent.
  Value value(const char* key) const;

 private:
  lua_State* lua_;
  const Sources* sources_;
  const DefinitionTools* tools_;
};

}  // namespace tenure::game::lua
