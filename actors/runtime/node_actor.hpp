// The node actor: the dispatcher behind a mailbox, on a thread of its own so that no game's script
// can delay replication or heartbeats.
#pragma once

#include <caf/fwd.hpp>
#include <future>

#include "actors/runtime/dispatcher.hpp"

namespace tenure::actors {

// The actor takes no message until `dispatcher` is ready, so its mailbox can be handed to the parts
// that the dispatcher needs. It ends if that is null. `fatal` is for a failure of the actor itself.
caf::actor spawn_node_actor(caf::actor_system& system, std::shared_future<Dispatcher*> dispatcher,
                            std::function<void(Error)> fatal);

}  // namespace tenure::actors
