#include "actors/kinds/world/members/attendance.hpp"

#include "wire/record.hpp"

namespace tenure::actors {
namespace {

constexpr std::string_view seen_prefix = "seen/";
// In a row: the member was subscribed when it was written.
constexpr Timestamp still_there = std::numeric_limits<Timestamp>::max();
// Long enough for a page to reload. A match that waits longer deals in those who have gone.
constexpr Timestamp reload_grace = 3000;
constexpr Timestamp save_delay = 1000;

bool attendance_matters(const game::Game& game) {
  const game::Manifest& manifest = game.manifest();
  return !manifest.counts_absent &&
         (manifest.tick_rate > 0 || manifest.singleton || game.play().match);
}

std::string seen_row(std::string_view user) {
  return std::string(seen_prefix).append(user);
}

}  // namespace

void Attendance::follow(const game::Game& game, const std::function<Timestamp()>& now) {
  if (attendance_matters(game) == (book_ != nullptr)) return;
  if (book_) {
    book_.reset();
    return model_->end_ticks_at(still_there);
  }
  book_ = std::make_unique<Book>();
  std::map<UserId, Timestamp, std::less<>> stored;
  rows_->scan(Table::extra, seen_prefix, [&](std::string_view name, auto row) {
    if (!name.starts_with(seen_prefix)) return false;
    const Result<Timestamp> time = unpack<Timestamp>(row.value_or(""));
    if (time) stored.emplace(name.substr(seen_prefix.size()), *time);
    return true;
  });
  const Timestamp time = now();
  for (const Value& name : model_->tree()["members"].as<Array>()) {
    const auto& user = name.as<std::string>();
    const auto row = stored.find(user);
    Member& member = book_->members[user];
    member.stored = row != stored.end() ? row->second : still_there;
    // Nobody can tell when the subscriptions of the last owner ended.
    note(user, member, std::min(member.stored, time));
  }
  // Ticks that were due before the world was left alone are not made up for.
  model_->end_ticks_at(absent_from() < time ? 0 : absent_from());
}

Timestamp Attendance::absent_from() const {
  return book_->subscribers.empty() ? book_->last_seen + timing_->absent_after.count()
                                    : still_there;
}

void Attendance::note(const UserId& user, Member& member, Timestamp now) {
  member.seen_at = now;
  book_->last_seen = std::max(book_->last_seen, now);
  model_->end_ticks_at(absent_from());
  const bool is_current =
      member.subscriptions > 0
          ? member.stored == still_there
          : member.stored <= now && now - member.stored < timing_->absent_after.count() / 4;
  if (is_current) return;
  if (book_->unsaved.empty()) book_->save_by = now + save_delay;
  book_->unsaved.insert(user);
}

void Attendance::saw(const game::Game& game, const UserId& user, Timestamp now) {
  if (!book_ || !model_->is_member(user)) return;
  const bool has_stood_still = absent_from() < now && !book_->members.empty();
  if (has_stood_still && game.manifest().tick_rate > 0) {
    model_->resume_ticks(game, absent_from(), now);
  }
  Member& member = book_->members[user];
  member.has_hung_up = false;
  note(user, member, now);
}

void Attendance::subscribed(const UserId& user, SubscriberId subscriber) {
  if (!book_) return;
  const auto member = book_->members.find(user);
  if (member == book_->members.end()) return;
  book_->subscribers.emplace(subscriber, user);
  ++member->second.subscriptions;
  note(user, member->second, member->second.seen_at);
}

void Attendance::unsubscribed(SubscriberId subscriber, bool has_hung_up, Timestamp now) {
  if (!book_) return;
  const auto gone = book_->subscribers.extract(subscriber);
  if (!gone) return;
  Member& member = book_->members.at(gone.mapped());
  --member.subscriptions;
  member.has_hung_up = has_hung_up;
  note(gone.mapped(), member, now);
}

void Attendance::left(const UserId& user, Effects& effects) {
  if (!book_) return;
  book_->members.erase(user);
  book_->unsaved.erase(user);
  std::erase_if(book_->subscribers, [&](const auto& entry) { return entry.second == user; });
  if (!book_->members.empty()) book_->last_seen = std::max(book_->last_seen, model_->time());
  model_->end_ticks_at(absent_from());
  effects.rows.set(Table::extra, seen_row(user), std::nullopt);
}

void Attendance::save(Effects& effects) {
  if (!book_ || book_->unsaved.empty()) return;
  for (const UserId& user : std::exchange(book_->unsaved, {})) {
    Member& member = book_->members.at(user);
    member.stored = member.subscriptions > 0 ? still_there : member.seen_at;
    effects.rows.set(Table::extra, seen_row(user), pack(member.stored));
  }
}

// A game with sessions has its own rules for those who are gone.
std::optional<std::pair<Timestamp, UserId>> Attendance::next_leaver(const game::Game& game) const {
  if (game.connections().sessions) return std::nullopt;
  const bool awaits_start =
      game.play().match && model_->tree()["public"]["match"]["phase"] == "lobby";
  const bool is_full = game.manifest().singleton && !game.play().match &&
                       (book_->members.size() >= game.manifest().slots || book_->is_clearing);
  if (!awaits_start && !is_full) return std::nullopt;
  std::optional<std::pair<Timestamp, UserId>> first;
  for (const auto& [user, member] : book_->members) {
    if (member.subscriptions > 0) continue;
    Timestamp wait = (is_full ? timing_->unseat_after : timing_->absent_after).count();
    if (awaits_start && member.has_hung_up) wait = std::min(wait, reload_grace);
    if (!first || member.seen_at + wait < first->first) first = {member.seen_at + wait, user};
  }
  return first;
}

std::optional<Timestamp> Attendance::alarm(const game::Game& game) const {
  if (!book_) return std::nullopt;
  if (book_->is_clearing) return 0;
  std::optional<Timestamp> due;
  if (const auto leaver = next_leaver(game)) due = leaver->first;
  if (!book_->unsaved.empty()) due = std::min(book_->save_by, due.value_or(still_there));
  return due;
}

std::optional<UserId> Attendance::on_alarm(const game::Game& game, Effects& effects) {
  std::optional<UserId> leaver;
  if (const auto next = next_leaver(game); next && next->first <= effects.now)
    leaver = next->second;
  book_->is_clearing = leaver && !game.play().match;
  // They may have been moving about or chatting, of which the world itself sees nothing.
  if (leaver && roster_->take_activity(*leaver)) {
    saw(game, *leaver, effects.now);
    leaver.reset();
  }
  save(effects);
  return leaver;
}

}  // namespace tenure::actors
