#include "actors/presence/lane.hpp"

#include "game/presence.hpp"

namespace tenure::actors {
namespace {

using Change = game::Lane::Change;

// With no poses waiting to be saved, a lane that is in use still looks for idle rows this often.
constexpr Millis reap_interval{10000};

// A commit writes the changed rows straight into the snapshot, so a step has nothing to fold.
class LaneKind final : public Kind {
 public:
  LaneKind(const config::Presence& settings, std::shared_ptr<Roster> roster)
      : save_interval_(settings.save_interval),
        roster_(std::move(roster)),
        lane_({{settings.max_speed, settings.floor_y, settings.max_vertical_offset,
                settings.max_elapsed},
               settings.fresh_window,
               settings.idle_cutoff}) {}

  Traits traits() const override { return {}; }

  Status restore(std::string_view part, std::string_view bytes) override {
    return lane_.restore(part, bytes);
  }

  Result<Value> handle(const Call& call, Effects& effects) override {
    const Result<Seq> joined = roster_->require(call.user);
    if (!joined) return joined.error();
    if (call.op == "presence.sync") return sync(call, *joined, effects);
    if (call.op == "presence.list") return lane_.list(effects.now, joined_at());
    if (call.op == "presence.leave") return leave(call, effects);
    return unknown_op(call.op);
  }

  void wake(Effects& effects) override {
    if (lane_.reap(effects.now, joined_at()).more) effects.wake_in = Millis{0};
    save(effects);
  }

 private:
  game::Lane::JoinedAt joined_at() const {
    return [this](const UserId& user) { return roster_->joined_at(user); };
  }

  Result<Value> sync(const Call& call, Seq joined, Effects& effects) {
    const Result<game::SyncRequest> request = game::parse_sync(call.input);
    if (!request) return request.error();
    game::Lane::Synced synced = lane_.sync(call.user, joined, *request, effects.now);
    const bool gated = save_interval_ == Millis{0};
    // A key's row is committed with the call, so the call's own effect must be too.
    if (synced.change == Change::roster || gated || !call.key.empty()) {
      save(effects);
    } else {
      effects.unconfirmed = true;
    }
    effects.wake_in = gated ? reap_interval : save_interval_;
    return std::move(synced.reply);
  }

  Result<Value> leave(const Call& call, Effects& effects) {
    const Result<std::optional<std::string>> session = game::parse_leave(call.input);
    if (!session) return session.error();
    if (lane_.leave(call.user, *session) != Change::none) save(effects);
    return Map{};
  }

  void save(Effects& effects) {
    if (!lane_.has_changes()) return;
    effects.event.emplace();
    for (game::Lane::Write& write : lane_.take_changes()) {
      effects.rows.set(Table::snapshot, write.name, std::move(write.bytes));
    }
  }

  Millis save_interval_;
  std::shared_ptr<Roster> roster_;
  game::Lane lane_;
};

}  // namespace

std::unique_ptr<Kind> make_lane(const config::Presence& settings, std::shared_ptr<Roster> roster) {
  return std::make_unique<LaneKind>(settings, std::move(roster));
}

}  // namespace tenure::actors
