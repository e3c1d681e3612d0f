// Lobby: the rules by which one game's players are sent to worlds, with no I/O and no clock. One
// thread uses it at a time.
//
// A world alone decides its roster, and its reports come late. So a pick reserves a seat, which
// counts as a member until the world reports the join, and a new world is listed provisionally from
// the moment it is named. A call may change rows even though it fails. Beside those of the index:
//
//   m WORLD \0 USER            empty: a member
//   w USER \0 CREATED WORLD    empty: the same by user, oldest first
//   s USER                     a reserved seat
//   p WORLD                    when a provisional listing is forgotten
//   o                          a singleton's world
//
// Only the last three are in memory too.
#pragma once

#include "game/services/lobby/listing_index.hpp"

namespace tenure::game {

inline constexpr Millis seat_lifetime{15000};
// From its last pick.
inline constexpr Millis provisional_lifetime{60000};
// As MessagePack. A provisional listing holds it.
inline constexpr std::size_t max_matchmade_config_bytes = 16384;

struct LobbySettings {
  std::size_t slots = 0;
  bool singleton = false;
  // Otherwise a pick only finds worlds.
  bool creates = true;
  // Also of provisional worlds.
  std::size_t max_seats = 100'000;
};

struct PickRequest {
  UserId user;
  // Quick match, with the filters in `fields`.
  bool quick = false;
  // The client's, for the filters and for a new world.
  Value fields = Map{};
  // Worlds that have refused this join.
  std::set<std::string> refused;
  // The id for a new world, if one is needed.
  std::string new_world;
};

struct Pick {
  std::string world;
  // The world may not exist yet.
  bool create = false;
  // If another user's pick named it: the fields to create it with, in place of the caller's.
  std::optional<Value> options;
  // Who named it.
  UserId founder;
};

class Lobby {
 public:
  // `rows` must outlive it.
  explicit Lobby(RowStore& rows);

  // Before the first pick, and for a new version of the game.
  void set_settings(const LobbySettings& settings) {
    settings_ = settings;
    index_.set_slots(settings.slots);
  }

  // `world_full` from a singleton; `world_private` rather than a new world that nobody could enter;
  // `overloaded` at a limit; or an error in the fields.
  Result<Pick> pick(const PickRequest& request, Timestamp now);
  // Gives up the user's seat in that world. With `unmade`, forgets it if it is provisional.
  void release(const UserId& user, const std::string& world, bool unmade);
  // A world's report: {meta, joined?, left?}. An error means that it is malformed.
  Status report(const Value& report);

  std::optional<Timestamp> next_expiry() const;
  void expire(Timestamp now);

  const ListingIndex& listings() const { return index_; }

  // While the index is behind.
  void catch_up();

 private:
  struct Seat {
    std::string world;
    Timestamp expires_at = 0;

    static auto fields(auto& self) { return std::tie(self.world, self.expires_at); }
  };
  // A world and a user.
  using Pairs = std::set<std::pair<std::string, UserId>>;
  // A time, and a user or a world.
  using Deadlines = std::set<std::pair<Timestamp, std::string>>;

  // None asks for a new world.
  Result<std::optional<Listing>> select(const PickRequest& request,
                                        const ListingFilter& filter) const;
  std::optional<Listing> first_joined(const UserId& user, const ListingIndex::Test& test) const;
  std::vector<UserId> members_of(const std::string& world) const;
  Result<Listing> draft(const PickRequest& request, Timestamp now) const;
  void set_only_world(std::string world);
  void put(const std::optional<Listing>& before, const Listing& listing);
  void set_provisional(const Listing& listing, bool is_listed);
  void forget(const Listing& listing);
  void set_member(const Listing& listing, const UserId& user, bool is_member);
  void reserve(const UserId& user, Seat seat);
  void note_seat(const UserId& user, Seat seat);
  void unseat(const UserId& user);

  RowStore* rows_;
  LobbySettings settings_;
  // The id of a singleton's world, from when it is first named until it closes. However often
  // making it fails or goes unanswered, it is the same world that is made.
  std::string only_world_;
  ListingIndex index_;
  std::map<UserId, Seat> seats_;
  Pairs seated_;
  Deadlines seat_deadlines_;
  Deadlines provisional_deadlines_;
};

}  // namespace tenure::game
