#include "game/views/interest.hpp"

#include <algorithm>
#include <set>

namespace tenure::game {
namespace {

struct Position {
  double x = 0;
  double y = 0;
  double z = 0;
};

// A flat game may leave out any one of the three.
std::optional<Position> position_of(const Value& entity) {
  const std::optional<double> x = entity["x"].number();
  const std::optional<double> y = entity["y"].number();
  const std::optional<double> z = entity["z"].number();
  if (!x && !y && !z) return std::nullopt;
  return Position{x.value_or(0), y.value_or(0), z.value_or(0)};
}

double squared_distance(const Position& from, const Position& to) {
  const Position way{to.x - from.x, to.y - from.y, to.z - from.z};
  return (way.x * way.x) + (way.y * way.y) + (way.z * way.z);
}

bool is_among(const std::vector<std::string>& keys, std::string_view key) {
  return std::ranges::find(keys, key) != keys.end();
}

void hide_entries(const Value& value, Hidden& hidden, const auto& hides) {
  const auto* entries = value.get_if<Map>();
  if (entries == nullptr) return;
  for (const auto& [id, entry] : *entries) {
    if (hides(id, entry)) hidden.push_back(&entry);
  }
}

}  // namespace

bool is_filtered(const InterestRules& rules, std::string_view key) {
  return is_among(rules.entities, key) || is_among(rules.owned, key) || is_among(rules.linked, key);
}

// A key that the rules name twice goes by the first of: entities, owned, linked.
Hidden hidden_from(const InterestRules& rules, const Value& state, std::string_view user) {
  const std::optional<Position> own = rules.entities.empty() || user.empty()
                                          ? std::nullopt
                                          : position_of(state[rules.entities.front()][user]);
  Hidden hidden;
  std::set<std::string_view> too_far;
  for (const std::string& key : rules.entities) {
    hide_entries(state[key], hidden, [&](const std::string& id, const Value& entity) {
      const std::optional<Position> at = own ? position_of(entity) : std::nullopt;
      const bool near = !at || squared_distance(*at, *own) <= rules.radius * rules.radius;
      if (!near && !rules.linked.empty()) too_far.insert(id);
      return !near;
    });
  }
  for (const std::string& key : rules.owned) {
    if (is_among(rules.entities, key)) continue;
    hide_entries(state[key], hidden,
                 [&](const std::string& id, const Value&) { return user.empty() || id != user; });
  }
  for (const std::string& key : rules.linked) {
    if (is_among(rules.entities, key) || is_among(rules.owned, key)) continue;
    hide_entries(state[key], hidden,
                 [&](const std::string& id, const Value&) { return too_far.contains(id); });
  }
  std::ranges::sort(hidden);
  return hidden;
}

Value without_hidden(const InterestRules& rules, std::string_view key, const Value& value,
                     const Hidden& hidden) {
  if (!is_filtered(rules, key)) return value;
  Map kept;
  if (const auto* entries = value.get_if<Map>()) {
    for (const auto& [id, entry] : *entries) {
      if (!std::ranges::binary_search(hidden, &entry)) kept.emplace_hint(kept.end(), id, entry);
    }
  }
  return kept;
}

Value without_hidden(const InterestRules& rules, const Value& state, const Hidden& hidden) {
  const auto* entries = state.get_if<Map>();
  if (entries == nullptr) return state;
  Map seen;
  for (const auto& [key, value] : *entries) {
    seen.emplace_hint(seen.end(), key, without_hidden(rules, key, value, hidden));
  }
  return seen;
}

}  // namespace tenure::game
