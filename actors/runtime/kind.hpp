// What a kind of actor adds to the durable base: its rules, and how its state is stored. The base
// calls it from one thread at a time, and takes care of activation, seq, commits, the gate,
// retries and eviction.
#pragma once

#include "actors/runtime/envelope.hpp"
#include "actors/runtime/rows.hpp"

namespace tenure::actors {

// What one call does besides answering. It is committed whole, or not at all if the call fails.
struct Effects {
  // Given: the time, and the seq that a step would get.
  Timestamp now = 0;
  Seq seq;

  // Makes the call a step: the bytes go into the log, and come back through `Kind::fold`.
  std::optional<std::string> event;
  RowWrites rows;
  // Runs on the node's thread once the commit is in the shard's log, and before any of its replies
  // leave. What another actor of the shard then outputs waits for this commit too.
  std::function<void()> on_logged;
  // The answer only waits for earlier commits, with no proof that the lease still holds. For poses.
  bool unconfirmed = false;
  // Asks for `Kind::wake`, unless that is pending already. The request is lost with the actor.
  std::optional<Millis> wake_in;
};

class Kind {
 public:
  struct Traits {
    Seq first_seq{1};
    // Steps that stay in the log behind the snapshot.
    std::uint64_t history = 0;
    // The state is those steps themselves, so activation folds them all.
    bool folds_history = false;
  };

  virtual ~Kind() = default;
  virtual Traits traits() const = 0;

  // Activation: each part of the snapshot, and then each later step.
  virtual Status restore(std::string_view part, std::string_view bytes) = 0;
  virtual Status fold(std::string_view event) = 0;

  // After an error the kind's memory must be as it was.
  virtual Result<Value> handle(const Call& call, Effects& effects) = 0;
  // When asked for, and before eviction.
  virtual void wake(Effects& /*effects*/) {}

  // Writes the snapshot parts that steps have changed, and says about how large those are.
  virtual void snapshot(RowWrites& /*rows*/) {}
  virtual std::size_t snapshot_bytes() const { return 0; }
};

// For an operation that a gateway knows and this node does not.
inline Error unknown_op(const Call& call) {
  return {Code::unknown_op, "the node that holds this world does not know " + quote(call.op)};
}

// Where an actor is being activated.
struct Activation {
  ActorId actor;
  ShardId shard;
  Epoch epoch;
};

// Called on the new actor's thread.
using KindFactory = std::function<Result<std::unique_ptr<Kind>>(const Activation&)>;

}  // namespace tenure::actors
