// Reads the table that a game's file returns.
#pragma once

#include "game/script/lua/sources.hpp"

namespace tenure::game::lua {

struct Handler {
  // In Slot::handlers. Every VM of a game gives a handler the same number.
  int number = 0;
  // "file:line".
  std::string position;
};

struct CommandDefinition {
  Handler run;
  std::optional<InputFields> input;
  std::optional<Handler> scope;
  bool admin = false;
  bool anytime = false;
};

struct Definition {
  std::string id;
  std::size_t slots = default_slots;
  Matchmaking matchmaking = Matchmaking::automatic;
  Save save = Save::chunks;
  Create create = Create::anyone;
  InputFields config;
  bool counts_absent = false;
  // The Game checks the ranges of these two.
  double chunk_size = default_chunk_size;
  double tick_rate = 1;
  HistoryPolicy history;
  std::int64_t version = first_version;
  std::optional<Handler> migrate;
  std::optional<Handler> init;
  std::optional<Handler> on_join;
  std::optional<Handler> on_leave;
  std::optional<Handler> join_scope;
  std::optional<Handler> on_tick;
  std::optional<Handler> on_wake;
  std::optional<Handler> on_message;
  std::optional<Handler> on_undelivered;
  std::optional<Handler> on_user_deleted;
  std::optional<Handler> on_profile_delete;
  std::map<std::string, CommandDefinition> commands;
  // The rules without their hooks, and the hooks by their keys.
  SocialRules social;
  std::map<std::string, Handler> social_hooks;
  ConnectionRules connections;
  std::map<std::string, Handler> session_hooks;
  PlayRules play;
  std::map<std::string, Handler> play_hooks;
};

// Of the value on top of the stack. Raises a Lua error with the line of the key that is wrong.
Definition read_definition(lua_State* lua, const Sources& sources);

}  // namespace tenure::game::lua
