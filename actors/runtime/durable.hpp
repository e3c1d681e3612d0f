// The durable base that every kind of actor sits on, without its mailbox (durable_actor.cpp adds
// that). It loads the actor on first use, runs each request once and in order, and hands back
// turns. It never waits for a sync.
#pragma once

#include <list>

#include "actors/runtime/journal.hpp"
#include "actors/runtime/keys.hpp"
#include "actors/runtime/turn.hpp"

namespace tenure::actors {

// What all the durable actors of a node share. It must outlive them.
struct Services {
  const config::Config& config;
  const storage::Database& database;
  KindFactory make_kind;
  std::function<Timestamp()> clock;
  // Counts requests, commits and replies until they have passed the gate.
  Budget pending;
};

class Durable {
 public:
  Durable(const Services& services, ActivationId id, Activation activation);
  Durable(const Durable&) = delete;
  Durable& operator=(const Durable&) = delete;

  // For any order but `stop`.
  void accept(Order order) { orders_.push_back(std::move(order)); }
  bool has_work() const { return !orders_.empty(); }
  // Works for a couple of milliseconds at most, plus one request. Throws storage::DiskFailure.
  Turn take_turn();
  // After how long the actor wants a `wake` order, if it has newly asked for one.
  std::optional<Millis> take_wake() { return std::exchange(wake_in_, std::nullopt); }

 private:
  Status load();
  void work(Turn& turn);
  void serve(const Request& request, Turn& turn);
  std::variant<Answer, Bounce> outcome_of(const Request& request, Turn& turn);
  Answer run(const Call& call, Turn& turn);
  void wake(bool retiring, Turn& turn);
  void take_effects(Effects& effects, Turn& turn);
  void fail(const std::exception& cause, Turn& turn);

  const Services* services_;
  ActivationId id_;
  Activation activation_;
  std::list<Order> orders_;
  // In the first order.
  std::size_t next_request_ = 0;
  // Set by the first turn. An error is the answer to every request.
  std::optional<Status> loaded_;
  bool failed_ = false;
  std::unique_ptr<Kind> kind_;
  Streams streams_;
  Keys keys_;
  std::optional<Journal> journal_;
  bool wake_pending_ = false;
  std::optional<Millis> wake_in_;
  std::size_t reply_bytes_ = 0;
};

}  // namespace tenure::actors
