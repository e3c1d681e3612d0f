// What is left of the shared state for one viewer, under a game's rules of interest. Pure.
#pragma once

#include "game/play_rules.hpp"

namespace tenure::game {

// Entries of a state's maps, by address, sorted.
using Hidden = std::vector<const Value*>;

// Whether the rules choose among the entries under that key of the state. Anything there but a map
// has no owners or positions to go by, and shows as an empty one.
bool is_filtered(const InterestRules& rules, std::string_view key);
// `user` is empty for a spectator. A viewer with no entity sees every entity, and an entity with no
// position is seen by every viewer.
Hidden hidden_from(const InterestRules& rules, const Value& state, std::string_view user);
// A copy of `state[key]`, or of the whole state, with those left out.
Value without_hidden(const InterestRules& rules, std::string_view key, const Value& value,
                     const Hidden& hidden);
Value without_hidden(const InterestRules& rules, const Value& state, const Hidden& hidden);

}  // namespace tenure::game
