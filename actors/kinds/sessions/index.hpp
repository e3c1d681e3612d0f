// The actor that holds one user's sessions, by the rules of
// game/services/sessions/session_index.hpp.
#pragma once

#include "actors/durable/kind.hpp"

namespace tenure::actors {

std::unique_ptr<Kind> make_session_index(const ActorId& actor);

}  // namespace tenure::actors
