// The CAF actor of one world, lane or channel: one mailbox, in front of the durable base.
#pragma once

#include "actors/durable/durable.hpp"
#include "actors/threads/threads.hpp"

namespace tenure::actors {

// It hands its turns in to the threads, and lives until it is ordered to stop.
Post<Order> spawn_durable_actor(Threads& threads, const Services& services, ActivationId id,
                                const Activation& activation);

}  // namespace tenure::actors
