#include "game/presence.hpp"

#include <algorithm>

#include "wire/record.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

// Orders a user's sessions from the longest abandoned to the one in use.
std::pair<bool, Timestamp> recency(const std::pair<const std::string, PresenceRow>& session) {
  return {!session.second.revoked, session.second.last_seen};
}

// True if the row's label or appearance is now different.
bool dress(PresenceRow& row, const SyncRequest& request) {
  const bool new_label = request.label && request.label != row.label;
  const bool new_appearance = !request.appearance.is_null() && request.appearance != row.appearance;
  if (new_label) row.label = request.label;
  if (new_appearance) row.appearance = request.appearance;
  return new_label || new_appearance;
}

Value listed_row(const PresenceRow& row) {
  Map entry{{"user", row.user}, {"pose", row.pose.to_value()}, {"last_seen_at", row.last_seen}};
  if (!row.session.empty()) entry.emplace("session", row.session);
  if (row.label) entry.emplace("label", *row.label);
  if (!row.appearance.is_null()) entry.emplace("appearance", row.appearance);
  return entry;
}

}  // namespace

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
  // Backdated, so that the first move has its full reach.
  row.last_seen = time_ - settings_.movement.max_elapsed.count();
  PresenceRow& placed = sessions[row.session];
  placed = std::move(row);
  return placed;
}

bool Lane::revoke(PresenceRow& row) {
  if (std::exchange(row.revoked, true)) return false;
  touch(row);
  return true;
}

Lane::Synced Lane::sync(const UserId& user, Seq joined, const SyncRequest& request, Timestamp now) {
  const Timestamp time = advance(now);
  Sessions& sessions = users_[user];
  // A user's rows are all of one stay.
  if (!sessions.empty() && sessions.begin()->second.joined != joined) {
    for (const auto& [session, row] : sessions) touch(row);
    sessions.clear();
  }

  const auto found = request.session ? sessions.find(*request.session)
                                     : std::ranges::max_element(sessions, {}, recency);
  const bool is_new = found == sessions.end();
  PresenceRow& row =
      is_new ? spawn(sessions,
                     {.user = user, .session = request.session.value_or(""), .joined = joined})
             : found->second;
  const bool displaced = std::exchange(row.revoked, false);
  for (auto& [session, other] : sessions) {
    if (&other != &row) revoke(other);
  }
  const bool dressed = dress(row, request);

  const Millis elapsed{time - row.last_seen};
  const Pose pose =
      request.pose ? clamp_move(row.pose, *request.pose, elapsed, settings_.movement) : row.pose;
  Change change = pose != row.pose || elapsed != Millis{0} ? Change::pose : Change::none;
  if (is_new || displaced || dressed) change = Change::roster;
  row.pose = pose;
  row.last_seen = time;
  if (change != Change::none) touch(row);
  return {Map{{"pose", pose.to_value()}, {"last_seen_at", time}, {"displaced", displaced}}, change};
}

Value Lane::list(Timestamp now, const JoinedAt& joined_at) const {
  const Timestamp fresh_from = time_at(now) - settings_.fresh_window.count();
  Array rows;
  for (const auto& [user, sessions] : users_) {
    for (const auto& [session, row] : sessions) {
      if (!row.revoked && row.last_seen >= fresh_from && joined_at(user) == row.joined) {
        rows.push_back(listed_row(row));
      }
    }
  }
  Map reply;
  reply.emplace("rows", std::move(rows));
  return reply;
}

Lane::Change Lane::leave(const UserId& user, const std::optional<std::string>& session) {
  const auto found = users_.find(user);
  if (found == users_.end()) return Change::none;
  Change change = Change::none;
  for (auto& [name, row] : found->second) {
    if ((!session || name == *session) && revoke(row)) change = Change::roster;
  }
  return change;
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
  return {};
}

}  // namespace tenure::game
