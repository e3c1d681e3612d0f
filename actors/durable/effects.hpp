// What one call does besides answering. It is committed whole, or not at all if the call fails.
#pragma once

#include "actors/durable/rows/rows.hpp"
#include "actors/protocol/envelope.hpp"

namespace tenure::actors {

// One subscription to this activation. Never used twice.
using SubscriberId = Strong<struct SubscriberTag, std::uint64_t>;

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

// What the base tells the call.
struct Occasion {
  Timestamp now = 0;
  // What a step would get.
  Seq seq;
  // Of a subscribing call.
  std::optional<SubscriberId> subscriber;
  // Names that subscription, and unlike `subscriber` stays the same when its gateway renews it.
  std::string subscription;
};

// What goes into the commit.
struct Changes {
  // Makes the call a step: the bytes go into the log, and come back through `Kind::fold`.
  std::optional<std::string> event;
  RowWrites rows;
  std::vector<Letter> letters;
  // The commit takes a snapshot.
  bool snapshot = false;
  // Erases the actor's log, keys and data before `rows` are written, ends its subscriptions, and
  // replaces the kind by a new one. The seq and the numbers of letters go on.
  bool erase = false;
  // Erases the steps before this one, and Table::history. The commit takes a snapshot.
  bool drops_history = false;
  // Gives each step of the log that is to be replaced its new bytes. The commit takes a snapshot.
  std::function<std::optional<std::string>(std::string_view event)> redact;
};

// What follows the commit.
struct Outputs {
  // They follow the call's reply, in order, behind the gate.
  std::vector<Notice> notices;
  // Runs on the node's thread once the commit is in the shard's log, and before any of its replies
  // leave. What another actor of the shard then outputs waits for this commit too.
  std::function<void()> on_logged;
  // Runs on the node's thread once the commit is durable, and never if the lease is lost first.
  std::function<void()> on_durable;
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

struct Effects : Occasion, Changes, Outputs {
  Effects() = default;
  explicit Effects(Occasion given) : Occasion(std::move(given)) {}

  // The effects count even though the call fails.
  bool despite_error = false;
};

}  // namespace tenure::actors
