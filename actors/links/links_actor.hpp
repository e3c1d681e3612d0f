// The links actor: it keeps one TCP connection to each peer. Of two nodes, the one
// whose name sorts first dials. A link delivers in order until it is closed, for good, by an error,
// by silence or by a newer link; nothing is sent again at this level.
#pragma once

#include "actors/links/poller.hpp"
#include "actors/links/tls.hpp"
#include "actors/threads/threads.hpp"

namespace tenure::actors {

// The version of all that nodes send each other.
inline constexpr std::uint64_t peer_protocol_version = 4;

struct LinksSetup {
  const config::Config& config;
  storage::Identity identity;
  Socket listener;
  // Not started. It must outlive the actor.
  Poller& poller;
  // Null without TLS.
  TlsContext tls;
  Post<NodeInput> node;
  // The first membership. Later ones come as messages.
  lease::Members members;
};

// The caller sends it its ticks.
caf::actor spawn_links_actor(Threads& threads, LinksSetup setup);

}  // namespace tenure::actors
