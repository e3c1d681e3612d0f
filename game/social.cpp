#include "game/social.hpp"

#include <algorithm>

#include "game/text/names.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

void check_distance(const std::string& name, std::optional<double> value, double least) {
  // Written so that NaN fails.
  if (!value || (*value >= least && *value <= max_distance)) return;
  throw std::invalid_argument(name + " must be a number from " + (least == 0 ? "0" : "-1e15") +
                              " to 1e15");
}

void check_move_rules(const std::string& owner, const MoveRules& rules) {
  check_distance("max_speed of " + owner, rules.max_speed, 0);
  check_distance("floor_y of " + owner, rules.floor_y, -max_distance);
  check_distance("max_vertical_offset of " + owner, rules.max_vertical_offset, 0);
}

void check_social_names(const std::string& list, const std::vector<std::string>& names) {
  if (names.size() > max_social_names) {
    throw std::invalid_argument(list + " has more than " + std::to_string(max_social_names) +
                                " entries");
  }
  const auto starts_code_point = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
  for (const std::string& name : names) {
    if (name.empty() || one_line(name) != name ||
        std::cmp_greater(std::ranges::count_if(name, starts_code_point), max_social_name_length)) {
      throw std::invalid_argument(quote(name) + " in " + list + " must be one line of 1 to " +
                                  std::to_string(max_social_name_length) + " characters");
    }
  }
}

}  // namespace

void check_social(const SocialRules& rules) {
  const PresenceRules& presence = rules.presence;
  check_move_rules("presence", presence.limits);
  check_distance("presence.radius", presence.radius, 0);
  std::vector<std::string> kinds;
  for (const auto& [name, limits] : presence.kinds) {
    check_move_rules("the kind " + quote(name), limits);
    kinds.push_back(name);
  }
  if (!kinds.empty() && !presence.kind) {
    throw std::invalid_argument("presence.kinds needs the hook presence.kind, which picks one");
  }
  check_social_names("presence.kinds", kinds);
  check_social_names("presence.reads", presence.reads);
  check_social_names("chat.reads", rules.chat.reads);
  check_social_names("feeds", rules.feeds);
}

}  // namespace tenure::game
