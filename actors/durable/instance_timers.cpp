// Instance: the alarm, and the timers of the base.
#include "actors/durable/instance.hpp"
#include "storage/replication/environment.hpp"
#include "support/metrics/metrics.hpp"

namespace tenure::actors {
namespace {

// Alarms rung in one go. More wait for the next turn, so that catching up starves no one.
constexpr int alarms_in_a_row = 64;
// An alarm does not ring while this many commits wait: no client holds a ticking world back.
constexpr std::size_t most_unapplied_commits = 2 * replication::Settings().run_entries;
constexpr Millis alarm_deferral{20};
// The wall clock may jump, so a distant alarm is looked at again this often.
constexpr Millis alarm_review{1000};
constexpr Millis worth_a_later_entry{5000};

metrics::Histogram& alarm_delay =
    metrics::histogram("tenure_alarm_delay_seconds", "How late ticks, wakes and timers run.");
// An alarm that means "at once" may be set at any time in the past.
constexpr Millis longest_alarm_delay{60000};

}  // namespace

// Rings what is due by now, and not what falls due meanwhile: a slow tick would never let go.
bool Instance::ring_alarm(Turn& turn, std::optional<Timestamp> due_by) {
  std::optional<Timestamp> due = kind_->alarm();
  const Timestamp now = due ? services_->wall_clock() : 0;
  for (int rung = 0; rung < alarms_in_a_row; ++rung) {
    if (!due || *due > std::min(now, due_by.value_or(now))) return true;
    alarm_delay.observe(Millis(now - std::max(*due, now - longest_alarm_delay.count())));
    Effects effects = new_effects();
    kind_->on_alarm(effects);
    const bool wrote = effects.event || !effects.rows.empty();
    apply(effects, turn);
    const std::optional<Timestamp> was_due = std::exchange(due, kind_->alarm());
    if (wrote || due != was_due) continue;
    // An alarm that stays where it is must not spin.
    alarm_deferred_until_ = services_->steady_clock() + alarm_review;
    return true;
  }
  return false;
}

void Instance::run_timers(Turn& turn) {
  const Millis now = services_->steady_clock();
  if (rows_.unapplied_commits() >= most_unapplied_commits || outbox_.is_full() ||
      services_->pending.used() >= services_->config.limits.pending_bytes) {
    alarm_deferred_until_ = now + alarm_deferral;
    if (wake_at_) wake_at_ = std::max(*wake_at_, alarm_deferred_until_);
  }
  if (now >= alarm_deferred_until_) ring_alarm(turn);
  if (wake_at_ && *wake_at_ <= now) {
    wake_at_.reset();
    wake(turn);
  }
  if (review_subscribers_at_ && *review_subscribers_at_ <= now) {
    Effects effects;
    // A gateway that is still there hears of it, and renews them.
    effects.notices.push_back({.to = subscribers_.stale(now), .delivery = Delivery::lost});
    effects.unconfirmed = true;
    apply(effects, turn);
    lose_subscribers(effects.notices.front().to);
    review_subscribers_at_.reset();
    if (subscribers_.size() > 0) review_subscribers_at_ = now + keep_interval;
  }
}

std::optional<Millis> Instance::next_timer() const {
  std::optional<Millis> soonest = wake_at_;
  keep_earlier(soonest, review_subscribers_at_);
  keep_earlier(soonest, outbox_.retry_at());
  if (!held_replies_.empty()) keep_earlier<Millis>(soonest, held_replies_.front().until);
  if (const std::optional<Timestamp> due = kind_->alarm()) {
    const Timestamp now = services_->wall_clock();
    const Millis wait(std::clamp(*due, now, now + alarm_review.count()) - now);
    keep_earlier<Millis>(soonest,
                         std::max(services_->steady_clock() + wait, alarm_deferred_until_));
  }
  return soonest;
}

void Instance::wake(Turn& turn) {
  Effects effects = new_effects();
  kind_->wake(effects);
  apply(effects, turn);
}

// The index may be early, which costs only an activation, so a world that ticks writes it once.
// Undelivered letters are due at once: a new owner must send them with no client's help.
std::optional<Timestamp> Instance::alarm_to_index() const {
  std::optional<Timestamp> due = outbox_.empty() && !kind_->stays_active() ? kind_->alarm() : 0;
  // But an idle actor puts its entry off, or each new owner would load it for nothing.
  if (is_resting_ && base_.indexed_alarm) {
    const Timestamp soon = services_->wall_clock() + worth_a_later_entry.count();
    std::optional<Timestamp> later = due;
    keep_earlier(later, client_streams_.last_expiry());
    if (*base_.indexed_alarm < soon && later.value_or(soon) >= soon) return later;
  }
  keep_earlier(due, base_.indexed_alarm);
  return due;
}

void Instance::index_alarm(std::optional<Timestamp> due) {
  if (due) due = std::max<Timestamp>(*due, 0);
  if (due == base_.indexed_alarm) return;
  journal_->rows().move_alarm(std::exchange(base_.indexed_alarm, due), due);
}

}  // namespace tenure::actors
