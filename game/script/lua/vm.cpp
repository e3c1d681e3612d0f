#include "game/script/lua/vm.hpp"

#include "game/script/lua/changes.hpp"
#include "game/script/lua/library/libraries.hpp"
#include "game/script/lua/values.hpp"
#include "game/world/host.hpp"
#include "wire/text.hpp"

namespace tenure::game::lua {
namespace {

bool starts_with_position(std::string_view message) {
  constexpr std::string_view mark = ".lua:";
  const std::size_t at = message.find(mark);
  return at != std::string_view::npos && at + mark.size() == message.find(':') + 1;
}

// It takes none of Lua's memory, which may be what has run out.
std::string traceback_of(lua_State* lua) {
  constexpr int most_levels = 24;
  std::string lines;
  lua_Debug frame{};
  for (int level = 0; lua_getstack(lua, level, &frame) != 0; ++level) {
    if (level == most_levels) return lines + "\n...";
    lua_getinfo(lua, "Sln", &frame);
    if (frame.currentline <= 0) continue;
    std::string line = std::string(frame.source + 1) + ":" + std::to_string(frame.currentline);
    if (frame.name != nullptr) line.append(" in ").append(frame.name);
    lines.append(lines.empty() ? "" : "\n").append(one_line(line));
  }
  return lines;
}

// Makes any error a string that starts with file and line.
int describe_error(lua_State* lua) {
  context(lua).traceback = traceback_of(lua);
  if (meter(lua).overrun()) return 1;
  const std::string message = one_line(push_display(lua, 1));
  push_text(lua, starts_with_position(message) ? message : position(lua) + ": " + message);
  return 1;
}

// Pushes a table of everything from which a handler can reach a value.
void push_roots(lua_State* lua) {
  lua_newtable(lua);
  push_slot(lua, Slot::handlers);
  lua_setfield(lua, -2, "handlers");
  push_slot(lua, Slot::modules);
  lua_setfield(lua, -2, "modules");
  lua_pushglobaltable(lua);
  lua_setfield(lua, -2, "globals");
}

void push_arguments(lua_State* lua, const Arguments& arguments) {
  if (arguments.gets_world) push_slot(lua, Slot::world);
  if (arguments.user != nullptr) {
    arguments.user->empty() ? lua_pushnil(lua) : push_text(lua, *arguments.user);
  }
  if (arguments.input != nullptr) {
    arguments.input->is_null() ? lua_pushnil(lua) : push_value(lua, *arguments.input);
  }
  if (arguments.is_new) lua_pushboolean(lua, static_cast<int>(*arguments.is_new));
  if (arguments.others == nullptr) return;
  for (const Value& other : *arguments.others) {
    other.is_null() ? lua_pushnil(lua) : push_value(lua, other);
  }
}

}  // namespace

Vm::~Vm() {
  if (lua_ != nullptr) lua_close(lua_);
}

// Everything that can raise a Lua error, which any allocation can, happens inside `body`.
template <class Body>
Status Vm::run(const Limits& limits, const Log* log, const Body& body) {
  Meter& meter = context_.meter;
  meter.start(lua_, limits);
  context_.log = log;
  context_.lines_printed = 0;
  context_.traceback.clear();
  lua_pushcfunction(lua_, describe_error);
  lua_pushcfunction(lua_, [](lua_State* lua) {
    const auto* task = static_cast<const Body*>(lua_touserdata(lua, 1));
    lua_pop(lua, 1);
    (*task)();
    return 0;
  });
  lua_pushlightuserdata(lua_, const_cast<Body*>(&body));
  const int outcome = lua_pcall(lua_, 1, 0, 1);
  Status status;
  if (meter.overrun()) {
    status = *meter.overrun();
  } else if (outcome == LUA_ERRMEM) {
    status = Error{Code::script_limit, std::string(context_.entry) + ": " + meter.memory_cause()};
  } else if (outcome != LUA_OK) {
    const bool is_worded = outcome == LUA_ERRRUN && lua_type(lua_, -1) == LUA_TSTRING;
    status =
        Error{Code::script_error, is_worded ? std::string(text_at(lua_, -1))
                                            : std::string(context_.entry) + ": the call failed"};
  }
  lua_settop(lua_, 0);
  return status;
}

Result<Definition> Vm::load(Sources& sources, const Limits& limits, const Log* log) {
  lua_ = lua_newstate(Meter::allocate, &context_.meter);
  if (lua_ == nullptr) return Error{Code::script_limit, "there is no memory for a Lua VM"};
  *static_cast<Context**>(lua_getextraspace(lua_)) = &context_;
  const std::string entry = sources.main_name() + ":1";
  context_.entry = entry;
  context_.sources = &sources;
  Definition definition;
  const Status status = run(limits, log, [&] {
    lua_pushboolean(lua_, 0);
    set_slot(lua_, Slot::held);
    open_libraries(lua_);
    lua_register(lua_, "require", require_module);
    sources.run(lua_, sources.main_name());
    definition = read_definition(lua_, sources);
    push_roots(lua_);
    variables_.freeze_from(lua_);
  });
  context_.sources = nullptr;
  context_.entry = {};
  lua_gc(lua_, LUA_GCCOLLECT);
  resting_bytes_ = context_.meter.lua_bytes();
  // Each cycle marks all that rests, so a small game may pile up more garbage between two.
  constexpr int patient_pause = 400;
  if (resting_bytes_ < (std::size_t{1} << 20)) lua_gc(lua_, LUA_GCINC, patient_pause, 0, 0);
  if (!status) return status.error();
  return definition;
}

Result<Effects> Vm::call(const Handler& handler, World& world, const Arguments& arguments,
                         const Log* log) {
  Transaction& transaction = Host::transaction(world);
  Overlay overlay(lua_, transaction.tree().root());
  context_.world = &world;
  context_.overlay = &overlay;
  context_.entry = handler.position;
  Effects effects;
  Status status = run(transaction.limits(), log, [&] {
    constexpr int usual_values = 8;
    lua_createtable(lua_, usual_values, 0);
    set_slot(lua_, Slot::held);
    push_slot(lua_, Slot::handlers);
    lua_geti(lua_, 1, handler.number);
    push_arguments(lua_, arguments);
    lua_call(lua_, lua_gettop(lua_) - 2, 1);
    if (Host::refusal(world)) return;
    if (arguments.keeps_writes) effects.writes = collect_changes(lua_, overlay);
    if (arguments.wants_value) effects.value = read_returned(lua_, overlay, 2);
  });
  context_.world = nullptr;
  context_.overlay = nullptr;
  lua_pushboolean(lua_, 0);
  set_slot(lua_, Slot::held);

  if (const auto name = variables_.restore(lua_); name && status) {
    status = Error{Code::script_error,
                   handler.position + ": cannot assign " +
                       (name->empty() ? "the state of an iterator" : "the local " + quote(*name)) +
                       " of the file's top level: scripts keep no state; keep it in world.state"};
  }
  // One call's garbage must not count against the next, which may be another world's.
  if (context_.meter.lua_bytes() > resting_bytes_ + (transaction.limits().memory_bytes / 4)) {
    lua_gc(lua_, LUA_GCCOLLECT);
  }
  if (status) return effects;
  transaction.traceback() = std::move(context_.traceback);
  return status.error();
}

}  // namespace tenure::game::lua
