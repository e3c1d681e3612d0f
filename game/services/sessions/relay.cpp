#include "game/services/sessions/relay.hpp"

#include <algorithm>

#include "wire/fields.hpp"
#include "wire/msgpack.hpp"

namespace tenure::game {

Result<RelayMessage> parse_relay_message(const Value& request, const RelayRules& rules) {
  Fields fields(request);
  RelayMessage message{.type = fields.optional_id("type", max_relay_name_bytes)};
  if (!fields.has("data")) fields.reject("data", "is missing");
  if (to_msgpack(fields.any("data")).size() > rules.max_bytes) {
    fields.reject("data", "is over the relay's " + std::to_string(rules.max_bytes) + " bytes",
                  Code::too_large);
  }
  if (const Array* users = fields.optional_array("to")) {
    std::set<UserId>& to = message.to.emplace();
    for (const Value& user : *users) {
      if (const auto* id = user.get_if<std::string>()) {
        to.insert(*id);
      } else {
        fields.reject("to", "must hold only user ids");
      }
    }
  }
  if (const Status read = fields.status(); !read) return read.error();
  message.data = fields.any("data");
  return message;
}

Status RelayAllowance::spend(const RelayRules& rules, Timestamp now) {
  constexpr std::int64_t second = 1000;
  const auto rate = static_cast<std::int64_t>(rules.per_second);
  const std::int64_t earned = std::clamp<Timestamp>(now - as_of_, 0, second) * rate;
  spent_ = std::max<std::int64_t>(0, spent_ - earned);
  as_of_ = now;
  if (spent_ + second > rate * second) {
    return Error{Code::too_fast, "the relay takes " + std::to_string(rate) +
                                     " messages a second from one sender; send fewer"};
  }
  spent_ += second;
  return {};
}

}  // namespace tenure::game
