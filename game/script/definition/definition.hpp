// The one reader of a game's description, whatever its language. It checks keys and types, and
// binds the hooks. The Game checks the ranges.
#pragma once

#include "game/code/library.hpp"
#include "game/script/definition/table.hpp"

namespace tenure::game::script {

// Throws Fault, with the line of the key that is wrong.
GamePtr read_game(const Table& table);

// Its parts. Each reads from the game's own table, and `manifest` has the settings at its top.
SocialRules read_social(const Table& table);
PlayRules read_play(const Table& table, const Manifest& manifest);
ConnectionRules read_connections(const Table& table, const Manifest& manifest);

}  // namespace tenure::game::script
