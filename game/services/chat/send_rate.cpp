#include "game/services/chat/send_rate.hpp"

#include <cstdlib>

namespace tenure::game {
namespace {

// A send a little in the future comes from a channel that read the clock later, and counts. One far
// in the future means that the clock has gone back, which must not lock its sender out.
bool is_recent_send(Timestamp sent, Timestamp now, Millis interval) {
  return std::abs(now - sent) < interval.count();
}

}  // namespace

Status SendRate::check(const UserId& user, Timestamp now, Millis interval) const {
  const auto sent = last_sent_.find(user);
  if (sent == last_sent_.end() || !is_recent_send(sent->second, now, interval)) return {};
  return Error{Code::too_fast, "a world takes one message from a sender every " +
                                   std::to_string(interval.count()) + " ms; send again in " +
                                   std::to_string(sent->second + interval.count() - now) + " ms"};
}

void SendRate::remember(const UserId& user, Timestamp now, Millis interval) {
  while (!sends_.empty() && (sends_.size() >= max_recent_sends ||
                             !is_recent_send(sends_.front().second, now, interval))) {
    const auto& [sender, sent] = sends_.front();
    const auto last = last_sent_.find(sender);
    if (last != last_sent_.end() && last->second == sent) last_sent_.erase(last);
    sends_.pop_front();
  }
  last_sent_[user] = now;
  sends_.emplace_back(user, now);
}

}  // namespace tenure::game
