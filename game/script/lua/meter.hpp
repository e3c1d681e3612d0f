// Meter: the time and memory of one VM. Once a call has passed a limit nothing can catch the
// error.
#pragma once

#include <functional>

#include "game/limits.hpp"
#include "game/script/lua/api.hpp"
#include "game/script/lua/interrupter.hpp"
#include "wire/error.hpp"

namespace tenure::game::lua {

class Meter {
 public:
  // A lua_Alloc whose first argument is the Meter.
  static void* allocate(void* self, void* block, std::size_t old_size, std::size_t new_size);

  // The call's time is watched for as long as the result lives.
  [[nodiscard]] Interrupter start(lua_State* lua, const Limits& limits);
  const Limits& limits() const { return limits_; }
  std::size_t lua_bytes() const { return lua_bytes_; }
  // The `script_limit` of this call, if it has passed one.
  const std::optional<Error>& overrun() const { return overrun_; }

  // Lua's hook sees only Lua's instructions, so every loop in C++ reports its work here.
  void spend(std::size_t work = 1) {
    work_ += work;
    if (work_ >= work_between_checks) check_time();
  }
  // The time that `work` takes does not count.
  void excuse(const std::function<void()>& work);
  // Memory that this call holds outside Lua.
  void charge(std::size_t bytes);

  // Raises the Lua error that ends the call. The first cause is the one reported.
  [[noreturn]] void exceed(const std::string& cause);
  std::string memory_cause() const;

 private:
  static constexpr std::size_t work_between_checks = 2048;

  static void hook(lua_State* lua, lua_Debug* activation);

  void check_time();

  lua_State* lua_ = nullptr;
  Limits limits_;
  std::optional<Error> overrun_;
  std::size_t lua_bytes_ = 0;
  std::size_t charged_bytes_ = 0;
  std::size_t work_ = 0;
  std::chrono::steady_clock::time_point next_cpu_check_;
  std::optional<std::chrono::nanoseconds> cpu_deadline_;
};

}  // namespace tenure::game::lua
