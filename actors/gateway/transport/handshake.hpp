// The WebSocket handshake, by Beast. For the server's thread.
#pragma once

#include "actors/gateway/transport/connection.hpp"

namespace tenure::transport {

// Queues the answer to the upgrade request that had these headers. False if that is a refusal.
bool answer_handshake(Pipe& pipe, const Headers& headers);

}  // namespace tenure::transport
