// The operations that actors serve, and how a request for one finds its actor.
#pragma once

#include "actors/gateway/sign_in.hpp"
#include "actors/runtime/envelope.hpp"

namespace tenure::actors {

// Checks only what routing needs; the actor reads the other fields. `input` is a map, and
// `frame_bytes` the size of the frame or body that it came in.
Result<Call> to_call(const std::string& op, Value input, std::size_t frame_bytes,
                     const Caller& caller, const config::Limits& limits);

}  // namespace tenure::actors
