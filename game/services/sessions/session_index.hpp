// SessionIndex: the sessions of one user in all games, and the unique-session policy. No I/O and no
// clock; one thread uses it at a time.
//
// A world claims a session before it admits the user. A claim that replaces another is granted only
// once that one has ended, so the user is never in more worlds than the game allows.
#pragma once

#include "wire/ids.hpp"
#include "wire/value.hpp"

namespace tenure::game {

// The stored form: add fields at the end.
struct IndexedSession {
  enum class State { claimed, granted, seated };

  std::string id;
  std::string game;
  std::string world;
  Timestamp joined_at = 0;
  State state = State::claimed;
  // Its world has been told to end it.
  bool evicted = false;

  static auto fields(auto& self) {
    return std::tie(self.id, self.game, self.world, self.joined_at, self.state, self.evicted);
  }
};

// What a world must be told about one of its sessions.
struct SessionOrder {
  enum class Kind { grant, refuse, evict };

  Kind kind = Kind::grant;
  std::string world;
  std::string session;
  // Of a refusal: a world that the user is in.
  std::string holder;

  bool operator==(const SessionOrder&) const = default;
};

class SessionIndex {
 public:
  using Orders = std::vector<SessionOrder>;

  explicit SessionIndex(std::vector<IndexedSession> stored = {}) : sessions_(std::move(stored)) {}

  // Oldest first.
  const std::vector<IndexedSession>& stored() const { return sessions_; }
  // Those that have begun, as clients see them.
  Array list(const std::optional<std::string>& game) const;

  Orders claim(IndexedSession session, std::size_t per_user, bool replace);
  void begin(IndexedSession session);
  // Also for a claim, and for a session that is not there.
  Orders end(std::string_view id);

 private:
  void grant_claims(const std::string& game, Orders& orders);

  std::vector<IndexedSession> sessions_;
};

}  // namespace tenure::game
