// What a game says about presence, chat and feeds. Give it to `Game::set_social`.
//
// These hooks run beside the world, not in it. Their World has the id, the time, the members and a
// generator of its own. Its state has only the keys listed in `reads`, as last committed, and it
// has no players or chunks. A hook may not write. One that refuses or fails changes nothing.
#pragma once

#include <functional>

#include "game/presence_pose.hpp"
#include "game/world.hpp"

namespace tenure::game {

// Of each list here, and of a name in one, in code points.
inline constexpr std::size_t max_social_names = 256;
inline constexpr std::size_t max_social_name_length = 256;
inline constexpr std::size_t max_residents = 4096;
// Of a speed, a height, a radius, and a coordinate that a hook gives.
inline constexpr double max_distance = 1e15;

// What is absent comes from the game's own limits, and then from the [presence] settings.
struct MoveRules {
  std::optional<double> max_speed;
  std::optional<double> floor_y;
  std::optional<double> max_vertical_offset;
};

// Someone who belongs to the world whether or not they are online.
struct Resident {
  std::string id;
  std::optional<UserId> owner;
  Pose pose;
  std::optional<std::string> label;
};

// Everything is optional. An empty kind is none.
struct PresenceRules {
  MoveRules limits;
  std::map<std::string, MoveRules, std::less<>> kinds;
  // A subscriber sees only those within this distance.
  std::optional<double> radius;
  std::vector<std::string> reads;

  // Gives one of `kinds`, or none. `wanted` is what the client asked for.
  std::function<Result<std::string>(World&, const UserId& user, const std::string& wanted)> kind;
  // Where a new session starts.
  std::function<Result<Pose>(World&, const UserId& user, const std::string& kind)> spawn;
  // The lowest `y` at a place. With none, `floor_y` holds.
  std::function<Result<std::optional<double>>(World&, double x, double z)> floor;
  std::function<Result<std::vector<Resident>>(World&)> residents;
};

struct ChatRules {
  std::vector<std::string> reads;
  // Gives the body to send, which may be the one that it was given.
  std::function<Result<std::string>(World&, const UserId& user, const std::string& channel,
                                    const std::string& body)>
      filter;
};

struct SocialRules {
  PresenceRules presence;
  ChatRules chat;
  // The actions whose feeds members may post to.
  std::vector<std::string> feeds;
};

// Throws std::invalid_argument for rules that cannot be used.
void check_social(const SocialRules& rules);

}  // namespace tenure::game
