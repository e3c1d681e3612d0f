// The messages between a node's router and its durable actors.
#pragma once

#include "actors/runtime/budget.hpp"
#include "actors/runtime/envelope.hpp"

namespace tenure::actors {

// One activation of an actor on this node. Never used twice.
using ActivationId = Strong<struct ActivationTag, std::uint64_t>;

struct Order {
  enum class Kind {
    serve,
    // The time that the actor asked for has come.
    wake,
    // Commit whatever is unsaved, because eviction is near.
    retire,
    // End now. What is in memory is thrown away.
    stop,
  };

  Kind kind = Kind::serve;
  std::vector<Request> requests;
  Credit credit;
};

// All that an actor did in one stretch of work. The actor goes straight on to its next turn; the
// node logs the commit, and holds the replies at the gate.
struct Turn {
  ActivationId activation;
  std::optional<storage::Commit> commit;
  std::vector<std::function<void()>> on_logged;
  // One for each request handled.
  std::vector<Reply> replies;
  // A reply shows state, so the lease must be confirmed before it leaves (rule 9).
  bool needs_confirmation = false;
  // The actor has stored something.
  bool exists = false;
  bool retired = false;
  // The actor's memory cannot be trusted. It bounces every request from now on.
  bool failed = false;
  std::vector<Credit> credits;
};

}  // namespace tenure::actors
