// The node actor: the dispatcher behind a mailbox. It never waits behind a game's script, so none
// can delay replication or heartbeats.
#pragma once

#include <future>

#include "actors/node/dispatcher.hpp"
#include "actors/threads/threads.hpp"

namespace tenure::actors {

// The actor keeps its messages until `dispatcher` is ready, so its mailbox can be handed to the
// parts that the dispatcher needs. `fatal` is for a failure of the actor itself.
caf::actor spawn_node_actor(Threads& threads, std::shared_future<Dispatcher*> dispatcher,
                            std::function<void(Error)> fatal);

}  // namespace tenure::actors
