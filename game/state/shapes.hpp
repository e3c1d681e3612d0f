// The shapes that the parts of a tree must have. What is read from a store is checked against them,
// so the rest of the code relies on them without asking.
#pragma once

#include "game/state/tree.hpp"

namespace tenure::game {

bool is_sound(const Tree& tree, std::string_view part);

}  // namespace tenure::game
