#include "game/matchmaking.hpp"

#include "wire/record.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

// The first letter of a row's name. Listings sort first, because the other rows refer to them.
constexpr char listing_row = 'l';
constexpr char member_row = 'm';
constexpr char only_world_row = 'o';
constexpr char seat_row = 's';

std::vector<UserId> users_paired_with(const std::set<std::pair<std::string, UserId>>& pairs,
                                      const std::string& world) {
  std::vector<UserId> users;
  for (auto pair = pairs.lower_bound({world, ""}); pair != pairs.end() && pair->first == world;
       ++pair) {
    users.push_back(pair->second);
  }
  return users;
}

Error lobby_at_limit(std::size_t limit, const std::string& things) {
  return {Code::overloaded, "the game's lobby holds its limit of " + std::to_string(limit) + " " +
                                things + "; try again later"};
}

}  // namespace

// Null asks for a new world.
Result<const Listing*> Lobby::select(const PickRequest& request,
                                     const ListingFilter& filter) const {
  const bool filtered = request.quick && !settings_.singleton;
  const auto suits = [&](const Listing& listing) {
    if (request.refused.contains(listing.world)) return false;
    return !filtered || filter.admits(listing, index_.slots());
  };
  if (const auto own = worlds_of_.find(request.user); own != worlds_of_.end()) {
    const Listing* listing = index_.first_of(own->second, [&](const Listing& candidate) {
      return suits(candidate) && !(filtered && candidate.is_private);
    });
    if (listing != nullptr) return listing;
  }
  if (const auto seat = seats_.find(request.user); seat != seats_.end()) {
    if (const Listing* listing = index_.find(seat->second.world); suits(*listing)) return listing;
  }
  if (!settings_.singleton) {
    return filtered ? index_.fullest_with_room(filter, suits) : index_.first_with_room(suits);
  }
  const Listing* only = index_.oldest();
  if (only == nullptr || (suits(*only) && index_.has_room(only->world))) return only;
  return Error{Code::world_full,
               "the game's one world is full: it has " + std::to_string(index_.slots()) + " slots"};
}

Result<Listing> Lobby::draft(const PickRequest& request, Timestamp now) const {
  Result<CreateOptions> chosen = parse_create_options({request.new_world}, request.fields);
  if (!chosen) return chosen.error();
  if (!settings_.creates) {
    return Error{Code::world_not_found,
                 "no world of this game has room, and only its server makes them"};
  }
  if (settings_.singleton) chosen->is_private = false;
  if (chosen->is_private && normalize_join_code(chosen->join_code.value_or("")).empty()) {
    return Error{Code::world_private,
                 R"(nobody could enter a new private world with no code; give a "join_code")"};
  }
  if (to_msgpack(chosen->config).size() > max_matchmade_config_bytes) {
    return Error{Code::too_large, R"(the "config" of a matchmade world is larger than )" +
                                      std::to_string(max_matchmade_config_bytes) +
                                      " bytes; use world.create"};
  }
  if (index_.size() >= settings_.max_worlds) return lobby_at_limit(settings_.max_worlds, "worlds");
  Map options;
  for (const char* name : {"config", "visibility", "join_code", "mode", "label", "tags"}) {
    if (const Value* value = request.fields.find(name)) options.emplace(name, *value);
  }
  return Listing{
      .world = settings_.singleton && !only_world_.empty() ? only_world_ : request.new_world,
      .is_private = chosen->is_private,
      .mode = std::move(chosen->mode),
      .label = std::move(chosen->label),
      .tags = std::move(chosen->tags),
      .created_at = now,
      .updated_at = now,
      .provisional = ProvisionalWorld{request.user, std::move(options)}};
}

Result<Pick> Lobby::pick(const PickRequest& request, Timestamp now) {
  const Result<ListingFilter> filter = parse_listing_filter(request.fields);
  if (!filter) return filter.error();
  for (const std::string& world : request.refused) release(request.user, world, false);
  const Result<const Listing*> found = select(request, *filter);
  if (!found) return found.error();
  if (*found != nullptr && members_.contains({(*found)->world, request.user})) {
    return Pick{(*found)->world};
  }
  if (seats_.size() >= settings_.max_seats && !seats_.contains(request.user)) {
    return lobby_at_limit(settings_.max_seats, "reserved seats");
  }
  Result<Listing> listing = *found != nullptr ? **found : draft(request, now);
  if (!listing) return listing.error();
  Pick pick{listing->world, listing->provisional.has_value()};
  if (listing->provisional) {
    if (listing->provisional->founder != request.user) pick.options = listing->provisional->options;
    pick.founder = listing->provisional->founder;
    if (settings_.singleton) set_only_world(pick.world);
    listing->provisional->forgotten_at = now + provisional_lifetime.count();
    put(*std::move(listing));
  }
  reserve(request.user, {pick.world, now + seat_lifetime.count()});
  return pick;
}

void Lobby::release(const UserId& user, const std::string& world, bool unmade) {
  if (seated_.contains({world, user})) unseat(user);
  const Listing* listing = index_.find(world);
  if (unmade && listing != nullptr && listing->provisional) forget(world);
}

