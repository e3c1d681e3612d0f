#include "game/script/lua/definition/definition.hpp"

#include <algorithm>
#include <set>

#include "game/script/lua/changes.hpp"
#include "game/script/lua/definition/connections.hpp"
#include "game/script/lua/definition/history.hpp"
#include "game/script/lua/definition/play.hpp"
#include "game/script/lua/definition/social.hpp"
#include "game/world/host.hpp"
#include "wire/text.hpp"

namespace tenure::game::lua {
namespace {

using Names = std::vector<std::string>;

// The pairs of neighbouring letters that two names share: enough to find what a typo meant.
std::size_t likeness(const std::string& typed, const std::string& known) {
  const std::string padded = " " + typed + " ";
  const std::string wanted = " " + known + " ";
  std::size_t shared = 0;
  for (std::size_t at = 0; at + 1 < wanted.size(); ++at) {
    if (padded.find(wanted.substr(at, 2)) != std::string::npos) shared += 2;
    if (typed.find(wanted[at]) != std::string::npos) ++shared;
  }
  return 100 * shared / (padded.size() + wanted.size());
}

// Each method works on the table on top of the stack.
class DefinitionReader {
 public:
  DefinitionReader(lua_State* lua, const Sources& sources) : lua_(lua), sources_(&sources) {}

  Definition read() {
    if (!lua_istable(lua_, -1)) {
      reject("", R"(the file must end with `return { id = "name", commands = { ... } }`)");
    }
    Names known = play_keys();
    known.insert(
        known.end(),
        {"id",   "slots",      "init",      "on_join",    "on_leave", "commands", "matchmaking",
         "save", "chunk_size", "tick_rate", "join_scope", "on_tick",  "on_wake",  "presence",
         "chat", "feeds",      "history",   "on_message", "sessions", "relay",    "queues"});
    known.insert(known.end(), {"version", "migrate", "on_undelivered", "on_profile_delete",
                               "create", "config", "count_absent", "on_user_deleted"});
    check_keys("the game", known);
    Definition game;
    if (lua_getfield(lua_, -1, "id") != LUA_TSTRING) reject("id", R"("id" must be a string)");
    game.id = text_at(lua_, -1);
    if (lua_getfield(lua_, -2, "slots") != LUA_TNIL) game.slots = integer_at(lua_, -1).value_or(0);
    lua_pop(lua_, 2);
    if (game.slots < 1 || game.slots > max_slots) {
      reject("slots", R"("slots" must be an integer from 1 to )" + std::to_string(max_slots));
    }
    game.init = hook("init");
    game.on_join = hook("on_join");
    game.on_leave = hook("on_leave");
    game.join_scope = hook("join_scope");
    game.on_tick = hook("on_tick");
    game.on_wake = hook("on_wake");
    game.on_message = hook("on_message");
    game.on_undelivered = hook("on_undelivered");
    game.on_user_deleted = hook("on_user_deleted");
    game.on_profile_delete = hook("on_profile_delete");
    read_settings(game);
    read_version(game);
    if (lua_getfield(lua_, -1, "commands") != LUA_TNIL) {
      if (!lua_istable(lua_, -1)) reject("commands", R"("commands" must be a table)");
      for (const std::string& name : keys("commands")) game.commands.emplace(name, command(name));
    }
    lua_pop(lua_, 1);
    const DefinitionTools tools{
        [this](const auto& owner, const Names& keys) { check_keys(owner, keys); },
        [this](const char* key) { return hook(key); }};
    const TableReader reader(lua_, *sources_, tools);
    game.counts_absent = reader.flag("count_absent");
    read_social(reader, game);
    read_play(reader, game);
    game.history = read_history(reader);
    read_connections(reader, game);
    return game;
  }

 private:
  [[noreturn]] void reject(std::string_view key, const std::string& cause) {
    push_text(lua_, sources_->position_of(key) + ": " + cause);
    raise_top(lua_);
  }

  std::set<std::string> keys(const std::string& owner) {
    std::set<std::string> names;
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) {
      if (lua_type(lua_, -2) != LUA_TSTRING) {
        reject(owner, "every entry of " + owner + " needs a name: `name = ...`");
      }
      names.emplace(text_at(lua_, -2));
    }
    return names;
  }

  void check_keys(const std::string& owner, const Names& supported) {
    for (const std::string& key : keys(owner)) {
      if (std::ranges::find(supported, key) != supported.end()) continue;
      const auto nearest = std::ranges::max_element(
          supported, {}, [&](const std::string& known) { return likeness(key, known); });
      reject(key, "unknown key " + quote(key) + " in " + owner + "; did you mean " +
                      quote(*nearest) + "?");
    }
  }

