#include "game/world/seats.hpp"

#include <algorithm>

#include "game/round.hpp"

namespace tenure::game {
namespace {

const Value& away_in(const Value& tree) {
  return tree["public"]["away"];
}

std::optional<Timestamp> seat_expiry_of(const Value& seat) {
  const auto* time = seat["expires_at"].get_if<std::int64_t>();
  return time != nullptr ? std::optional(*time) : std::nullopt;
}

PatchOp set_seat_expiry(const UserId& user, Timestamp time) {
  return {PatchOp::Kind::add, {"public", "away", user, "expires_at"}, time};
}

}  // namespace

bool is_away(const Value& tree, std::string_view user) {
  return away_in(tree).find(user) != nullptr;
}

std::optional<std::pair<Timestamp, UserId>> next_seat_expiry(const Value& tree) {
  std::optional<std::pair<Timestamp, UserId>> first;
  const auto* away = away_in(tree).get_if<Map>();
  if (away == nullptr) return first;
  for (const auto& [user, seat] : *away) {
    const std::optional<Timestamp> time = seat_expiry_of(seat);
    if (time && (!first || *time < first->first)) first = {*time, user};
  }
  return first;
}

bool touches_away(const Patch& patch) {
  return std::ranges::any_of(patch, [](const PatchOp& op) {
    return key_at(op.path, 0) == "public" && (op.path.size() == 1 || key_at(op.path, 1) == "away");
  });
}

void show_away(Transaction& transaction) {
  if (!away_in(transaction.tree().root()).is_null()) return;
  transaction.force(PatchOp::Kind::add, {"public", "away"}, Map{});
}

void clear_away(Transaction& transaction, const UserId& user) {
  if (!is_away(transaction.tree().root(), user)) return;
  transaction.force(PatchOp::Kind::remove, {"public", "away", user});
}

bool seats_are_frozen(const Value& tree) {
  return tree["public"]["match"]["paused"] == Value(true);
}

Patch put_back_seats(const Value& tree, Timestamp since, Timestamp now) {
  Patch patch;
  const auto* away = away_in(tree).get_if<Map>();
  if (away == nullptr) return patch;
  for (const auto& [user, seat] : *away) {
    const std::optional<Timestamp> time = seat_expiry_of(seat);
    const Timestamp lost = now - std::max(since, seat["since"].as<std::int64_t>());
    if (time && lost > 0) patch.push_back(set_seat_expiry(user, saturating_sum(*time, lost)));
  }
  return patch;
}

Patch extend_seat(const Value& tree, const UserId& user, Timestamp until) {
  if (seat_expiry_of(away_in(tree)[user]).value_or(until) >= until) return {};
  return {set_seat_expiry(user, until)};
}

void limit_seats(Transaction& transaction, Timestamp expires_at) {
  const Value away = away_in(transaction.tree().root());
  if (away.is_null()) return;
  for (const auto& [user, seat] : away.as<Map>()) {
    if (seat_expiry_of(seat)) continue;
    transaction.force(PatchOp::Kind::add, {"public", "away", user, "expires_at"}, expires_at);
  }
}

std::optional<Timestamp> reserved_until(const Value& tree, std::string_view user) {
  const Value& reserved = tree["meta"]["reserved"];
  const auto* users = reserved["users"].get_if<Array>();
  if (users == nullptr || std::ranges::find(*users, Value(user)) == users->end()) return {};
  return seat_expiry_of(reserved);
}

}  // namespace tenure::game
