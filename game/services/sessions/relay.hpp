// What a member may send through the relay. Pure: one thread at a time.
#pragma once

#include <set>

#include "game/connections.hpp"

namespace tenure::game {

// Of a peer's name, and of a message's type.
inline constexpr std::size_t max_relay_name_bytes = 64;

struct RelayMessage {
  std::optional<std::string> type;
  Value data;
  // Absent means all the others.
  std::optional<std::set<UserId>> to;
};

// Reads `type`, `data` and `to` of a request: `bad_request` or `too_large`.
Result<RelayMessage> parse_relay_message(const Value& request, const RelayRules& rules);

// One sender's rate: a bucket that holds a second's worth of messages.
class RelayAllowance {
 public:
  // `too_fast`, or nothing.
  Status spend(const RelayRules& rules, Timestamp now);

 private:
  // In thousandths of a message.
  std::int64_t spent_ = 0;
  Timestamp as_of_ = 0;
};

}  // namespace tenure::game
