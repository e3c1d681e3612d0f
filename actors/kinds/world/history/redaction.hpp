// Takes one user out of a world's history, and leaves a history that still replays: their steps
// become nobody's, their maps were never there, and the roster has "" where it had them.
#pragma once

#include "wire/ids.hpp"
#include "wire/patch.hpp"

namespace tenure::actors {

// Whether the part, as game/state/tree.hpp names it, is the user's player, loan or inputs.
bool is_part_of_user(std::string_view part, const UserId& user);
std::vector<std::string> parts_of_user(const UserId& user);
// For a packed game::Step. Nothing if it stays as it is.
std::optional<std::string> step_without(const UserId& user, std::string_view step);
// For the packed part "members".
std::string roster_without(const UserId& user, std::string_view roster);

}  // namespace tenure::actors
