// Finds a user in a world's stored rows.
#pragma once

#include "actors/kinds/user_traces.hpp"

namespace tenure::actors {

Trace find_in_world(UserTraces& traces, const ActorId& actor, const Rows& world);

}  // namespace tenure::actors
