#include "actors/kinds/world/alarms.hpp"

namespace tenure::actors {

std::optional<Timestamp> WorldAlarms::alarm() {
  if (!world_->code.is_running()) {
    has_stood_still_ = true;
    return world_->code.alarm();
  }
  has_stood_still_ = has_stood_still_ && world_->sessions.needs_restart();
  if (has_stood_still_) return 0;
  if (const game::Game* game = world_->code.own()) {
    world_->attendance.follow(*game, [this] { return world_->clock.now(world_->model.time()); });
  }
  std::optional<Timestamp> due = of_rules();
  for (const std::optional<Timestamp> other : {of_sessions(), of_attendance()}) {
    if (other && (!due || *other < *due)) due = other;
  }
  return due ? std::optional(world_->clock.to_wall(*due, world_->model.time())) : std::nullopt;
}

void WorldAlarms::on_alarm(Effects& effects) {
  effects.now = world_->clock.at(effects.now, world_->model.time());
  world_->model.set_backlogged(world_->failures.backlog_for({}).work);
  if (std::optional<game::Outcome> migrated = world_->code.migrate(effects.now)) {
    invariant(world_->record_own(*std::move(migrated), effects).ok(), "a migration has succeeded");
    return adopt_members(effects);
  }
  if (world_->code.is_paused()) return world_->sessions.pause(effects);
  const game::GamePtr game = world_->served(world_->model.game_id());
  if (!game) return;
  if (std::exchange(has_stood_still_, false)) return world_->sessions.restart(*game, effects);
  if (goes_first(of_sessions(), effects.now)) {
    effects.now = before_alarm(effects.now);
    return world_->sessions.on_alarm(*game, effects);
  }
  if (goes_first(of_attendance(), effects.now)) {
    const std::optional<UserId> absent = world_->attendance.on_alarm(*game, effects);
    effects.now = before_alarm(effects.now);
    invariant(!absent || world_->leave(*absent, effects).ok(), "a leave is never refused");
    return;
  }
  invariant(world_->record(*game, world_->model.on_alarm(*game, effects.now), effects).ok(),
            "an alarm is never refused");
}

std::optional<Timestamp> WorldAlarms::of_attendance() const {
  const game::Game* game = world_->code.own();
  return game != nullptr ? world_->attendance.alarm(*game) : std::nullopt;
}

std::optional<Timestamp> WorldAlarms::of_rules() const {
  const game::Game* game = world_->code.own();
  return game != nullptr ? world_->model.alarm(*game) : std::nullopt;
}

std::optional<Timestamp> WorldAlarms::of_sessions() const {
  const game::Game* game = world_->code.own();
  return game != nullptr ? world_->sessions.alarm(*game) : std::nullopt;
}

// Their gateways renew their subscriptions, which so become the sessions' connections.
void WorldAlarms::adopt_members(Effects& effects) {
  for (const UserId& user :
       world_->sessions.adopt_members(*world_->served(world_->model.game_id()), effects)) {
    effects.notices.push_back({.to = world_->audience.views_of(user), .delivery = Delivery::lost});
  }
}

bool WorldAlarms::goes_first(std::optional<Timestamp> due, Timestamp now) const {
  return due && *due <= now && *due < of_rules().value_or(INT64_MAX);
}

Timestamp WorldAlarms::before_alarm(Timestamp now) const {
  const std::optional<Timestamp> due = of_rules();
  return due && *due <= now ? std::max(*due - 1, world_->model.time()) : now;
}

Timestamp WorldAlarms::begin(Effects& effects) {
  const Timestamp now = world_->clock.at(effects.now, world_->model.time());
  effects.now = before_alarm(now);
  world_->model.set_backlogged(world_->failures.backlog_for({}).work);
  return now;
}

}  // namespace tenure::actors
