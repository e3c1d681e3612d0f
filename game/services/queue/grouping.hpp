// How one cycle of a queue groups its tickets, and splits each group into teams. Pure.
#pragma once

#include "game/connections.hpp"

namespace tenure::game {

// A user's place in a queue. The stored form: add fields at the end.
struct Ticket {
  UserId user;
  std::string queue;
  double rank = 0;
  Timestamp joined_at = 0;
  // Empty if the user waits alone.
  std::string party;
  std::size_t party_size = 1;
  // The size of a full group.
  std::size_t needed = 0;
  // Once it is matched. Teams count from 1, and 0 is none.
  std::string world;
  std::size_t team = 0;
  // Once that world exists.
  std::optional<Timestamp> seat_expires_at;

  static auto fields(auto& self) {
    return std::tie(self.user, self.queue, self.rank, self.joined_at, self.party, self.party_size,
                    self.needed, self.world, self.team, self.seat_expires_at);
  }
};

struct TicketGroup {
  // None is empty. A queue with no teams has one, and so has a group that does not launch.
  std::vector<std::vector<const Ticket*>> teams;
  std::size_t size = 0;
  bool launches = false;
};

// Puts each ticket in exactly one group. Those that do not launch hold no full group whose ranks
// are within the window of one of its members, unless `max_search_steps` did not suffice to find
// it. The rest of the work is O(n log n). The result points into `tickets`.
std::vector<TicketGroup> group_tickets(const QueueRules& rules, std::vector<const Ticket*> tickets,
                                       Timestamp now);

}  // namespace tenure::game
