#include "game/services/presence/lane.hpp"

#include <algorithm>

#include "wire/record.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

// Orders a user's sessions from the longest abandoned to the one in use.
auto recency(const std::pair<const std::string, PresenceRow>& session) {
  const PresenceRow& row = session.second;
  return std::tuple(!row.revoked, row.stands_by, row.last_seen);
}

// True if the row's label, appearance or kind is now different.
bool dress(PresenceRow& row, const SyncRequest& request, const Ruling& ruling) {
  const bool new_label = request.label && request.label != row.label;
  const bool new_appearance = !request.appearance.is_null() && request.appearance != row.appearance;
  const bool new_kind = row.kind != ruling.kind || row.wanted_kind != ruling.wanted;
  if (new_label) row.label = request.label;
  if (new_appearance) row.appearance = request.appearance;
  row.kind = ruling.kind;
  row.wanted_kind = ruling.wanted;
  row.decided_at = ruling.version;
  return new_label || new_appearance || new_kind;
}

}  // namespace

Map PresenceRow::listed() const {
  Map entry{{"user", user}, {"pose", pose.to_value()}, {"last_seen_at", last_seen}};
  if (!session.empty()) entry.emplace("session", session);
  if (label) entry.emplace("label", *label);
  if (!appearance.is_null()) entry.emplace("appearance", appearance);
  if (!kind.empty()) entry.emplace("kind", kind);
  return entry;
}

std::string PresenceRow::name() const {
  return std::to_string(user.size()) + ":" + user + session;
}

// While the clock is behind the stamps, as after a failover, time goes on from the newest stamp at
// the clock's pace. Waiting for the clock instead would freeze every player until it caught up.
Timestamp Lane::time_at(Timestamp now) const {
  return now >= time_ ? now : time_ + std::max<Timestamp>(now - last_now_, 0);
}

Timestamp Lane::advance(Timestamp now) {
  time_ = time_at(now);
  last_now_ = now;
  return time_;
}

PresenceRow& Lane::spawn(Sessions& sessions, PresenceRow row) {
  while (sessions.size() >= max_sessions_per_user) {
    const auto oldest = std::ranges::min_element(sessions, {}, recency);
    touch(oldest->second);
    sessions.erase(oldest);
  }
  PresenceRow& placed = sessions[row.session];
  placed = std::move(row);
  return placed;
}

bool Lane::revoke(PresenceRow& row) {
  if (std::exchange(row.revoked, true)) return false;
  touch(row);
  return true;
}

const PresenceRow* Lane::leader(const Sessions& sessions, Timestamp now) const {
  const auto precedence = [](const PresenceRow& row) { return std::pair(row.claim, !row.revoked); };
  const PresenceRow* best = nullptr;
  for (const auto& [session, row] : sessions) {
    if ((row.revoked && !row.stands_by) || stale_in(row, now) <= Millis{0}) continue;
    if (best == nullptr || precedence(row) > precedence(*best)) best = &row;
  }
  return best;
}

// Decides whether a row that has just been stamped is listed. True if its standing has changed.
bool Lane::contend(Sessions& sessions, PresenceRow& row, std::optional<bool> claim, Timestamp now) {
  const auto before = std::tuple(row.revoked, row.claim, row.stands_by);
  row.stands_by = claim.has_value();
  if (claim.value_or(true)) {
    row.revoked = false;
    for (const auto& [session, other] : sessions) {
      if (&other != &row) row.claim = std::max(row.claim, other.claim + 1);
    }
  }
  row.revoked = leader(sessions, now) != &row;
  for (auto& [session, other] : sessions) {
    if (&other != &row && !row.revoked) revoke(other);
  }
  return before != std::tuple(row.revoked, row.claim, row.stands_by);
}

const PresenceRow* Lane::row_for(const UserId& user, Seq joined,
                                 const std::optional<std::string>& session) const {
  const auto known = users_.find(user);
  if (known == users_.end()) return nullptr;
  const Sessions& sessions = known->second;
  const auto found =
      session ? sessions.find(*session) : std::ranges::max_element(sessions, {}, recency);
  return found == sessions.end() || found->second.joined != joined ? nullptr : &found->second;
}

// A new row's first move has its full reach.
Millis Lane::elapsed(const PresenceRow* row, Timestamp now) const {
  return row == nullptr ? settings_.movement.max_elapsed : Millis{time_at(now) - row->last_seen};
}

