// The subscribers of a lane, channel or feed. Each lasts for one stay of a member: while there are
// any, the roster wakes their actor when someone leaves. For that actor's thread.
#pragma once

#include "actors/kinds/world/members/roster.hpp"

namespace tenure::actors {

class RosterListeners {
 public:
  RosterListeners(std::shared_ptr<Roster> roster, std::function<void()> wake)
      : roster_(std::move(roster)), wake_(std::move(wake)) {}
  RosterListeners(const RosterListeners&) = delete;
  RosterListeners& operator=(const RosterListeners&) = delete;
  ~RosterListeners() { roster_->unwatch(this); }

  // `joined` is what the roster gave for this call.
  void add(SubscriberId id, const UserId& user, Seq joined, Effects& effects);
  void remove(SubscriberId id);
  bool empty() const { return stays_.empty(); }
  // Each one's user, and the step at which they joined.
  const std::map<SubscriberId, std::pair<UserId, Seq>>& stays() const { return stays_; }

  // Closes the subscriptions whose stay is over. Call it before each push, and on each wake.
  void close_departed(Effects& effects);

 private:
  std::shared_ptr<Roster> roster_;
  std::function<void()> wake_;
  std::map<SubscriberId, std::pair<UserId, Seq>> stays_;
  std::uint64_t departures_seen_ = 0;
};

}  // namespace tenure::actors
