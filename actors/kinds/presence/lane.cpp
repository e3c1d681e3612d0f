#include "actors/kinds/presence/lane.hpp"

#include "actors/kinds/addresses.hpp"
#include "actors/kinds/declare.hpp"
#include "actors/kinds/user_traces.hpp"
#include "actors/kinds/world/members/beside_world.hpp"
#include "actors/kinds/world/members/roster_listeners.hpp"
#include "game/services/presence/broadcast.hpp"
#include "game/services/presence/hooks.hpp"
#include "wire/fields.hpp"

namespace tenure::actors {
namespace {

using Change = game::Lane::Change;
using UserSession = std::pair<UserId, std::string>;

constexpr Millis longest_reap_interval{60000};

// A time at most some way ahead. If it seems further, the clock has gone back, and it is due.
class LaneDeadline {
 public:
  void set(Timestamp now, Millis wait) { span_ = {now, now + wait.count()}; }
  void clear() { span_.reset(); }
  bool is_set() const { return span_.has_value(); }

  // 0 if it is not set.
  Millis left(Timestamp now) const {
    const bool waiting = span_ && now >= span_->first && now < span_->second;
    return Millis{waiting ? span_->second - now : 0};
  }
  // How long it has been due. 0 if it is not set.
  Millis overdue(Timestamp now) const {
    return Millis{span_ ? std::max<Timestamp>(now - span_->second, 0) : 0};
  }
  bool is_due(Timestamp now) const { return is_set() && left(now) == Millis{0}; }

 private:
  std::optional<std::pair<Timestamp, Timestamp>> span_;
};

// A commit writes the changed rows straight into the snapshot, so a step has nothing to fold.
class LaneKind final : public DeclaredKind {
 public:
  static Result<std::unique_ptr<Kind>> make(const KindContext& context) {
    return BesideWorld::make<LaneKind>(context);
  }

  LaneKind(const KindContext& context, BesideWorld world)
      : DeclaredKind(context),
        world_(std::move(world)),
        lane_({{settings().max_speed, settings().floor_y, settings().max_vertical_offset,
                settings().max_elapsed},
               settings().fresh_window,
               settings().idle_cutoff,
               // Well inside the window, so that nobody flickers on a new owner.
               settings().save_interval == Millis{0} ? Millis{0} : settings().fresh_window / 4}),
        listeners_(world_.roster, context.activation.wake),
        wake_(context.activation.wake) {}

  Status restore(std::string_view part, std::string_view bytes) override {
    reap_at_ = 0;
    return lane_.restore(part, bytes);
  }

  // Clients' operations are for members.
  Result<Value> serve(const Operation& operation, const Call& call, Effects& effects) override {
    if (operation.access == Access::engine) return DeclaredKind::serve(operation, call, effects);
    const Result<Seq> joined = world_.roster->require(call.user);
    if (!joined) return joined.error();
    caller_joined_ = *joined;
    if (const Status found = find_game(effects.now); !found) return found.error();
    Result<Value> reply = DeclaredKind::serve(operation, call, effects);
    schedule(effects);
    return reply;
  }

  Result<Value> sync(const Call& call, Effects& effects) {
    const Result<game::SyncRequest> request = game::parse_sync(call.input);
    if (!request) return request.error();
    const Result<game::Ruling> ruling =
        hooks_->rule(lane_, call.user, caller_joined_, *request, effects.now);
    if (!ruling) return ruling.error();
    game::Lane::Synced synced =
        lane_.sync(call.user, caller_joined_, *request, *ruling, effects.now);
    // A key's row is committed with the call, so the call's own effect must be too.
    if (synced.change == Change::roster || settings().save_interval == Millis{0} ||
        !call.key.empty()) {
      save(effects);
    } else {
      effects.unconfirmed = true;
      if (!save_at_.is_set()) save_at_.set(effects.now, settings().save_interval);
    }
    if (!reap_at_) reap_later(effects.now);
    show(call.user, caller_joined_, effects.now);
    return std::move(synced.reply);
  }

  Result<Value> leave(const Call& call, Effects& effects) {
    const Result<std::optional<std::string>> session = game::parse_session(call.input);
    if (!session) return session.error();
    const bool left = lane_.leave(call.user, *session) != Change::none;
    if (left) save(effects);
    show(call.user, caller_joined_, effects.now);
    return Map{{"left", left}};
  }

  // The first frame comes with the next tick, so that those who subscribe together share it.
  Result<Value> subscribe(const Call& call, Effects& effects) {
    Fields fields(call.input);
    const bool packed = fields.optional_flag("packed").value_or(false);
    if (const Status read = fields.status(); !read) return read.error();
    const Result<std::optional<std::string>> session = game::parse_session(call.input);
    if (!session) return session.error();
    if (!broadcast_) start_broadcast(effects.now);
    const SubscriberId subscriber = effects.subscriber.value();
    if (*session && sessions_.try_emplace(subscriber, call.user, **session).second) {
      subscribed_.emplace(call.user, **session);
    }
    if (packed) want_packed_.insert(subscriber);
    listeners_.add(subscriber, call.user, caller_joined_, effects);
    broadcast_->add_viewer(subscriber.value, call.user, packed);
    return Map{{"tick", settings().tick.count()}};
  }

