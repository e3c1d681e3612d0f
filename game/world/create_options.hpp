// What the caller of world.create chooses, and the rule for entering a private world.
#pragma once

#include "game/code/code_stamp.hpp"
#include "game/limits.hpp"
#include "game/round.hpp"
#include "wire/error.hpp"
#include "wire/ids.hpp"
#include "wire/value.hpp"

namespace tenure::game {

inline constexpr std::size_t max_join_code_bytes = 64;
inline constexpr std::size_t max_tags = 16;
inline constexpr std::size_t max_world_label_bytes = 256;

struct CreateOptions {
  WorldId id;
  // A map, for the game's `init`.
  Value config = Map{};
  bool is_private = false;
  std::optional<std::string> join_code;
  std::optional<std::string> mode;
  std::optional<std::string> label;
  std::vector<std::string> tags;
  // In place of the round's own. `parse_create_options` leaves it out: it is an admin's to give.
  std::optional<Window> window;
  // Of a queue's launch: the seats that it holds, as game/world/seats.hpp has them. Otherwise null.
  Value reserved;
  // Empty for an admin or a queue.
  UserId creator;
  // Of the game. It is not the caller's to choose.
  CodeStamp code;
};

// Reads `config`, `visibility`, `join_code`, `mode`, `label` and `tags` of a request.
Result<CreateOptions> parse_create_options(WorldId id, const Value& request);

// Upper-cases ASCII letters, and drops everything outside A-Z and 0-9.
std::string normalize_join_code(std::string_view code);
// Codes whose normal form is empty match nothing.
bool join_codes_match(std::string_view expected, std::string_view supplied);

}  // namespace tenure::game
