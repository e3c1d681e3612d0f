// The one reader of a game's description, whatever its language. It checks keys and types, and
// binds the hooks. The Game checks the ranges.
#pragma once

#include "game/game.hpp"
#include "game/script/definition/table.hpp"

namespace tenure::game::script {

// Those that are methods of Game.
struct GameHooks {
  Hook init;
  Hook migrate;
  Hook on_join;
  Hook on_leave;
  Hook join_scope;
  Hook on_tick;
  Hook on_wake;
  Hook on_message;
  Hook on_undelivered;
  Hook on_user_deleted;
};

struct Definition {
  std::string id;
  std::size_t slots = default_slots;
  Matchmaking matchmaking = Matchmaking::automatic;
  Save save = Save::chunks;
  Create create = Create::anyone;
  InputFields config;
  bool counts_absent = false;
  double chunk_size = default_chunk_size;
  double tick_rate = 1;
  HistoryPolicy history;
  std::int64_t version = first_version;
  GameHooks hooks;
  ProfileDelete on_profile_delete;
  std::map<std::string, CommandSpec> commands;
  SocialRules social;
  ConnectionRules connections;
  PlayRules play;
};

// Throws Fault, with the line of the key that is wrong.
Definition read_definition(const Table& table);

// Its parts. Each reads from the game's own table, and `game` has what is at the top level.
SocialRules read_social(const Table& table);
PlayRules read_play(const Table& table, const Definition& game);
ConnectionRules read_connections(const Table& table, const Definition& game);

// Calls a hook that declares a scope.
Result<Scope> call_scope(const Hook& hook, World& world, const Arguments& arguments);

}  // namespace tenure::game::script
