// Interrupter: has a Lua hook called every few milliseconds of the thread's CPU time. A hook that
// is always set would double the cost of each instruction. So a timer's signal sets it, which is
// what Lua allows a signal handler to do.
#pragma once

#include "game/script/cpu_signal.hpp"
#include "game/script/lua/api.hpp"

namespace tenure::game::lua {

class Interrupter {
 public:
  // For as long as it lives, in place of any other on this thread.
  Interrupter(lua_State* lua, lua_Hook hook) : lua_(lua), hook_(hook), signal_(on_signal, this) {
    set(lua, hook);
  }

  // From the hook: it is not called again until the next time.
  static void rest(lua_State* lua) { set(lua, lua_gethook(lua)); }

 private:
  static void set(lua_State* lua, lua_Hook hook) {
    constexpr int instructions_with_no_signal = 100;
    lua_sethook(lua, hook, script::CpuSignal::arrives() ? 0 : LUA_MASKCOUNT,
                instructions_with_no_signal);
  }
  static void on_signal(void* data) {
    const auto* self = static_cast<const Interrupter*>(data);
    lua_sethook(self->lua_, self->hook_, LUA_MASKCOUNT, 1);
  }

  lua_State* lua_;
  lua_Hook hook_;
  script::CpuSignal signal_;
};

}  // namespace tenure::game::lua
