#include "game/services/lobby/lobby.hpp"

#include "wire/text.hpp"

namespace tenure::game {
namespace {

constexpr const char* only_world_row = "o";
constexpr const char* provisional_rows = "p";
constexpr const char* seat_rows = "s";

std::string member_rows(const std::string& world) {
  return 'm' + world + '\0';
}

std::string joined_rows(const UserId& user) {
  return 'w' + user + '\0';
}

Error lobby_at_limit(std::size_t limit, const std::string& things) {
  return {Code::overloaded, "the game's lobby holds its limit of " + std::to_string(limit) + " " +
                                things + "; try again later"};
}

}  // namespace

Lobby::Lobby(RowStore& rows)
    : rows_(&rows), only_world_(rows.get(only_world_row).value_or("")), index_(rows) {
  rows.scan(seat_rows, "", [&](std::string_view user, std::string_view bytes) {
    auto seat = rows.decode<Seat>(user, bytes);
    index_.restore_reserved(seat.world);
    note_seat(UserId(user), std::move(seat));
    return true;
  });
  rows.scan(provisional_rows, "", [&](std::string_view world, std::string_view bytes) {
    provisional_deadlines_.emplace(rows.decode<Timestamp>(world, bytes), world);
    return true;
  });
}

void Lobby::catch_up() {
  const bool was_usable = index_.is_usable();
  for (const Listing& listing : index_.catch_up()) {
    if (was_usable) return;
    set_provisional(listing, true);
    for (const UserId& user : members_of(listing.world)) set_member(listing, user, true);
  }
}

std::vector<UserId> Lobby::members_of(const std::string& world) const {
  std::vector<UserId> users;
  rows_->scan(member_rows(world), "", [&](std::string_view user, std::string_view /*bytes*/) {
    users.emplace_back(user);
    return true;
  });
  return users;
}

std::optional<Listing> Lobby::first_joined(const UserId& user,
                                           const ListingIndex::Test& test) const {
  std::optional<Listing> found;
  std::size_t examined = 0;
  rows_->scan(joined_rows(user), "", [&](std::string_view place, std::string_view /*bytes*/) {
    found = index_.find(place.substr(sortable_bytes));
    if (found && !test(*found)) found.reset();
    return !found && ++examined < max_examined;
  });
  return found;
}

Result<std::optional<Listing>> Lobby::select(const PickRequest& request,
                                             const ListingFilter& filter) const {
  const bool filtered = request.quick && !settings_.singleton;
  const auto suits = [&](const Listing& listing) {
    if (request.refused.contains(listing.world)) return false;
    return !filtered || filter.admits(listing, index_.slots());
  };
  std::optional<Listing> own = first_joined(request.user, [&](const Listing& candidate) {
    return suits(candidate) && !(filtered && candidate.is_private);
  });
  if (own) return own;
  if (const auto seat = seats_.find(request.user); seat != seats_.end()) {
    if (own = index_.find(seat->second.world); suits(own.value())) return own;
  }
  if (!settings_.singleton) {
    return filtered ? index_.fullest_with_room(filter, suits) : index_.first_with_room(suits);
  }
  std::optional<Listing> only = index_.oldest();
  if (!only || (suits(*only) && index_.has_room(*only))) return only;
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
  if (provisional_deadlines_.size() >= settings_.max_seats) {
    return lobby_at_limit(settings_.max_seats, "worlds that are being made");
  }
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
  const Result<std::optional<Listing>> found = select(request, *filter);
  if (!found) return found.error();
  if (*found && rows_->get(member_rows((*found)->world) + request.user)) {
    return Pick{(*found)->world};
  }
  if (seats_.size() >= settings_.max_seats && !seats_.contains(request.user)) {
    return lobby_at_limit(settings_.max_seats, "reserved seats");
  }
  Result<Listing> listing = *found ? **found : draft(request, now);
  if (!listing) return listing.error();
  Pick pick{listing->world, listing->provisional.has_value()};
  if (listing->provisional) {
    if (listing->provisional->founder != request.user) pick.options = listing->provisional->options;
    pick.founder = listing->provisional->founder;
    if (settings_.singleton) set_only_world(pick.world);
    listing->provisional->forgotten_at = now + provisional_lifetime.count();
    put(*found, *listing);
  }
  reserve(request.user, {pick.world, now + seat_lifetime.count()});
  return pick;
}

void Lobby::release(const UserId& user, const std::string& world, bool unmade) {
  if (seated_.contains({world, user})) unseat(user);
  const std::optional<Listing> listing = unmade ? index_.find(world) : std::nullopt;
  if (listing && listing->provisional) forget(*listing);
}

Status Lobby::report(const Value& report) {
  const Result<Listing> listing = parse_listing(report["meta"]);
  if (!listing) return listing.error();
  const std::optional<Listing> known = index_.find(listing->world);
  // An empty private world can be neither listed nor picked. Its next join reports it again.
  const bool is_hidden = listing->is_private && listing->member_count == 0 && !settings_.singleton;
  if (listing->phase == Listing::Phase::closed || is_hidden) {
    if (known) forget(*known);
    if (listing->world == only_world_) set_only_world({});
    return {};
  }
  put(known, *listing);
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
  // The user is copied, because dropping the seat erases its deadline.
  while (!seat_deadlines_.empty() && seat_deadlines_.begin()->first <= now) {
    unseat(UserId(seat_deadlines_.begin()->second));
  }
  while (!provisional_deadlines_.empty() && provisional_deadlines_.begin()->first <= now) {
    forget(index_.find(provisional_deadlines_.begin()->second).value());
  }
}

void Lobby::set_only_world(std::string world) {
  rows_->set(only_world_row, world.empty() ? std::nullopt : std::optional(world));
  only_world_ = std::move(world);
}

void Lobby::set_provisional(const Listing& listing, bool is_listed) {
  if (!listing.provisional) return;
  const Timestamp deadline = listing.provisional->forgotten_at;
  provisional_deadlines_.erase({deadline, listing.world});
  if (is_listed) provisional_deadlines_.emplace(deadline, listing.world);
  rows_->set(provisional_rows + listing.world,
             is_listed ? std::optional(pack(deadline)) : std::nullopt);
}

void Lobby::put(const std::optional<Listing>& before, const Listing& listing) {
  if (before) set_provisional(*before, false);
  set_provisional(listing, true);
  index_.put(before, listing);
}

void Lobby::forget(const Listing& listing) {
  for (auto seat = seated_.lower_bound({listing.world, ""});
       seat != seated_.end() && seat->first == listing.world;) {
    unseat(UserId((seat++)->second));
  }
  for (const UserId& user : members_of(listing.world)) set_member(listing, user, false);
  set_provisional(listing, false);
  index_.erase(listing);
}

void Lobby::set_member(const Listing& listing, const UserId& user, bool is_member) {
  const auto bytes = is_member ? std::optional<std::string>("") : std::nullopt;
  rows_->set(member_rows(listing.world) + user, bytes);
  rows_->set(joined_rows(user) + sortable(listing.created_at) + listing.world, bytes);
}

void Lobby::reserve(const UserId& user, Seat seat) {
  if (seats_.contains(user)) unseat(user);
  index_.add_reserved(seat.world, 1);
  rows_->set(seat_rows + user, pack(seat));
  note_seat(user, std::move(seat));
}

void Lobby::note_seat(const UserId& user, Seat seat) {
  seated_.emplace(seat.world, user);
  seat_deadlines_.emplace(seat.expires_at, user);
  seats_.emplace(user, std::move(seat));
}

void Lobby::unseat(const UserId& user) {
  const Seat& seat = seats_.at(user);
  index_.add_reserved(seat.world, -1);
  seated_.erase({seat.world, user});
  seat_deadlines_.erase({seat.expires_at, user});
  rows_->set(seat_rows + user, std::nullopt);
  seats_.erase(user);
}

}  // namespace tenure::game
