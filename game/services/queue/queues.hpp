// Queues: the tickets of one game, from joining to taking a seat. No I/O and no clock; one thread
// uses it at a time.
//
// Tickets are stored. Who is still there is not, so a restored ticket is matched only once its user
// has shown up again. Each change leaves its rows and its news for `take_changes`.
#pragma once

#include <set>
#include <utility>

#include "game/services/queue/grouping.hpp"

namespace tenure::game {

inline constexpr std::size_t max_tickets = 20'000;
// How long a waiting ticket lasts with no subscription and no read.
inline constexpr Millis unattended_ticket_lifetime{15000};

struct TicketRequest {
  UserId user;
  bool admin = false;
  // The client's: `queue`, `rank`, `party` and `party_size`.
  Value fields = Map{};
  // The user's, by name.
  Value stats = Map{};
};

// A world to create.
struct Launch {
  std::string world;
  // For the game's `init`.
  Value config;
  Millis hold{0};
};

class Queues {
 public:
  struct Changes {
    // By user. With no bytes, the row is erased.
    std::map<UserId, std::optional<std::string>> rows;
    std::vector<Launch> launches;
    // Those whose group or seat has changed.
    std::set<UserId> told;
    // Those whose ticket is gone, and why.
    std::map<UserId, Code> ended;
  };

  // `bad_request`, `forbidden` or `overloaded`.
  Status join(const ConnectionRules& rules, const TicketRequest& request, Timestamp now);
  void leave(const UserId& user);
  // {queue, rank, joined_at, group, seat?}, or `not_member`. It counts as a sign of life.
  Result<Value> read(const UserId& user, Timestamp now);
  // The same without that, for a user who has a ticket.
  Value show(const UserId& user) const;
  // Whether the user has any subscription.
  void set_subscribed(const UserId& user, bool subscribed);

  // The answer to a launch: `users` are its players, and `failure` is why there is no world.
  void launched(const std::string& world, const std::vector<UserId>& users, Timestamp expires_at,
                std::optional<Code> failure);
  void seated(const UserId& user, const std::string& world);

  std::optional<Timestamp> next_cycle() const;
  // Of each queue that is due. `name_world` gives an id that no world has.
  void run_cycles(const ConnectionRules& rules, Timestamp now,
                  const std::function<std::string()>& name_world);

  Changes take_changes() { return std::exchange(changes_, {}); }
  Status restore(std::string_view bytes);

 private:
  struct Entry {
    Ticket ticket;
    bool is_subscribed = false;
    // False from the loss of its subscription until its user is back.
    bool is_present = false;
    // Counts while it is not subscribed. With none, the next cycle sets it.
    std::optional<Timestamp> forgotten_at;
    std::size_t group_size = 1;
  };

  void run_cycle(const std::string& name, const QueueRules* rules, Timestamp now,
                 const std::function<std::string()>& name_world);
  void launch(const std::string& name, const QueueRules& rules, const TicketGroup& group,
              const std::string& world);
  void store(const Ticket& ticket);
  void end(const UserId& user, Code why);

  std::map<UserId, Entry> entries_;
  // For each queue that may have tickets.
  std::map<std::string, Timestamp> cycles_;
  Changes changes_;
};

}  // namespace tenure::game
