// Scope: the players and chunks that a command or a join may change. Pure: any thread.
#pragma once

#include "wire/error.hpp"
#include "wire/ids.hpp"
#include "wire/value.hpp"

namespace tenure::game {

// An absent list means all, and an empty one none. The caller's own player is always included.
struct Scope {
  std::optional<std::vector<UserId>> players;
  std::optional<std::vector<std::string>> chunk_keys;
};

// Reads {players?, chunk_keys?}. `bad_request` for another key, a list that is not of strings or a
// key that is not a chunk's; `too_large` for a list past its limit.
Result<Scope> parse_scope(const Value& scope);

}  // namespace tenure::game
