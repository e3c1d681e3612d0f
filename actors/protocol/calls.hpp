// Turns a client's request into a call to an actor, by its row in the table of operations.
#pragma once

#include "actors/protocol/kind_table.hpp"
#include "cluster-config/config.hpp"

namespace tenure::actors {

// Who a client has proved to be.
struct Caller {
  // Empty for an admin who acts as no user.
  UserId user;
  bool admin = false;
  // Set for the bearer of a JWT, who is signed in until just before this.
  std::optional<Timestamp> expires_at;
};

// The writes that are one call to one actor. The others take a key.
bool goes_on_streams(const Operation& operation);

// Checks only what routing needs; the actor reads the other fields. `input` is a map, and
// `frame_bytes` the size of the frame or body that it came in.
Result<Call> to_call(const KindTable& table, const Operation& operation, Value input,
                     std::size_t frame_bytes, const Caller& caller, const config::Limits& limits);

}  // namespace tenure::actors
