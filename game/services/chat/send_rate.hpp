// SendRate: the least time between two messages of one sender. Pure: one thread at a time.
#pragma once

#include <functional>
#include <list>
#include <map>

#include "wire/error.hpp"
#include "wire/ids.hpp"

namespace tenure::game {

// Sends remembered, at most: twice the members of the largest world.
inline constexpr std::size_t max_recent_sends = 8192;

class SendRate {
 public:
  // `too_fast`, or nothing.
  Status check(const UserId& user, Timestamp now, Millis interval) const;
  void remember(const UserId& user, Timestamp now, Millis interval);

  std::size_t senders() const { return last_sent_.size(); }

 private:
  std::map<UserId, Timestamp> last_sent_;
  // In the order sent, which is the order in which `last_sent_` forgets them.
  std::list<std::pair<UserId, Timestamp>> sends_;
};

}  // namespace tenure::game
