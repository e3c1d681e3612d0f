// The links actor: it runs a node's Links on the node's thread.
#pragma once

#include "actors/links/links.hpp"
#include "actors/threads/threads.hpp"

namespace tenure::actors {

// The caller sends it its ticks.
caf::actor spawn_links_actor(Threads& threads, LinksSetup setup);

}  // namespace tenure::actors
