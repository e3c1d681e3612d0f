// Lobby: the rules by which one game's players are sent to worlds, with no I/O and no clock. One
// thread uses it at a time.
//
// A world alone decides its roster, and its reports come late. So a pick reserves a seat, which
// counts as a member until the world reports the join, and a new world is listed provisionally from
// the moment it is named. Each change leaves rows for `take_rows`, also when its call fails.
#pragma once

#include <utility>

#include "game/matchmaking_index.hpp"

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
  std::size_t max_worlds = 1'000'000;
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
  // With no bytes, the row is erased.
  using Rows = std::map<std::string, std::optional<std::string>>;

  explicit Lobby(const LobbySettings& settings) : settings_(settings), index_(settings.slots) {}

  // For a new version of the game.
  void set_settings(const LobbySettings& settings) {
    settings_ = settings;
    index_.set_slots(settings.slots);
  }

  // `world_full` from a singleton; `world_private` rather than a new world that nobody could enter;
  // `overloaded` at a limit; or an error in the fields.
  Result<Pick> pick(const PickRequest& request, Timestamp now);
  // Gives up the user's seat in that world. With `unmade`, forgets it if it is provisional.
  void release(const UserId& user, const std::string& world, bool unmade);
  // A world's report: {meta, joined?, left?}. An error means that it was left out.
  Status report(const Value& report);

  std::optional<Timestamp> next_expiry() const;
  void expire(Timestamp now);

  const ListingIndex& listings() const { return index_; }

  Rows take_rows() { return std::exchange(rows_, {}); }
  // In the order of their names.
  Status restore(std::string_view name, std::string_view bytes);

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

  Result<const Listing*> select(const PickRequest& request, const ListingFilter& filter) const;
  Result<Listing> draft(const PickRequest& request, Timestamp now) const;
  void set_only_world(std::string world);
  void put(Listing listing);
  void forget(const std::string& world);
  void set_member(const Listing& listing, const UserId& user, bool is_member);
  void reserve(const UserId& user, Seat seat);
  void unseat(const UserId& user);

  LobbySettings settings_;
  // The id of a singleton's world, from when it is first named until it closes. However often
  // making it fails or goes unanswered, it is the same world that is made.
  std::string only_world_;
  ListingIndex index_;
  Pairs members_;
  // Oldest first. A world with a member is running.
  std::map<UserId, ListingIndex::Order> worlds_of_;
  std::map<UserId, Seat> seats_;
  Pairs seated_;
  Deadlines seat_deadlines_;
  Deadlines provisional_deadlines_;
  Rows rows_;
};

}  // namespace tenure::game