  Value list(const Call& /*call*/, const Effects& effects) {
    return lane_.list(effects.now, joined_at());
  }

  Result<Value> residents(const Call& /*call*/, const Effects& effects) {
    return hooks_->residents(effects.now, [&](const UserId& user) {
      return lane_.listed(user, world_.roster->joined_at(user), effects.now) != nullptr;
    });
  }

  Value export_page(const Call& call, const Effects& effects) {
    return Map{{"items", list(call, effects)["rows"]}};
  }

  bool is_of_game(std::string_view game) const override { return world_.roster->is_of_game(game); }

  Result<Value> export_user(const Call& call, const Occasion& occasion) override {
    const Value listed = lane_.list(occasion.now, joined_at());
    for (Value row : listed["rows"].as<Array>()) {
      if (row["user"] != Value(call.user)) continue;
      row.as<Map>().emplace("world", call.actor.partition);
      return row;
    }
    return Map{};
  }

  // The user has left the world by now, so their rows are of a stay that has ended.
  Result<Value> forget_user(const Call& /*call*/, Effects& effects) override {
    while (lane_.reap(effects.now, joined_at()).more) continue;
    save(effects);
    return Map{};
  }

  void unsubscribed(SubscriberId subscriber) override {
    listeners_.remove(subscriber);
    want_packed_.erase(subscriber);
    if (auto named = sessions_.extract(subscriber)) {
      subscribed_.erase(subscribed_.find(named.mapped()));
      disconnected_.insert(std::move(named.mapped()));
      wake_();
    }
    if (broadcast_) broadcast_->remove_viewer(subscriber.value);
    if (!listeners_.empty()) return;
    broadcast_.reset();
    stale_at_.clear();
  }

  void wake(Effects& effects) override {
    const Timestamp now = effects.now;
    listeners_.close_departed(effects);
    hand_over(effects);
    const std::uint64_t departures = world_.roster->departures();
    const bool someone_left = std::exchange(departures_seen_, departures) != departures;
    if (someone_left) reap(effects);
    if (broadcast_ && (someone_left || stale_at_.is_due(now))) show_all(now);
    // With no subscribers, this may be the wake before eviction.
    if (!broadcast_ || save_at_.is_due(now)) save(effects);
    if (broadcast_ && broadcast_->has_news() && next_frame_.left(now) == Millis{0}) push(effects);
    schedule(effects);
  }

  std::optional<Timestamp> alarm() const override { return reap_at_; }

  void on_alarm(Effects& effects) override {
    reap(effects);
    if (broadcast_) show_all(effects.now);
    schedule(effects);
  }

 private:
  const config::Presence& settings() const { return world_.node->config.presence; }

  game::Lane::JoinedAt joined_at() const {
    return [this](const UserId& user) { return world_.roster->joined_at(user); };
  }

  // Not in the constructor: a lane may be activated before its world exists.
  Status find_game(Timestamp now) {
    const std::uint64_t generation = world_.node->games.generation();
    if (generation == generation_) return {};
    const Result<game::GamePtr> game = world_.game();
    if (!game) return game.error();
    generation_ = generation;
    const game::GamePtr earlier = std::exchange(game_, *game);
    if (earlier == game_) return {};
    const game::PresenceRules& rules = game_->social().presence;
    hooks_ = std::make_unique<game::PresenceHooks>(rules, world_.hook_host(rules.reads));
    if (broadcast_ && earlier->social().presence.radius != rules.radius) start_broadcast(now);
    return {};
  }

  void start_broadcast(Timestamp now) {
    broadcast_ = std::make_unique<game::Broadcast>(game_->social().presence.radius);
    show_all(now);
    for (const auto& [id, stay] : listeners_.stays()) {
      broadcast_->add_viewer(id.value, stay.first, want_packed_.contains(id));
    }
  }

  // Sessions whose last subscription has ended make way for those that stand by.
  void hand_over(Effects& effects) {
    bool has_changed = false;
    for (const UserSession& gone : std::exchange(disconnected_, {})) {
      const auto& [user, session] = gone;
      if (subscribed_.contains(gone)) continue;
      if (lane_.disconnect(user, session, effects.now) == Change::none) continue;
      has_changed = true;
      show(user, world_.roster->joined_at(user), effects.now);
    }
    if (has_changed) save(effects);
  }

  void show(const UserId& user, std::optional<Seq> joined, Timestamp now) {
    if (!broadcast_) return;
    const game::PresenceRow* row = lane_.listed(user, joined, now);
    broadcast_->update(user, row);
    if (row == nullptr) return;
    // A row that has stood by may be older than all that were listed.
    const Millis fresh_for = lane_.stale_in(*row, now);
    if (!stale_at_.is_set() || fresh_for < stale_at_.left(now)) stale_at_.set(now, fresh_for);
  }