Status Lobby::report(const Value& report) {
  const Result<Listing> listing = parse_listing(report["meta"]);
  if (!listing) return listing.error();
  const bool known = index_.find(listing->world) != nullptr;
  // An empty private world can be neither listed nor picked. Its next join reports it again.
  const bool is_hidden = listing->is_private && listing->member_count == 0 && !settings_.singleton;
  if (listing->phase == Listing::Phase::closed || is_hidden) {
    if (known) forget(listing->world);
    if (listing->world == only_world_) set_only_world({});
    return {};
  }
  put(*listing);
  if (const auto* user = report["left"].get_if<std::string>()) set_member(*listing, *user, false);
  if (const auto* user = report["joined"].get_if<std::string>()) {
    set_member(*listing, *user, true);
    release(*user, listing->world, false);
  }
  return {};
}

std::optional<Timestamp> Lobby::next_expiry() const {
  std::optional<Timestamp> next;
  for (const Deadlines* deadlines : {&seat_deadlines_, &provisional_deadlines_}) {
    if (deadlines->empty()) continue;
    if (const Timestamp due = deadlines->begin()->first; !next || due < *next) next = due;
  }
  return next;
}

void Lobby::expire(Timestamp now) {
  // The names are copied, because dropping one erases its deadline.
  while (!seat_deadlines_.empty() && seat_deadlines_.begin()->first <= now) {
    unseat(UserId(seat_deadlines_.begin()->second));
  }
  while (!provisional_deadlines_.empty() && provisional_deadlines_.begin()->first <= now) {
    forget(std::string(provisional_deadlines_.begin()->second));
  }
}

void Lobby::set_only_world(std::string world) {
  rows_[{only_world_row}] = world.empty() ? std::nullopt : std::optional(world);
  only_world_ = std::move(world);
}

void Lobby::put(Listing listing) {
  if (const Listing* old = index_.find(listing.world); old != nullptr && old->provisional) {
    provisional_deadlines_.erase({old->provisional->forgotten_at, old->world});
  }
  if (listing.provisional) {
    provisional_deadlines_.emplace(listing.provisional->forgotten_at, listing.world);
  }
  rows_[listing_row + listing.world] = pack(listing);
  index_.put(std::move(listing));
}

void Lobby::forget(const std::string& world) {
  for (const UserId& user : users_paired_with(seated_, world)) unseat(user);
  const Listing& listing = *index_.find(world);
  for (const UserId& user : users_paired_with(members_, world)) set_member(listing, user, false);
  if (listing.provisional) provisional_deadlines_.erase({listing.provisional->forgotten_at, world});
  rows_[listing_row + world] = std::nullopt;
  index_.erase(world);
}

void Lobby::set_member(const Listing& listing, const UserId& user, bool is_member) {
  const ListingIndex::Place place{listing.created_at, 0, listing.world};
  std::optional<std::string>& row = rows_[member_row + listing.world + '\0' + user];
  if (is_member) {
    members_.emplace(listing.world, user);
    worlds_of_[user].insert(place);
    row = "";
    return;
  }
  members_.erase({listing.world, user});
  worlds_of_[user].erase(place);
  if (worlds_of_[user].empty()) worlds_of_.erase(user);
  row = std::nullopt;
}

void Lobby::reserve(const UserId& user, Seat seat) {
  if (seats_.contains(user)) unseat(user);
  index_.add_reserved(seat.world, 1);
  seated_.emplace(seat.world, user);
  seat_deadlines_.emplace(seat.expires_at, user);
  rows_[seat_row + user] = pack(seat);
  seats_.emplace(user, std::move(seat));
}

void Lobby::unseat(const UserId& user) {
  const Seat& seat = seats_.at(user);
  index_.add_reserved(seat.world, -1);
  seated_.erase({seat.world, user});
  seat_deadlines_.erase({seat.expires_at, user});
  rows_[seat_row + user] = std::nullopt;
  seats_.erase(user);
}

Status Lobby::restore(std::string_view name, std::string_view bytes) {
  const std::string_view rest = name.substr(name.empty() ? 0 : 1);
  if (name.starts_with(listing_row)) {
    if (Result<Listing> listing = unpack<Listing>(bytes)) put(*std::move(listing));
  } else if (name.starts_with(member_row)) {
    const std::size_t end = rest.find('\0');
    const Listing* listing = index_.find(rest.substr(0, end));
    if (listing != nullptr) set_member(*listing, UserId(rest.substr(end + 1)), true);
  } else if (name.starts_with(only_world_row)) {
    set_only_world(std::string(bytes));
  } else if (name.starts_with(seat_row)) {
    Result<Seat> seat = unpack<Seat>(bytes);
    if (seat && index_.find(seat->world) != nullptr) reserve(UserId(rest), *std::move(seat));
  }
  // A sound row has just been written again, under its own name.
  if (take_rows().contains(std::string(name))) return {};
  return Error{Code::corrupt, "the lobby's row " + quote(name) + " is malformed"};
}

}  // namespace tenure::game
