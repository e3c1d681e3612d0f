#include "game/services/sessions/session_index.hpp"

#include <algorithm>

namespace tenure::game {

Array SessionIndex::list(const std::optional<std::string>& game) const {
  Array listed;
  for (const IndexedSession& session : sessions_) {
    if (session.state != IndexedSession::State::seated || (game && game != session.game)) continue;
    listed.emplace_back(Map{{"session", session.id},
                            {"game", session.game},
                            {"world", session.world},
                            {"joined_at", session.joined_at}});
  }
  return listed;
}

SessionIndex::Orders SessionIndex::claim(IndexedSession session, std::size_t per_user,
                                         bool replace) {
  std::vector<IndexedSession*> rivals;
  for (IndexedSession& other : sessions_) {
    if (other.game == session.game && !other.evicted) rivals.push_back(&other);
  }
  Orders orders;
  for (std::size_t oldest = 0; oldest < rivals.size() && rivals.size() - oldest >= per_user;
       ++oldest) {
    IndexedSession& rival = *rivals[oldest];
    if (!replace) return {{SessionOrder::Kind::refuse, session.world, session.id, rival.world}};
    rival.evicted = true;
    orders.push_back({SessionOrder::Kind::evict, rival.world, rival.id});
  }
  session.state = IndexedSession::State::claimed;
  grant_claims(sessions_.emplace_back(std::move(session)).game, orders);
  return orders;
}

void SessionIndex::grant_claims(const std::string& game, Orders& orders) {
  const auto is_ending = [&](const IndexedSession& session) {
    return session.game == game && session.evicted;
  };
  if (std::ranges::any_of(sessions_, is_ending)) return;
  for (IndexedSession& session : sessions_) {
    if (session.game != game || session.state != IndexedSession::State::claimed) continue;
    session.state = IndexedSession::State::granted;
    orders.push_back({SessionOrder::Kind::grant, session.world, session.id});
  }
}

void SessionIndex::begin(IndexedSession session) {
  session.state = IndexedSession::State::seated;
  const auto claimed = std::ranges::find(sessions_, session.id, &IndexedSession::id);
  if (claimed != sessions_.end()) {
    session.evicted = claimed->evicted;
    *claimed = std::move(session);
    return;
  }
  sessions_.push_back(std::move(session));
}

SessionIndex::Orders SessionIndex::end(std::string_view id) {
  Orders orders;
  const auto ended = std::ranges::find(sessions_, id, &IndexedSession::id);
  if (ended == sessions_.end()) return orders;
  const std::string game = ended->game;
  sessions_.erase(ended);
  grant_claims(game, orders);
  return orders;
}

}  // namespace tenure::game
