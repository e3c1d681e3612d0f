// The rules for posting to a feed: the newest entries of one action in one world. Pure: any thread.
#pragma once

#include "game/social.hpp"

namespace tenure::game {

inline constexpr std::size_t feed_ring = 20;
// Room for the longest name that a game can list.
inline constexpr std::size_t max_action_bytes = 4 * max_social_name_length;
// As MessagePack.
inline constexpr std::size_t max_feed_entry_bytes = 65536;

// The stored form: add fields at the end.
struct FeedEntry {
  Seq seq;
  UserId user;
  Value entry;
  Timestamp at = 0;

  // {seq, user, entry, at}, and `removed` if it has no user.
  Value to_value() const;

  static auto fields(auto& self) { return std::tie(self.seq, self.user, self.entry, self.at); }
};

// `forbidden` unless the game lists the action, then `bad_request` or `too_large` for the entry.
Status check_post(const SocialRules& rules, const std::string& action, const Value& entry);

}  // namespace tenure::game
