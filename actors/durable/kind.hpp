// What a kind of actor adds to the durable base: its rules, and how its state is stored. The base
// calls it from one thread at a time, and takes care of activation, seq, commits, the gate,
// retries, the outbox, the alarm, subscriptions and eviction.
#pragma once

#include "actors/durable/effects.hpp"

namespace tenure::actors {

// For `Kind::export_user` and `Kind::forget_user`. The second also erases the user's keys and
// streams.
inline constexpr std::string_view export_user_op = "engine.export_user";
inline constexpr std::string_view forget_user_op = "engine.forget_user";

class Kind {
 public:
  struct Traits {
    Seq first_seq{1};
    // Steps that stay in the log behind the snapshot.
    std::uint64_t history = 0;
    // How many of the newest steps activation folds even if they are behind the snapshot. For a
    // kind whose state is the end of its log.
    std::uint64_t refolded = 0;
    // Activation leaves out the snapshot rows that start with this. The kind reads them as needed.
    std::optional<std::string_view> left_in_store;
  };

  virtual ~Kind() = default;
  virtual Traits traits() const { return {}; }

  // Activation: each row of Table::snapshot, and then each later step. A kind that writes its
  // snapshot rows with each commit has nothing to fold.
  virtual Status restore(std::string_view part, std::string_view /*bytes*/) {
    return Error{Code::corrupt, "it should have no snapshot, but has the part " + quote(part)};
  }
  virtual Status fold(std::string_view /*event*/) { return {}; }
  // After the last of those.
  virtual Status loaded(Timestamp /*now*/) { return {}; }

  // After an error the kind's memory must be as it was, unless it sets `despite_error`. A
  // subscribing call that succeeds makes `effects.subscriber` a subscriber.
  virtual Result<Value> handle(const Call& call, Effects& effects) = 0;
  // An error holds up this letter and those behind it until it is tried again, so give one only
  // for a cause that can pass.
  virtual Status receive(const Letter& letter, Effects& effects) = 0;
  // Whether it belongs to that game, for the erasure of a user from one game alone.
  virtual bool is_of_game(std::string_view /*game*/) const { return false; }
  // What it holds of the call's user, as an item of its list in admin.export_user, or {}. And
  // erasing that, which gives {erased}.
  virtual Result<Value> export_user(const Call& /*call*/, const Occasion& /*occasion*/) {
    return Map{};
  }
  virtual Result<Value> forget_user(const Call& /*call*/, Effects& /*effects*/) { return Map{}; }
  // The client has gone, or the subscription was closed or is being renewed.
  virtual void unsubscribed(SubscriberId /*subscriber*/) {}
  // In place of that: its gateway is dead or out of reach, and may yet renew it.
  virtual void lost(SubscriberId subscriber, Timestamp /*now*/) { unsubscribed(subscriber); }

  // When asked for by `wake_in` or `Activation::wake`, and before eviction. It may come early.
  virtual void wake(Effects& /*effects*/) {}

  // It has had no call for a while, and may pack its memory. That must change nothing else.
  virtual void rest() {}

  // The durable timer: the time at which `on_alarm` is due, as it follows from committed state.
  // The base asks after each call, and rings it also for an evicted actor and on a new owner. It
  // rings an alarm that is due before it handles a call. `on_alarm` must move the alarm on, or
  // write something.
  virtual std::optional<Timestamp> alarm() const { return std::nullopt; }
  virtual void on_alarm(Effects& /*effects*/) {}
  // While this holds the actor is not evicted, and a new owner loads it with no client's help.
  virtual bool stays_active() const { return false; }

  // Writes the snapshot rows that steps have changed, and says about how large those are.
  virtual void snapshot(RowWrites& /*rows*/) {}
  virtual std::size_t snapshot_bytes() const { return 0; }
  // In place of `storage.snapshot_every`.
  virtual std::optional<std::size_t> snapshot_every() const { return std::nullopt; }
  // Asked after `snapshot`, in place of `Traits::history`: the log before this step is erased.
  virtual std::optional<Seq> kept_from() const { return std::nullopt; }
};

// For an operation that another node knows and this one does not.
inline Error unknown_op(std::string_view op) {
  return {Code::unknown_op, "the node that holds this actor does not know " + quote(op)};
}

struct LogExtent {
  // Steps before this one have been erased.
  Seq first;
  // The last step that the snapshot holds.
  std::optional<Seq> snapshot;
  // The seq that the next step gets.
  Seq next;
  std::size_t bytes_since_snapshot = 0;
};

// An actor's own rows as of its last finished call, whether or not the store has applied them. A
// damaged row is `corrupt`, and a call with no way to say so throws storage::Damage. It may be used
// from the kind's constructor on.
class OwnRows {
 public:
  virtual ~OwnRows() = default;

  virtual Result<std::optional<std::string>> get(Table table, std::string_view name) = 0;
  // The events of the steps from `first` up to, but not including, `end` that the log still has.
  // It stops early once they weigh `max_bytes`.
  virtual Result<std::vector<std::pair<Seq, std::string>>> events(Seq first, Seq end,
                                                                  std::size_t max_bytes) = 0;
  // Visits the table's rows from `first` on, in order, while `visit` returns true. A row that
  // fails its own checksum has no value.
  using Visitor = std::function<bool(std::string_view name, std::optional<std::string_view> value)>;
  virtual void scan(Table table, std::string_view first, const Visitor& visit) = 0;

  // These are not for the kind's constructor. In `Kind::snapshot`, the extent has the snapshot
  // before the one that is being written.
  virtual LogExtent extent() const = 0;
  // The store shows all that the actor has written, and all its letters have been delivered.
  virtual bool is_settled() = 0;
  // The actors of this shard that have committed anything, and whose keys start with `prefix`.
  virtual std::vector<storage::ActorKey> neighbours(std::string_view prefix) const = 0;
};

// Where an actor is being activated.
struct Activation {
  ActorId actor;
  ShardId shard;
  Epoch epoch;
  // Has `Kind::wake` called soon. Safe from any thread, also after the actor has gone.
  std::function<void()> wake;
};

// Called on the new actor's thread. `rows` outlives the kind.
using KindFactory = std::function<Result<std::unique_ptr<Kind>>(const Activation&, OwnRows& rows)>;

}  // namespace tenure::actors
