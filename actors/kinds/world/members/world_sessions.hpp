// WorldSessions: what docs/services/sessions.md asks of one world, by the rules of
// game/services/sessions/session_table.hpp. For the world's actor. In a game without sessions it
// stores nothing and changes nothing.
#pragma once

#include "actors/kinds/world/members/claims.hpp"
#include "actors/kinds/world/members/member_relay.hpp"

namespace tenure::actors {

// After an activation, how long gateways have to renew their subscriptions, and players who are
// away to come back. The world may have had no owner for a while, and that must cost no seat.
inline constexpr Millis activation_grace{5000};
// How long a gateway that is out of reach has to renew.
inline constexpr Millis lost_gateway_grace{2000};
// How long a seat is kept after the game has failed to show its player their view.
inline constexpr Millis failed_view_grace{15000};

class WorldSessions {
 public:
  // Makes the outcome a part of the effects, and calls `stepped`.
  using Record = std::function<Result<Value>(const game::Game&, Result<game::Outcome>, Effects&)>;
  // What the world would do in a game without sessions.
  using Plain = std::function<Result<Value>()>;

  // `model` and `rows` must outlive it.
  WorldSessions(game::WorldModel& model, OwnRows& rows, Record record)
      : model_(&model), rows_(&rows), record_(std::move(record)) {}

  // Once the model is loaded.
  Status load(Timestamp now);
  // After every step. `game` is null if it is not served.
  void stepped(const game::Game* game, const game::Step& step, Effects& effects);

  Result<Value> join(const game::Game& game, const UserId& user, std::string_view join_code,
                     Effects& effects, const Plain& plain);
  // world.subscribe. `game` is null if it is not served.
  Result<Value> subscribe(const game::Game* game, const Call& call, Effects& effects,
                          const Plain& plain);
  Value has_session(const Call& call) const;
  Result<Value> send_to_relay(const game::Game& game, const Call& call, Effects& effects);
  Result<Value> subscribe_to_relay(const game::Game& game, const Call& call, Effects& effects);

  Status take_verdict(const Letter& letter, Effects& effects);
  // `leave` makes the letter's user leave.
  Status take_eviction(const Letter& letter, Effects& effects, const Plain& leave);
  // For a world that is being deleted: clears its sessions and claims from their users' indexes.
  void post_all_ended(Effects& effects) const;
  // The connection drops at that time, unless it is renewed first.
  void unsubscribed(SubscriberId id, Timestamp drops_at);

  // After the step to new code: begins a session for each member who lacks one, and names them.
  std::vector<UserId> adopt_members(const game::Game& game, Effects& effects);
  // The world has failed to migrate, so nobody can connect until `restart`.
  void pause(Effects& effects);
  // The world runs again, after a time in which it refused subscriptions. It may make a step.
  void restart(const game::Game& game, Effects& effects);
  bool needs_restart() const { return !table_.empty() || paused_since_; }

  std::optional<Timestamp> alarm(const game::Game& game) const;
  // Does one thing that is due, which may be a step.
  void on_alarm(const game::Game& game, Effects& effects);
  bool stays_active() const { return table_.has_connections() || grace_ends_at_; }

 private:
  struct Attached {
    UserId user;
    std::string connection;
  };

  Result<Value> connect(const game::Game& game, const Call& call, Effects& effects,
                        const Plain& plain);
  Status open_relay(const game::Game& game, const Call& call);
  // For a member whose view has failed, which is no fault of theirs.
  void keep_seat(const game::Game& game, const UserId& user, Effects& effects);
  // Makes a step of changes to the windows, unless there are none.
  void move_windows(const game::Game& game, Patch patch, Effects& effects);
  void begin(const game::Game& game, const UserId& user, Effects& effects, bool is_adopted = false);
  void end(const UserId& user, Effects& effects);
  // Closes the subscriptions of these connections.
  void displace(const std::vector<std::string>& connections, Effects& effects);
  // Who leaves next for want of a connection.
  std::optional<game::SessionTable::Deadline> next_leaver(const game::Game& game) const;
  void save(const UserId& user, Effects& effects) const;

  game::WorldModel* model_;
  OwnRows* rows_;
  Record record_;
  game::SessionTable table_;
  Claims claims_;
  // Null until a member uses it.
  std::unique_ptr<MemberRelay> relay_;
  std::map<SubscriberId, Attached> attached_;
  // The same, by connection.
  std::map<std::string, SubscriberId> subscriber_of_;
  std::optional<game::SessionTable::Deadline> next_seat_expiry_;
  std::optional<Timestamp> grace_ends_at_;
  std::optional<Timestamp> paused_since_;
};

}  // namespace tenure::actors
