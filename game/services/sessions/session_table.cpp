#include "game/services/sessions/session_table.hpp"

#include <algorithm>

namespace tenure::game {
namespace {

Error connection_replaced() {
  return {Code::session_replaced, "a newer connection has taken this one's place"};
}

}  // namespace

const WorldSession* SessionTable::find(std::string_view user) const {
  const auto found = sessions_.find(user);
  return found == sessions_.end() ? nullptr : &found->second;
}

void SessionTable::set_indexed(const UserId& user, const WorldSession& session, bool indexed) {
  const auto set = [&](std::set<Deadline>& deadlines, const std::optional<Timestamp>& time) {
    if (time && indexed) deadlines.emplace(*time, user);
    if (time && !indexed) deadlines.erase({*time, user});
  };
  set(no_shows_, session.connect_by);
  for (const SessionConnection& connection : session.connections) {
    set(drops_, connection.drops_at);
    if (!connection.dropped) undropped_ = indexed ? undropped_ + 1 : undropped_ - 1;
  }
}

void SessionTable::change(const UserId& user, const std::function<void(WorldSession&)>& edit) {
  WorldSession& session = sessions_.at(user);
  set_indexed(user, session, false);
  edit(session);
  set_indexed(user, session, true);
}

void SessionTable::add(const UserId& user, WorldSession session, Timestamp renew_by) {
  for (SessionConnection& connection : session.connections) {
    if (!connection.dropped) connection.drops_at = renew_by;
  }
  set_indexed(user, session, true);
  invariant(sessions_.emplace(user, std::move(session)).second, "a member has one session");
}

void SessionTable::erase(const UserId& user) {
  set_indexed(user, sessions_.at(user), false);
  sessions_.erase(user);
}

void SessionTable::set_name(const UserId& user, std::string name) {
  sessions_.at(user).name = std::move(name);
}

Result<std::vector<std::string>> SessionTable::check(const ConnectRequest& request,
                                                     SessionRules::Unique unique) const {
  const WorldSession* session = find(request.user);
  std::vector<std::string> replaced;
  if (session == nullptr) return replaced;
  const std::vector<SessionConnection>& all = session->connections;
  if (std::ranges::count(all, request.connection, &SessionConnection::id) > 0) return replaced;
  // Its gateway never heard that it was replaced. With no connection at all, the subscription is
  // older than the game's sessions.
  const bool may_be_older = session->is_adopted && unique == SessionRules::Unique::off;
  if (request.renewed && !all.empty() && !may_be_older) return connection_replaced();

  const auto is_same_client = [&](const SessionConnection& connection) {
    return !request.instance.empty() && connection.instance == request.instance;
  };
  // A client that missed a reply does not have the token that it gave.
  const auto holder = std::ranges::find_if(all, [&](const SessionConnection& connection) {
    return connection.token == request.token || is_same_client(connection);
  });
  // A try that was held up on its way must not displace a later one.
  if (holder != all.end() && is_same_client(*holder) && request.attempt < holder->attempt) {
    return connection_replaced();
  }
  if (unique != SessionRules::Unique::off) {
    if (holder == all.end() && std::ranges::any_of(all, &SessionConnection::is_attached)) {
      if (request.token) return connection_replaced();
      if (unique == SessionRules::Unique::reject) {
        return Error{Code::session_exists,
                     R"(another connection has this seat; close it, or give its "resume_token")"};
      }
    }
    for (const SessionConnection& connection : all) replaced.push_back(connection.id);
  } else if (holder != all.end()) {
    replaced.push_back(holder->id);
  } else if (all.size() >= max_connections_per_session) {
    const auto idle = std::ranges::find_if_not(all, &SessionConnection::is_attached);
    replaced.push_back(idle != all.end() ? idle->id : all.front().id);
  }
  return replaced;
}

std::string SessionTable::attach(const ConnectRequest& request,
                                 const std::vector<std::string>& replaced, std::string new_token) {
  std::string token;
  change(request.user, [&](WorldSession& session) {
    std::vector<SessionConnection>& all = session.connections;
    std::erase_if(all, [&](const SessionConnection& connection) {
      return std::ranges::count(replaced, connection.id) > 0;
    });
    auto own = std::ranges::find(all, request.connection, &SessionConnection::id);
    if (own == all.end()) {
      own = all.insert(own, {.id = request.connection,
                             .token = std::move(new_token),
                             .instance = request.instance,
                             .attempt = request.attempt});
    }
    if (!replaced.empty()) session.is_adopted = false;
    own->dropped = false;
    own->drops_at.reset();
    session.connect_by.reset();
    token = own->token;
  });
  return token;
}

void SessionTable::detach(const UserId& user, const std::string& connection, Timestamp drops_at) {
  if (!sessions_.contains(user)) return;
  change(user, [&](WorldSession& session) {
    const auto own = std::ranges::find(session.connections, connection, &SessionConnection::id);
    if (own != session.connections.end() && !own->dropped) own->drops_at = drops_at;
  });
}

void SessionTable::postpone(const UserId& user, Timestamp until) {
  if (!sessions_.contains(user)) return;
  change(user, [until](WorldSession& session) {
    if (session.connect_by) session.connect_by = std::max(*session.connect_by, until);
    for (SessionConnection& connection : session.connections) {
      if (connection.drops_at) connection.drops_at = std::max(*connection.drops_at, until);
    }
  });
}

bool SessionTable::drop(const UserId& user, Timestamp now) {
  change(user, [now](WorldSession& session) {
    for (SessionConnection& connection : session.connections) {
      if (!connection.drops_at || *connection.drops_at > now) continue;
      connection.drops_at.reset();
      connection.dropped = true;
    }
  });
  return std::ranges::all_of(sessions_.at(user).connections, &SessionConnection::dropped);
}

std::optional<SessionTable::Deadline> SessionTable::next_drop() const {
  return drops_.empty() ? std::nullopt : std::optional(*drops_.begin());
}

std::optional<SessionTable::Deadline> SessionTable::next_no_show() const {
  return no_shows_.empty() ? std::nullopt : std::optional(*no_shows_.begin());
}

}  // namespace tenure::game
