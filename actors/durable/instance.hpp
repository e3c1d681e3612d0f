// A loaded actor: its kind, with the journal, outbox, timers and subscribers that the base keeps
// for it. Each method adds its outputs to the turn in progress. Any may throw, and the
// instance must then be dropped.
#pragma once

#include "actors/durable/base_row.hpp"
#include "actors/durable/once/once.hpp"
#include "actors/durable/outbox.hpp"
#include "actors/durable/rows/live_rows.hpp"
#include "actors/durable/subscribers.hpp"
#include "actors/durable/timers.hpp"
#include "actors/protocol/turn.hpp"

namespace tenure::actors {

class Instance {
 public:
  Instance(const Services& services, const Activation& activation);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  // Nothing else may be called unless it succeeds.
  Status load();

  // An alarm that has come due while the request waited rings after it, not before.
  void serve(const Request& request, Turn& turn, std::optional<Timestamp> waiting_since = {});
  void run_timers(Turn& turn);
  void wake(Turn& turn);
  void settle(const Receipt& receipt);
  // The link to that node has closed. If its gateway lives, it renews its subscriptions.
  void lose_gateway(const NodeName& node) { lose_subscribers(subscribers_.at(node)); }
  void retire(Turn& turn);
  // Returns false if it needs a turn first, to move its entry in the index of alarms.
  bool rest();
  // Makes the turn's commit, and adds the outputs that have become due.
  void end_turn(Turn& turn);
  // Gives up its subscriptions, and the replies that it holds.
  void abandon(Turn& turn);

  std::size_t uncommitted_bytes() const { return journal_->pending_bytes(); }
  // When `run_timers` should be called next, on the steady clock.
  std::optional<Millis> next_timer() const;

 private:
  // A reply that waits for the letters from `first` up to `end`.
  struct HeldReply {
    Reply reply;
    std::uint64_t first = 0;
    std::uint64_t end = 0;
    Millis until{0};
    // Its call may have made no commit, which would have confirmed the lease.
    bool needs_confirmation = false;
  };

  Effects new_effects() const {
    return Effects(Occasion{services_->wall_clock(), journal_->next_seq()});
  }
  // `decoded` is why the input of the request could not be.
  void serve(const Request& request, const Status& decoded, Turn& turn,
             std::optional<Timestamp> waiting_since);
  void reply(const Request& request, Answer answer, const Effects& effects, Turn& turn);
  Answer run(const Request& request, Effects& effects, Turn& turn);
  Answer deliver(const Call& call, Turn& turn);
  Answer serve_user(const Call& call, Effects& effects);
  Answer subscribe(const Request& request, Effects& effects);
  bool ring_alarm(Turn& turn, std::optional<Timestamp> due_by = {});
  void apply(Effects& effects, Turn& turn);
  void erase(Effects& effects);
  void renew_kind();
  void drop_subscriber(SubscriberId id);
  void lose_subscribers(const std::vector<SubscriberId>& ids);
  std::optional<Timestamp> alarm_to_index() const;
  void index_alarm(std::optional<Timestamp> due);

  const Services* services_;
  const Activation* activation_;
  Outbox outbox_;
  LiveRows rows_;
  std::unique_ptr<Kind> kind_;
  Once once_;
  std::optional<Journal> journal_;
  Subscribers subscribers_;
  BaseRow base_;
  BaseRow stored_base_;
  std::list<HeldReply> held_replies_;
  Timers timers_;
  std::optional<Millis> review_subscribers_at_;
};

}  // namespace tenure::actors
