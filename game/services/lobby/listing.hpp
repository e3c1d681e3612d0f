// What a lobby knows of one world, and the filters that clients put on it.
#pragma once

#include "game/world/create_options.hpp"

namespace tenure::game {

// A world that the lobby has named, and that has not reported yet.
struct ProvisionalWorld {
  UserId founder;
  // The founder's fields for world.create.
  Value options;
  Timestamp forgotten_at = 0;

  static auto fields(auto& self) { return std::tie(self.founder, self.options, self.forgotten_at); }
};

struct Listing {
  // Matchmaking tries running worlds before open ones. Stored, so never reorder.
  enum class Phase { running, open, closed };

  std::string world;
  Phase phase = Phase::running;
  bool is_private = false;
  std::optional<std::string> mode;
  std::optional<std::string> label;
  std::vector<std::string> tags;
  std::int64_t member_count = 0;
  Timestamp created_at = 0;
  Timestamp updated_at = 0;
  std::optional<ProvisionalWorld> provisional;
  // Its match has started or its round has closed, so it has no room.
  bool locked = false;

  static auto fields(auto& self) {
    return std::tie(self.world, self.phase, self.is_private, self.mode, self.label, self.tags,
                    self.member_count, self.created_at, self.updated_at, self.provisional,
                    self.locked);
  }
};

// Reads a world's meta.
Result<Listing> parse_listing(const Value& meta);
// As clients see it.
Map show(const Listing& listing, std::int64_t slots);

// An empty filter admits every world.
struct ListingFilter {
  std::optional<std::string> mode;
  // A part of the label. The case of ASCII letters does not count.
  std::optional<std::string> label;
  // The world must have all of them.
  std::vector<std::string> tags;
  bool not_full = false;

  bool admits(const Listing& listing, std::int64_t slots) const;
};

// Reads `mode`, `label`, `tags` and `not_full` of a request.
Result<ListingFilter> parse_listing_filter(const Value& request);

// Six characters of A-Z and 2-9, without I and O.
std::string make_join_code(std::uint64_t random);

}  // namespace tenure::game