Lane::Synced Lane::sync(const UserId& user, Seq joined, const SyncRequest& request,
                        const Ruling& ruling, Timestamp now) {
  const PresenceRow* known = row_for(user, joined, request.session);
  const Millis waited = elapsed(known, now);
  const Timestamp time = advance(now);
  Sessions& sessions = users_[user];
  // A user's rows are all of one stay.
  if (!sessions.empty() && sessions.begin()->second.joined != joined) {
    for (const auto& [session, row] : sessions) touch(row);
    sessions.clear();
  }

  PresenceRow& row =
      known != nullptr
          ? sessions.at(known->session)
          : spawn(sessions, {user, request.session.value_or(""), joined, ruling.spawn});
  const bool was_revoked = row.revoked;
  row.last_seen = time;
  // Among equal claims, a newcomer is the one that waits.
  if (known == nullptr) row.revoked = true;
  const bool has_new_standing = contend(sessions, row, request.claim, now);
  const bool displaced = request.claim ? row.revoked : was_revoked;
  const bool dressed = dress(row, request, ruling);

  const Pose pose =
      request.pose ? clamp_move(row.pose, *request.pose, waited, ruling.limits) : row.pose;
  const bool refresh_due =
      waited != Millis{0} && Millis{time - row.stored_seen} >= settings_.keep_alive_refresh;
  Change change = pose != row.pose || refresh_due ? Change::pose : Change::none;
  const bool arrives = known == nullptr || has_new_standing || waited > settings_.fresh_window;
  if (arrives || dressed) change = Change::roster;
  row.pose = pose;
  if (change != Change::none) {
    row.stored_seen = time;
    touch(row);
  }
  if (request.quiet && !displaced) return {{}, change};
  Map reply{{"pose", pose.to_value()}, {"last_seen_at", time}, {"displaced", displaced}};
  if (!row.kind.empty()) reply.emplace("kind", row.kind);
  return {std::move(reply), change};
}

const PresenceRow* Lane::listed(const UserId& user, std::optional<Seq> joined,
                                Timestamp now) const {
  const auto known = users_.find(user);
  const PresenceRow* row = known != users_.end() ? leader(known->second, now) : nullptr;
  return row != nullptr && row->joined == joined ? row : nullptr;
}

std::vector<const PresenceRow*> Lane::listed(Timestamp now, const JoinedAt& joined_at) const {
  std::vector<const PresenceRow*> rows;
  for (const auto& [user, sessions] : users_) {
    if (const PresenceRow* row = listed(user, joined_at(user), now)) rows.push_back(row);
  }
  return rows;
}

Value Lane::list(Timestamp now, const JoinedAt& joined_at) const {
  Array rows;
  for (const PresenceRow* row : listed(now, joined_at)) rows.emplace_back(row->listed());
  Map reply;
  reply.emplace("rows", std::move(rows));
  return reply;
}

Millis Lane::stale_in(const PresenceRow& row, Timestamp now) const {
  return settings_.fresh_window - elapsed(&row, now) + Millis{1};
}

Lane::Change Lane::leave(const UserId& user, const std::optional<std::string>& session) {
  const auto found = users_.find(user);
  if (found == users_.end()) return Change::none;
  Change change = Change::none;
  for (auto& [name, row] : found->second) {
    if (session && name != *session) continue;
    const bool stood_by = std::exchange(row.stands_by, false);
    if (!revoke(row) && !stood_by) continue;
    touch(row);
    change = Change::roster;
  }
  return change;
}

// A user's only session stays listed until it is stale, so that a short drop does not show.
Lane::Change Lane::disconnect(const UserId& user, const std::string& session, Timestamp now) {
  const auto found = users_.find(user);
  if (found == users_.end() || !found->second.contains(session)) return Change::none;
  PresenceRow& row = found->second.at(session);
  if (!row.stands_by) return Change::none;
  const bool was_listed = leader(found->second, now) == &row;
  row.stands_by = false;
  row.revoked = true;
  if (was_listed && leader(found->second, now) == nullptr) {
    for (auto& [name, other] : found->second) revoke(other);
    row.revoked = false;
  }
  touch(row);
  return Change::roster;
}

Lane::Reaped Lane::reap(Timestamp now, const JoinedAt& joined_at) {
  const Timestamp keep_from = advance(now) - settings_.idle_cutoff.count();
  std::vector<const PresenceRow*> due;
  for (const auto& [user, sessions] : users_) {
    const std::optional<Seq> joined = joined_at(user);
    for (const auto& [session, row] : sessions) {
      if (row.last_seen < keep_from || joined != row.joined) due.push_back(&row);
    }
  }
  const bool more = due.size() > max_reaped_rows;
  if (more) {
    std::ranges::nth_element(due, due.begin() + max_reaped_rows, {}, &PresenceRow::last_seen);
    due.resize(max_reaped_rows);
  }
  for (const PresenceRow* row : due) {
    touch(*row);
    const auto user = users_.find(row->user);
    user->second.erase(user->second.find(row->session));
    if (user->second.empty()) users_.erase(user);
  }
  return {due.empty() ? Change::none : Change::roster, more};
}

std::vector<Lane::Write> Lane::take_changes() {
  std::vector<Write> writes;
  writes.reserve(dirty_.size());
  for (const auto& [user, session] : dirty_) {
    Write write{.name = PresenceRow{.user = user, .session = session}.name()};
    if (const auto found = users_.find(user);
        found != users_.end() && found->second.contains(session)) {
      write.bytes = pack(found->second.at(session));
    }
    writes.push_back(std::move(write));
  }
  dirty_.clear();
  return writes;
}

Status Lane::restore(std::string_view name, std::string_view bytes) {
  Result<PresenceRow> row = unpack<PresenceRow>(bytes);
  // A NaN would pass every comparison of the speed clamp.
  if (!row || row->name() != name || !row->pose.is_finite()) {
    return Error{Code::corrupt, "the stored presence row " + quote(name) + " is malformed"};
  }
  time_ = std::max(time_, row->last_seen);
  last_now_ = time_;
  PresenceRow& placed = users_[row->user][row->session];
  placed = std::move(*row);
  placed.stored_seen = placed.last_seen;
  return {};
}

}  // namespace tenure::game
