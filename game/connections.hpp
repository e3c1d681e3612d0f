// What a game says about sessions, the relay and its queues. Give it to `Game::set_connections`.
// docs/services/sessions.md and docs/services/matchmaking.md have the meaning and the range of each
// setting.
#pragma once

#include <functional>

#include "game/world.hpp"

namespace tenure::game {

inline constexpr Millis default_seat_hold{15000};

struct SessionRules {
  enum class Unique { off, reject, replace };

  // How long a dropped player's seat is held. With none, until the game releases it.
  std::optional<Millis> reconnect = Millis(0);
  Millis connect_within = default_seat_hold;
  Unique unique = Unique::off;
  std::size_t per_user = 1;
  // An error undoes the hook's writes, but the player is away, or back, all the same.
  std::function<Status(World&, const UserId& user)> on_disconnect;
  std::function<Status(World&, const UserId& user)> on_reconnect;
};

struct RelayRules {
  std::size_t max_bytes = 4096;
  std::size_t per_second = 60;
  // Only for a game that gives no SessionRules.
  Millis reconnect{0};
};

// Waiting is counted in cycles.
struct QueueRules {
  std::size_t size = 4;
  // 0 if there are no teams.
  std::size_t team_size = 0;
  Millis cycle{1000};
  double rank_window = 10;
  double widen_by = 10;
  std::size_t priority_after = 10;
  bool allow_incomplete = false;
  std::size_t max_wait = 15;
  Millis hold = default_seat_hold;
  // Empty if no stat counts.
  std::string rank_stat;
  double base_rank = 0;
  bool client_rank = false;
};

struct ConnectionRules {
  std::optional<SessionRules> sessions;
  std::optional<RelayRules> relay;
  std::map<std::string, QueueRules, std::less<>> queues;
};

// Of a rank, either way, and of a window.
inline constexpr double max_rank = 1e15;

// The rules with the sessions that a relay implies. Throws std::invalid_argument if they cannot be
// used.
ConnectionRules checked_connections(ConnectionRules rules, std::size_t slots, bool singleton);

}  // namespace tenure::game
