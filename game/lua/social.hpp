// The `presence`, `chat` and `feeds` of a Lua game.
#pragma once

#include "game/lua/definition.hpp"

namespace tenure::game::lua {

// What the reader of the whole definition does for this one, on the table on top of the stack.
struct DefinitionTools {
  std::function<void(const std::string& owner, const std::vector<std::string>& known)> check_keys;
  std::function<std::optional<Handler>(const char* key)> hook;
};

// From the game's table, on top of the stack. Raises a Lua error with the line that is wrong.
void read_social(lua_State* lua, const Sources& sources, const DefinitionTools& tools,
                 Definition& game);

// Calls a handler with `world` and these. A null is nil.
using HookCaller = std::function<Result<Value>(const Handler&, World&, const Array& arguments)>;

// The game's rules with their hooks. A hook that returns the wrong thing gives `script_error`.
SocialRules bind_social(const Definition& game, const HookCaller& call);

}  // namespace tenure::game::lua
