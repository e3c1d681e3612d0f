// FormerPlayers: when the map of a user who has left a world is in memory. The maps are in the
// Tree. One is loaded when a call touches it, and stays only if it then differs from the stored
// one.
#pragma once

#include <functional>
#include <set>

#include "wire/error.hpp"
#include "wire/ids.hpp"

namespace tenure::game {

// The stored maps, as MessagePack.
struct PlayerLoader {
  using Visitor = std::function<Status(std::string_view user, std::string_view bytes)>;

  std::function<Result<std::optional<std::string>>(std::string_view user)> one;
  std::function<Status(const Visitor& visit)> all;
};

struct FormerPlayers {
  PlayerLoader loader;
  // The rules have listed them all, and are likely to again. So none is forgotten from then on.
  bool has_all = false;
  // Loaded by the transaction in progress, and not changed.
  std::set<UserId, std::less<>> borrowed;
  // Since the last snapshot: those that were removed, and what the changed ones weigh.
  std::set<UserId, std::less<>> removed;
  std::size_t changed_bytes = 0;
};

}  // namespace tenure::game
