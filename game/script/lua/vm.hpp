// Vm: one Lua state with one game loaded. It keeps nothing from call to call, so it serves any
// world. One thread uses it at a time.
#pragma once

#include "game/script/lua/definition/definition.hpp"
#include "game/script/lua/freeze.hpp"

namespace tenure::game::lua {

// What a handler gets after `world`: those that are set, in this order.
struct Arguments {
  const UserId* user = nullptr;
  const Value* input = nullptr;
  std::optional<bool> is_new;
  // A null among these is nil.
  const Array* others = nullptr;
  // A hook's result is ignored.
  bool wants_value = false;
  // Otherwise what the handler assigns lasts only as long as it runs.
  bool keeps_writes = true;
  bool gets_world = true;
};

struct Effects {
  Patch writes;
  Value value;
};

class Vm {
 public:
  Vm() = default;
  Vm(const Vm&) = delete;
  Vm& operator=(const Vm&) = delete;
  ~Vm();

  // Once, first. Both give `script_error` or `script_limit`, with file and line. `log` may be null.
  Result<Definition> load(Sources& sources, const Limits& limits, const Log* log);
  // Reads the world, and leaves the writes to the caller.
  Result<Effects> call(const Handler& handler, World& world, const Arguments& arguments,
                       const Log* log);

 private:
  template <class Body>
  Status run(const Limits& limits, const Log* log, const Body& body);

  Context context_;
  lua_State* lua_ = nullptr;
  Variables variables_;
  // What the loaded game takes between calls.
  std::size_t resting_bytes_ = 0;
};

}  // namespace tenure::game::lua
