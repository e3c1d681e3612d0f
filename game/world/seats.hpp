// The seats that a world holds for players who are not there, as its tree has them:
//
//   public.away     {since, expires_at?} for each member whose connections have all dropped
//   meta.reserved   {users, expires_at}, in a world that a queue has launched
#pragma once

#include "game/state/transaction.hpp"

namespace tenure::game {

bool is_away(const Value& tree, std::string_view user);
// The window that ends first, and whose it is.
std::optional<std::pair<Timestamp, UserId>> next_seat_expiry(const Value& tree);
bool touches_away(const Patch& patch);
// Gives views an empty `away` if they have none.
void show_away(Transaction& transaction);
// Does nothing for a user who is not away.
void clear_away(Transaction& transaction, const UserId& user);
// Whether an admin has paused the match, which stops every window.
bool seats_are_frozen(const Value& tree);
// Gives each window back what it has lost to a pause from `since` to `now`.
Patch put_back_seats(const Value& tree, Timestamp since, Timestamp now);
// Makes the user's window last until then. Empty if they are not away, or it does so already.
Patch extend_seat(const Value& tree, const UserId& user, Timestamp until);
// Ends at that time each window that has no end.
void limit_seats(Transaction& transaction, Timestamp expires_at);

// Until when the user may take a reserved seat. Nothing if none was reserved for them.
std::optional<Timestamp> reserved_until(const Value& tree, std::string_view user);

}  // namespace tenure::game
