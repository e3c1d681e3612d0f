// The CAF actor of one world, lane or channel: one mailbox, in front of the durable base.
#pragma once

#include <caf/fwd.hpp>

#include "actors/runtime/durable.hpp"
#include "actors/runtime/node_messages.hpp"

namespace tenure::actors {

// It sends its turns to `node`, and lives until it is ordered to stop.
Post<Order> spawn_durable_actor(caf::actor_system& system, const Services& services,
                                const Post<NodeInput>& node, ActivationId id,
                                const Activation& activation);

}  // namespace tenure::actors
