// What a kind of actor adds to the durable base: its rules, and how its state is stored. The base
// calls it from one thread at a time, and takes care of activation, seq, commits, the gate,
// retries, the outbox, the alarm, subscriptions and eviction.
#pragma once

#include "actors/durable/rows/rows.hpp"
#include "actors/protocol/envelope.hpp"

namespace tenure::actors {

// One subscription to this activation. Never used twice.
using SubscriberId = Strong<struct SubscriberTag, std::uint64_t>;

// For `Kind::export_user` and `Kind::forget_user`. The second also erases the user's keys and
// streams.
inline constexpr std::string_view export_user_op = "engine.export_user";
inline constexpr std::string_view forget_user_op = "engine.forget_user";

// There is one for the cluster.
inline ActorId code_actor() {
  return {ActorKind::code, "code"};
}

// A message between actors. It is part of its sender's commit, and takes effect once, in the order
// of that sender's letters to that receiver.
struct Letter {
  // The receiver in `Effects::letters`, and the sender in `Kind::receive`.
  ActorId peer;
  std::string op;
  Value input;

  static auto fields(auto& self) { return std::tie(self.peer, self.op, self.input); }
};

// One frame for some subscribers. It is encoded once, however many they are.
struct Notice {
  std::vector<SubscriberId> to;
  // The frame's "event", and its other fields. The gateway adds "sub".
  std::string event;
  Map body;
  // Where a subscriber stands after this frame. When the gateway renews a subscription, the last
  // cursor that it passed on is the request's `since`.
  std::optional<Seq> cursor;
  Delivery delivery = Delivery::always;
  // More fields, each with its value in MessagePack already.
  std::vector<std::pair<std::string_view, std::string>> encoded;
};

// What one call does besides answering. It is committed whole, or not at all if the call fails.
struct Effects {
  // Given: the time, the seq that a step would get, and for a subscribing call its subscriber.
  Timestamp now = 0;
  Seq seq;
  std::optional<SubscriberId> subscriber;
  // Names that subscription, and unlike `subscriber` stays the same when its gateway renews it.
  std::string subscription;

  // Makes the call a step: the bytes go into the log, and come back through `Kind::fold`.
  std::optional<std::string> event;
  RowWrites rows;
  std::vector<Letter> letters;
  // They follow the call's reply, in order, behind the gate.
  std::vector<Notice> notices;
  // Runs on the node's thread once the commit is in the shard's log, and before any of its replies
  // leave. What another actor of the shard then outputs waits for this commit too.
  std::function<void()> on_logged;
  // Runs on the node's thread once the commit is durable, and never if the lease is lost first.
  std::function<void()> on_durable;
  // Erases the actor's log, keys and data before `rows` are written, ends its subscriptions, and
  // replaces the kind by a new one. The seq and the numbers of letters go on.
  bool erase = false;
  // Erases the steps before this one, and Table::history. The commit takes a snapshot.
  bool drops_history = false;
  // Gives each step of the log that is to be replaced its new bytes. The commit takes a snapshot.
  std::function<std::optional<std::string>(std::string_view event)> redact;
  // The commit takes a snapshot.
  bool snapshot = false;
  // The effects count even though the call fails.
  bool despite_error = false;
  // The reply waits a moment for the letters to be delivered, so that a client that asks their
  // receivers next sees the effect.
  bool await_letters = false;
  // The outputs only wait for earlier commits, with no proof that the lease still holds. For poses.
  bool unconfirmed = false;
  // Asks for `Kind::wake` within this time. Unlike the alarm, the request is lost with the actor.
  std::optional<Millis> wake_in;

  // Ends subscriptions with the push `closed {code}`. The base then calls `Kind::unsubscribed`.
  void close(std::vector<SubscriberId> subscribers, Code code) {
    notices.push_back({std::move(subscribers),
                       "closed",
                       {{"code", info(code).name}},
                       std::nullopt,
                       Delivery::last});
  }
};

// The `reason` of an `unavailable` that no client sees: the call has not run, and its gateway sends
// it again, as in a failover.
inline constexpr std::string_view comes_soon = "code_awaited";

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
  virtual Traits traits() const = 0;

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
  virtual Status receive(const Letter& letter, Effects& effects);
  // Whether it belongs to that game, for the erasure of a user from one game alone.
  virtual bool is_of_game(std::string_view /*game*/) const { return false; }
  // What it holds of the call's user, or {}. And erasing that, which gives {erased}.
  virtual Result<Value> export_user(const Call& /*call*/, const Effects& /*effects*/) {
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

inline Status Kind::receive(const Letter& letter, Effects& /*effects*/) {
  return unknown_op(letter.op);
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