  // Pops the function.
  Handler take_handler(const std::string& key, const std::string& complaint) {
    if (!lua_isfunction(lua_, -1)) reject(key, quote(key) + " " + complaint);
    push_slot(lua_, Slot::handlers);
    lua_pushvalue(lua_, -2);
    lua_rawseti(lua_, -2, ++handlers_);
    lua_pop(lua_, 1);
    lua_Debug function{};
    lua_getinfo(lua_, ">S", &function);
    if (function.linedefined <= 0) return {handlers_, sources_->position_of(key)};
    return {handlers_,
            std::string(function.source + 1) + ":" + std::to_string(function.linedefined)};
  }

  std::optional<Handler> hook(const char* key) {
    if (lua_getfield(lua_, -1, key) != LUA_TNIL) return take_handler(key, "must be a function");
    lua_pop(lua_, 1);
    return std::nullopt;
  }

  // `names` are in the order of the enum.
  template <class Enum>
  void choose(const char* key, const Names& names, Enum& chosen) {
    if (const int type = lua_getfield(lua_, -1, key); type != LUA_TNIL) {
      const auto found = std::ranges::find(names, type == LUA_TSTRING ? text_at(lua_, -1) : "");
      if (found == names.end()) reject(key, quote(key) + " must be one of " + list_names(names));
      chosen = static_cast<Enum>(found - names.begin());
    }
    lua_pop(lua_, 1);
  }

  // Returns whether it is given.
  bool read_number(const char* key, double& number) {
    const int type = lua_getfield(lua_, -1, key);
    if (type != LUA_TNIL && type != LUA_TNUMBER) reject(key, quote(key) + " must be a number");
    if (type == LUA_TNUMBER) number = lua_tonumber(lua_, -1);
    lua_pop(lua_, 1);
    return type == LUA_TNUMBER;
  }

  void read_settings(Definition& game) {
    choose("matchmaking", {"auto", "singleton"}, game.matchmaking);
    choose("save", {"none", "player", "chunks", "player+chunks"}, game.save);
    choose("create", {"anyone", "server"}, game.create);
    game.config = declared_fields("config", "config", "in \"config\"").value_or(InputFields());
    read_number("chunk_size", game.chunk_size);
    if (read_number("tick_rate", game.tick_rate) && !game.on_tick) {
      reject("tick_rate", R"("tick_rate" does nothing without "on_tick"; add it)");
    }
  }

  // The Game checks the range.
  void read_version(Definition& game) {
    game.migrate = hook("migrate");
    if (lua_getfield(lua_, -1, "version") != LUA_TNIL) {
      game.version = integer_at(lua_, -1).value_or(0);
    } else if (game.migrate) {
      reject("migrate", R"("migrate" runs when "version" rises from its default of 1; add it)");
    }
    lua_pop(lua_, 1);
  }

  // `owner` is the key whose line an error names.
  std::optional<InputFields> declared_fields(const char* key, const std::string& owner,
                                             const std::string& where) {
    std::optional<InputFields> fields;
    if (lua_getfield(lua_, -1, key) != LUA_TNIL) {
      try {
        fields = parse_declaration(read_declared(lua_, lua_gettop(lua_)));
      } catch (const std::invalid_argument& error) {
        reject(owner, where + ", " + error.what());
      }
    }
    lua_pop(lua_, 1);
    return fields;
  }

  bool command_flag(const std::string& command, const char* key) {
    const int type = lua_getfield(lua_, -1, key);
    if (type != LUA_TNIL && type != LUA_TBOOLEAN) {
      reject(command, quote(command) + " needs true or false as its " + quote(key));
    }
    const bool flag = lua_toboolean(lua_, -1) != 0;
    lua_pop(lua_, 1);
    return flag;
  }

  CommandDefinition command(const std::string& name) {
    CommandDefinition command;
    push_text(lua_, name);
    if (lua_rawget(lua_, -2) == LUA_TTABLE) {
      check_keys("the command " + quote(name), {"run", "input", "scope", "admin", "anytime"});
      command.input = declared_fields("input", name, "in the command " + quote(name));
      if (lua_getfield(lua_, -1, "scope") == LUA_TNIL) {
        lua_pop(lua_, 1);
      } else {
        command.scope = take_handler(name, R"(needs a function as its "scope")");
      }
      command.admin = command_flag(name, "admin");
      command.anytime = command_flag(name, "anytime");
      lua_getfield(lua_, -1, "run");
      lua_replace(lua_, -2);
    }
    command.run = take_handler(name, "must be a function, or a table { run = function }");
    return command;
  }

  lua_State* lua_;
  const Sources* sources_;
  int handlers_ = 0;
};

}  // namespace

Definition read_definition(lua_State* lua, const Sources& sources) {
  return DefinitionReader(lua, sources).read();
}

}  // namespace tenure::game::lua