  void show_all(Timestamp now) {
    const std::vector<const game::PresenceRow*> rows = lane_.listed(now, joined_at());
    broadcast_->update_all(rows);
    stale_at_.clear();
    if (rows.empty()) return;
    const game::PresenceRow* oldest = std::ranges::min(rows, {}, &game::PresenceRow::last_seen);
    stale_at_.set(now, std::max(lane_.stale_in(*oldest, now), settings().tick));
  }

  void push(Effects& effects) {
    bool only_poses = effects.notices.empty();
    for (game::Broadcast::Frame& frame : broadcast_->take_frames()) {
      only_poses = only_poses && !frame.changes_roster;
      Notice notice{.event = frame.is_snapshot ? "snapshot" : "presence",
                    .body = std::move(frame.body),
                    .delivery = Delivery::droppable};
      for (const std::uint64_t viewer : frame.to) notice.to.push_back(SubscriberId{viewer});
      effects.notices.push_back(std::move(notice));
    }
    effects.unconfirmed = only_poses && settings().save_interval != Millis{0};
    // A frame that is a little late does not put off the next, or the rate would sag.
    const Millis late = next_frame_.overdue(effects.now);
    next_frame_.set(effects.now,
                    settings().tick - (late <= settings().tick / 4 ? late : Millis{0}));
  }

  void schedule(Effects& effects) const {
    const auto wake_for = [&](const LaneDeadline& deadline) {
      const Millis left = deadline.left(effects.now);
      effects.wake_in = std::min(effects.wake_in.value_or(left), left);
    };
    if (save_at_.is_set()) wake_for(save_at_);
    if (stale_at_.is_set()) wake_for(stale_at_);
    if (broadcast_ && broadcast_->has_news()) wake_for(next_frame_);
  }

  void reap_later(Timestamp now) {
    reap_at_ = now + std::min(settings().idle_cutoff, longest_reap_interval).count();
  }

  void reap(Effects& effects) {
    const game::Lane::Reaped reaped = lane_.reap(effects.now, joined_at());
    if (reaped.change != Change::none) save(effects);
    if (lane_.empty()) {
      reap_at_.reset();
    } else if (reaped.more) {
      reap_at_ = effects.now + 1;
    } else {
      reap_later(effects.now);
    }
  }

  void save(Effects& effects) {
    save_at_.clear();
    if (!lane_.has_changes()) return;
    effects.event.emplace();
    for (game::Lane::Write& write : lane_.take_changes()) {
      effects.rows.set(Table::snapshot, write.name, std::move(write.bytes));
    }
  }

  BesideWorld world_;
  game::Lane lane_;
  // The step at which the user of the call in hand joined.
  Seq caller_joined_;
  // As of that generation of the catalog.
  game::GamePtr game_;
  std::uint64_t generation_ = 0;
  std::unique_ptr<game::PresenceHooks> hooks_;
  std::optional<Timestamp> reap_at_;
  LaneDeadline save_at_;
  std::uint64_t departures_seen_ = 0;

  RosterListeners listeners_;
  std::function<void()> wake_;
  std::set<SubscriberId> want_packed_;
  // The sessions that subscriptions name, and those that have lost one since the last wake.
  std::map<SubscriberId, UserSession> sessions_;
  std::multiset<UserSession> subscribed_;
  std::set<UserSession> disconnected_;
  // Only while there are subscribers.
  std::unique_ptr<game::Broadcast> broadcast_;
  LaneDeadline next_frame_;
  LaneDeadline stale_at_;
};

Trace find_in_lane(UserTraces& traces, const ActorId& /*lane*/, const Rows& rows) {
  return traces.in_tables(rows, {Table::snapshot});
}

std::string describe_presence(const ActorId& actor) {
  return "the presence lane of " + quote(actor.partition);
}

ActorId address_presence(Addressing& request) {
  return {kinds::presence, request.id("world")};
}

}  // namespace

const KindSpec* presence_kind() {
  using enum Mode;
  using enum Access;
  static const KindSpec spec = declare_kind<LaneKind>(
      kinds::presence, describe_presence, address_presence,
      {
          {"presence.sync", write, user, &LaneKind::sync, {.pace = Pace::quiet}},
          {"presence.leave", write, user, &LaneKind::leave},
          {"presence.list", read, user, &LaneKind::list},
          {"presence.residents", read, user, &LaneKind::residents},
          {"presence.subscribe", subscription, user, &LaneKind::subscribe},
          {calls::export_page, read, engine, &LaneKind::export_page},
      },
      {},
      {.with_world = WithWorld{"presence"},
       .user_data = UserData{"presence", find_in_lane, false},
       .takes_streams = true,
       .may_store_nothing = true});
  return &spec;
}

}  // namespace tenure::actors
