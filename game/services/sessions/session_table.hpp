// SessionTable: the sessions of one world's members, and the connections of each. No I/O and no
// clock; one thread uses it at a time.
//
// Which connections a session has is stored. Whether one is attached to this activation is not, so
// each that is restored must be renewed in time, or it drops.
#pragma once

#include <set>

#include "game/connections.hpp"

namespace tenure::game {

inline constexpr std::size_t max_connections_per_session = 8;

struct SessionConnection {
  // The same for each renewal of one subscription.
  std::string id;
  std::string token;
  // It is kept for its token, and in case its gateway was only out of reach.
  bool dropped = false;
  // Not stored. When it drops, unless it is attached again first.
  std::optional<Timestamp> drops_at;
  // As in the request that made it.
  std::string instance;
  std::int64_t attempt = 0;

  bool is_attached() const { return !dropped && !drops_at; }
  static auto fields(auto& self) {
    return std::tie(self.id, self.token, self.dropped, self.instance, self.attempt);
  }
};

// The stored form: add fields at the end.
struct WorldSession {
  std::string id;
  // Until its first connection: when the member leaves for want of one.
  std::optional<Timestamp> connect_by;
  // Oldest first.
  std::vector<SessionConnection> connections;
  // For the relay.
  std::optional<std::string> name;
  // It was begun for a member who may have had subscriptions, and none has been replaced since.
  bool is_adopted = false;

  static auto fields(auto& self) {
    return std::tie(self.id, self.connect_by, self.connections, self.name, self.is_adopted);
  }
};

struct ConnectRequest {
  UserId user;
  std::string connection;
  std::optional<std::string> token;
  // The gateway asks, for a subscription that was open before.
  bool renewed = false;
  // The client's own name for all its tries at this seat, or empty, and which of them this is.
  std::string instance;
  std::int64_t attempt = 0;
};

class SessionTable {
 public:
  // Null if there is none. Good until the next change.
  const WorldSession* find(std::string_view user) const;
  bool empty() const { return sessions_.empty(); }
  // Whether any connection has not dropped.
  bool has_connections() const { return undropped_ > 0; }

  // For a user who has none. Its connections drop at `renew_by`.
  void add(const UserId& user, WorldSession session, Timestamp renew_by = 0);
  // The rest take a user who has a session.
  void erase(const UserId& user);
  void set_name(const UserId& user, std::string name);

  // The connections that this one would replace; or `session_exists` or `session_replaced`.
  Result<std::vector<std::string>> check(const ConnectRequest& request,
                                         SessionRules::Unique unique) const;
  // With what `check` gave. Gives the connection's token, which is `new_token` if it is new.
  std::string attach(const ConnectRequest& request, const std::vector<std::string>& replaced,
                     std::string new_token);
  // Does nothing if the connection has been replaced, or the session has ended.
  void detach(const UserId& user, const std::string& connection, Timestamp drops_at);
  // No drop that is pending, and no leave for want of a first connection, comes before `until`.
  void postpone(const UserId& user, Timestamp until);

  using Deadline = std::pair<Timestamp, UserId>;
  std::optional<Deadline> next_drop() const;
  // Drops the user's connections that are due. Returns whether that leaves none.
  bool drop(const UserId& user, Timestamp now);
  // The earliest `connect_by`.
  std::optional<Deadline> next_no_show() const;

 private:
  // Runs `edit` with the session out of the indexes.
  void change(const UserId& user, const std::function<void(WorldSession&)>& edit);
  void set_indexed(const UserId& user, const WorldSession& session, bool indexed);

  std::map<UserId, WorldSession, std::less<>> sessions_;
  std::set<Deadline> drops_;
  std::set<Deadline> no_shows_;
  std::size_t undropped_ = 0;
};

}  // namespace tenure::game
