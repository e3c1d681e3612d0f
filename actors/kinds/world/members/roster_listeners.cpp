#include "actors/kinds/world/members/roster_listeners.hpp"

namespace tenure::actors {

void RosterListeners::add(SubscriberId id, const UserId& user, Seq joined, Effects& effects) {
  if (stays_.empty()) roster_->watch(this, wake_);
  stays_[id] = {user, joined};
  // The user may have left since the call was checked, and before the roster could tell of it.
  if (roster_->joined_at(user) != joined) effects.wake_in = Millis{0};
}

void RosterListeners::remove(SubscriberId id) {
  if (stays_.erase(id) != 0 && stays_.empty()) roster_->unwatch(this);
}

void RosterListeners::close_departed(Effects& effects) {
  const std::uint64_t departures = roster_->departures();
  if (std::exchange(departures_seen_, departures) == departures) return;
  std::vector<SubscriberId> gone;
  for (const auto& [id, stay] : stays_) {
    if (roster_->joined_at(stay.first) != stay.second) gone.push_back(id);
  }
  if (!gone.empty()) effects.close(std::move(gone), Code::not_member);
}

}  // namespace tenure::actors
