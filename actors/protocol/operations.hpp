// The operations that actors serve, who may send each, and how a request finds its actor.
#pragma once

#include <span>

#include "actors/gateway/auth/sign_in.hpp"
#include "actors/protocol/envelope.hpp"

namespace tenure::actors {

struct Operation {
  enum class Mode {
    read,
    write,
    // A write that changes a roster, perhaps in several calls. The connection's later requests with
    // the same partition key wait for it.
    admission,
    subscription,
  };
  enum class Access { user, user_or_admin, admin, anyone };

  std::string_view name;
  ActorKind kind;
  Mode mode;
  Access access = Access::user;
};

std::span<const Operation> all_operations();
// Null if no actor serves it to clients.
const Operation* find_operation(std::string_view name);

// Checks only what routing needs; the actor reads the other fields. `input` is a map, and
// `frame_bytes` the size of the frame or body that it came in.
Result<Call> to_call(const Operation& operation, Value input, std::size_t frame_bytes,
                     const Caller& caller, const config::Limits& limits);

}  // namespace tenure::actors
