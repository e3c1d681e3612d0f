#include "game/connections.hpp"

#include <algorithm>
#include <cmath>

#include "game/text/names.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

constexpr std::int64_t longest_reconnection = Millis(std::chrono::days(30)).count();
constexpr std::int64_t longest_relay_reconnection = 40'000;
constexpr std::size_t most_queues = 64;
constexpr std::size_t largest_group = 256;
constexpr std::size_t most_cycles = 1'000'000;

// Words the complaints about the settings of one table.
struct SettingRanges {
  std::string owner;

  [[noreturn]] void reject(std::string_view key, const std::string& complaint) const {
    throw std::invalid_argument(quote(key) + " of " + owner + " " + complaint);
  }

  template <class Number>
  void require(std::string_view key, Number given, std::type_identity_t<Number> least,
               std::type_identity_t<Number> most) const {
    if (given >= least && given <= most) return;
    reject(key, "must be from " + std::to_string(static_cast<std::int64_t>(least)) + " to " +
                    std::to_string(static_cast<std::int64_t>(most)));
  }
};

void check_session_rules(const SessionRules& rules) {
  const SettingRanges ranges{"sessions"};
  if (rules.reconnect)
    ranges.require("reconnect", rules.reconnect->count(), 0, longest_reconnection);
  ranges.require("connect_within", rules.connect_within.count(), 1, longest_reconnection);
  ranges.require("per_user", rules.per_user, 1, 64);
  if (rules.per_user != 1 && rules.unique == SessionRules::Unique::off) {
    ranges.reject("per_user", R"(does nothing without "unique"; add it)");
  }
  if ((rules.on_disconnect || rules.on_reconnect) && rules.reconnect == Millis(0)) {
    ranges.reject("reconnect", "is 0, so a player who drops leaves and neither hook runs; set it");
  }
}

void check_relay_rules(const RelayRules& rules, bool has_sessions) {
  const SettingRanges ranges{"relay"};
  ranges.require("max_bytes", rules.max_bytes, 1, 65536);
  ranges.require("per_second", rules.per_second, 1, 1000);
  ranges.require("reconnect", rules.reconnect.count(), 0, longest_relay_reconnection);
  if (has_sessions && rules.reconnect != Millis(0)) {
    ranges.reject("reconnect", R"(is for a game with no "sessions"; set it there)");
  }
}

void check_queue_rules(const std::string& name, const QueueRules& rules, std::size_t slots) {
  const SettingRanges ranges{"the queue " + quote(name)};
  if (!is_name(name) || name.size() > max_tag_bytes) {
    throw std::invalid_argument(ranges.owner + " needs a name of one line of 1 to " +
                                std::to_string(max_tag_bytes) + " bytes");
  }
  ranges.require("size", rules.size, 1, std::min(slots, largest_group));
  if (rules.team_size != 0 && rules.size % rules.team_size != 0) {
    ranges.reject("team_size", R"(must divide its "size")");
  }
  ranges.require("cycle", rules.cycle.count(), 10, 60'000);
  ranges.require("rank_window", rules.rank_window, 0, max_rank);
  ranges.require("widen_by", rules.widen_by, 0, max_rank);
  ranges.require("priority_after", rules.priority_after, 0, most_cycles);
  ranges.require("max_wait", rules.max_wait, 0, most_cycles);
  ranges.require("hold", rules.hold.count(), 1, 600'000);
  ranges.require("base_rank", rules.base_rank, -max_rank, max_rank);
}

}  // namespace

ConnectionRules checked_connections(ConnectionRules rules, std::size_t slots, bool singleton) {
  if (rules.sessions) check_session_rules(*rules.sessions);
  if (rules.relay) check_relay_rules(*rules.relay, rules.sessions.has_value());
  if (rules.relay && !rules.sessions) rules.sessions.emplace().reconnect = rules.relay->reconnect;
  if (rules.queues.size() > (singleton ? 0 : most_queues)) {
    throw std::invalid_argument("a game may have " + std::to_string(most_queues) +
                                " queues, and a singleton game none");
  }
  for (const auto& [name, queue] : rules.queues) check_queue_rules(name, queue, slots);
  return rules;
}

}  // namespace tenure::game
