// The letters and internal calls between worlds and the index of a user's sessions.
#pragma once

#include "actors/kinds/addresses.hpp"

namespace tenure::actors {

inline ActorId sessions_actor(UserId user) {
  return {kinds::sessions, std::move(user)};
}

namespace letters {

// World to index, before a join under a unique-session policy: {session, game, per_user, replace}.
inline constexpr std::string_view claim = "claim";
// Index to world: {session, holder?}. `holder` refuses the claim, and names a world of the user's.
inline constexpr std::string_view verdict = "verdict";
// Index to world: {session}. The world ends that session or claim, and answers with `ended`.
inline constexpr std::string_view evict = "evict";
// World to index: {session, game, joined_at}.
inline constexpr std::string_view began = "began";
// World to index: {session}. Also for a claim that came to nothing.
inline constexpr std::string_view ended = "ended";

}  // namespace letters

namespace calls {

// To a world, as the session's user: {session}. Gives whether it has that session.
inline constexpr std::string_view has_session = "world.has_session";
// To an index: {sessions}, a list of ids that their worlds do not have.
inline constexpr std::string_view forget_sessions = "sessions.forget";

}  // namespace calls
}  // namespace tenure::actors
