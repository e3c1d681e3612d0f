// What a game lets its players do besides commands. Admins are not asked. Pure: any thread.
#pragma once

#include "game/game.hpp"

namespace tenure::game {

// `forbidden` unless a player may send world.create.
Status check_player_creates(const Game& game);
// `bad_request` unless the game declares all of `config`, which it tidies as `check_input` does.
Status check_player_config(const Game& game, Value& config);
// The game that would own a world's id, if only its server made its worlds. Empty if there is none.
std::string_view prefix_of_world(std::string_view world);
// `forbidden`, or what the game's hook gives. `data` is null if there is no profile.
Status check_profile_delete(const Game& game, const Limits& limits, const UserId& user,
                            const Value& data, Timestamp now);
// The same as far as it can be told without the profile.
Status check_has_profile_delete(const Game& game);

}  // namespace tenure::game
