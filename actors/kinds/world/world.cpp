#include "actors/kinds/world/world.hpp"

#include "actors/kinds/addresses.hpp"
#include "actors/kinds/sessions/addresses.hpp"
#include "actors/kinds/world/creation.hpp"
#include "actors/kinds/world/launch.hpp"
#include "actors/kinds/world/members/attendance.hpp"
#include "actors/kinds/world/members/world_sessions.hpp"
#include "actors/kinds/world/messages.hpp"
#include "actors/kinds/world/recorder.hpp"
#include "actors/kinds/world/tombstone.hpp"
#include "actors/kinds/world/views/reader.hpp"
#include "actors/kinds/world/world_code.hpp"
#include "actors/protocol/clocks.hpp"
#include "wire/fields.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

static_assert(game::loan_awaited == not_yet);

constexpr std::string_view admin_command_op = "admin.command";

// Stands in for the game of a paused world, so that a member can leave with no hook run.
class NoRules final : public game::Game {
 public:
  explicit NoRules(std::string_view id) : Game(std::string(id)) {}
};

game::PlayerLoader stored_players(OwnRows& rows) {
  static constexpr std::string_view prefix = game::player_part_prefix;
  const auto one = [&rows](std::string_view user) {
    return rows.get(Table::snapshot, std::string(prefix).append(user));
  };
  const auto all = [&rows](const game::PlayerLoader::Visitor& visit) {
    Status status;
    rows.scan(Table::snapshot, prefix, [&](auto name, auto bytes) {
      if (!name.starts_with(prefix)) return false;
      status = visit(name.substr(prefix.size()), bytes.value_or(""));
      return status.ok();
    });
    return status;
  };
  return {one, all};
}

class WorldKind final : public Kind {
 public:
  WorldKind(const config::Config& config, const game::Catalog& games,
            std::shared_ptr<Roster> roster, OwnRows& rows, const Clocks& clocks,
            Lifecycle* lifecycle, NodeName node)
      : node_(std::move(node)),
        config_(&config),
        model_(
            game_limits(config),
            [&rows](std::string_view key) { return rows.get(Table::chunks, key); },
            stored_players(rows)),
        games_(std::make_unique<WorldCode>(config, games, model_, roster)),
        clock_(clocks),
        views_(model_, audience_),
        reader_(model_, audience_, views_, rows, [this] { return games_->find(model_.game_id()); }),
        history_(config, model_, rows, roster, lifecycle),
        failures_(roster->world(), rows, config.limits.failure_bytes),
        attendance_(config.timing, model_, *roster, rows),
        recorder_(model_, audience_, views_, history_, failures_, std::move(roster)),
        messages_(model_, *games_, recorder_, failures_, config.cluster.shards),
        sessions_(model_, rows, std::bind_front(&WorldKind::record, this)) {
    recorder_.on_step = [this](const game::Game* game, const game::Step& step, Effects& effects) {
      sessions_.stepped(game, step, effects);
      confirm_seat(model_, step, effects);
      if (step.command == "engine.leave") attendance_.left(step.user, effects);
    };
  }

  Traits traits() const override {
    return {.first_seq = Seq{0}, .left_in_store = game::player_part_prefix};
  }

  Status restore(std::string_view part, std::string_view bytes) override {
    return model_.restore(part, bytes);
  }

  Status fold(std::string_view event) override {
    const Result<game::Step> step = unpack<game::Step>(event);
    return step ? model_.fold(*step) : step.error();
  }

  Status loaded(Timestamp now) override {
    Status read = model_.load_members();
    if (read) read = failures_.load();
    return read ? sessions_.load(clock_.at(now, model_.time())) : read;
  }

  void snapshot(RowWrites& rows) override { history_.snapshot(rows); }
  std::size_t snapshot_bytes() const override { return model_.changed_bytes(); }
  std::optional<std::size_t> snapshot_every() const override { return history_.snapshot_every(); }
  std::optional<Seq> kept_from() const override { return history_.kept_from(); }

  Result<Value> handle(const Call& call, Effects& effects) override {
    if (call.op.starts_with("admin.") && !call.admin) {
      return Error{Code::forbidden, call.op + " needs the admin token"};
    }
    const Timestamp now = clock_.at(effects.now, model_.time());
    begin(now, effects);
    if (const Status room = check_backlog(call); !room) return room.error();
    Result<Value> answer = dispatch(call, now, effects);
    // An admin's job names a user who has asked for nothing.
    const game::Game* game = games_->own();
    if (game == nullptr || (call.admin && !call.op.starts_with("world."))) return answer;
    attendance_.saw(*game, call.user, now);
    if (answer && effects.subscriber) attendance_.subscribed(call.user, *effects.subscriber);
    if (answer && effects.event) attendance_.save(effects);
    return answer;
  }

  Status receive(const Letter& letter, Effects& effects) override {
    begin(clock_.at(effects.now, model_.time()), effects);
    if (Status held = games_->admit(letter.op); !held) return held;
    if (letter.op == letters::message || letter.op == letters::undelivered ||
        letter.op == letters::unposted) {
      return messages_.receive(letter, effects);
    }
    if (letter.op == letters::launch) return launch(letter, effects);
    if (letter.op == letters::verdict || letter.op == letters::evict) {
      return sessions_.receive(letter, effects,
                               [&] { return leave(letter.peer.partition, effects); });
    }
    if (letter.op != letters::lend && letter.op != letters::recall) return unknown_op(letter.op);
    const std::string& game_id = letter.peer.name;
    game::Loan loan{letter.peer.partition,
                    static_cast<std::uint64_t>(letter.input["loan"].as<std::int64_t>())};
    const game::GamePtr game = served(game_id);
    game::Outcome outcome;
    if (letter.op == letters::lend) {
      if (const Value& data = letter.input["data"]; !data.is_null()) loan.data = data;
      outcome = model_.accept_loan(game.get(), std::move(loan), effects.now);
    } else if (game_id == model_.game_id() &&
               model_.tree()["loans"][loan.user]["number"] == loan.number) {
      // The user's profile in another game counts its loans from 1 too.
      outcome = model_.recall(game.get(), loan.user, loan.number, effects.now);
    } else {
      // It has gone back already, and this is ignored. Or damage has taken it, and this frees the
      // profile.
      outcome.returned.push_back(std::move(loan));
    }
    // The letter may be from another game, by whose rules nothing of this world may be shown.
    const Result<Value> recorded =
        recorder_.record(game_id, served(model_.game_id()).get(), std::move(outcome), effects);
    return recorded ? Status() : recorded.error();
  }

  bool is_of_game(std::string_view game) const override { return game == model_.game_id(); }

  Result<Value> export_user(const Call& call, const Effects& /*effects*/) override {
    Map held{{"failures", failures_.list_of(call.user)}};
    const Value& meta = model_.tree()["meta"];
    const bool has_created = meta["creator"] == Value(call.user);
    if (!model_.exists() || (call.input["visited"] != Value(true) && !has_created)) return held;
    Result<Value> player = model_.player(call.user);
    if (!player) return player;
    held.insert({{"world", call.actor.partition},
                 {"game", model_.game_id()},
                 {"member", model_.is_member(call.user)},
                 {"player", *std::move(player)}});
    if (has_created) held.emplace("created", Map{{"label", meta["label"]}, {"tags", meta["tags"]}});
    return held;
  }

  Result<Value> forget_user(const Call& call, Effects& effects) override {
    begin(clock_.at(effects.now, model_.time()), effects);
    if (model_.exists()) {
      if (const Status held = games_->admit(call.op); !held) return held.error();
      const game::GamePtr game = served(model_.game_id());
      const bool has_visited = call.input["visited"] == Value(true);
      Result<game::Outcome> outcome =
          model_.forget(game.get(), call.user, has_visited, effects.now);
      if (!outcome) return outcome.error();
      if (outcome->step) history_.forget(call.user, *outcome->step, effects);
      invariant(record_own(std::move(outcome), effects).ok(), "an erasure is never refused");
    }
    return Map{{"erased", effects.event.has_value()},
               {"without_hook", model_.exists() && !served(model_.game_id())},
               {"failures_left", failures_.forget(call.user, effects)}};
  }

  void unsubscribed(SubscriberId subscriber) override {
    const Timestamp now = clock_.at(wall_now(), model_.time());
    // The audience has let go of one whose view has failed.
    const Timestamp drops_at = audience_.has(subscriber) ? 0 : now + failed_view_grace.count();
    attendance_.unsubscribed(subscriber, audience_.has(subscriber), clock_.now(model_.time()));
    audience_.remove(subscriber);
    sessions_.unsubscribed(subscriber, drops_at);
  }

  void lost(SubscriberId subscriber, Timestamp now) override {
    sessions_.unsubscribed(subscriber, clock_.at(now, model_.time()) + lost_gateway_grace.count());
    attendance_.unsubscribed(subscriber, false, clock_.at(now, model_.time()));
    unsubscribed(subscriber);
  }

  void rest() override { model_.rest(); }

  bool stays_active() const override {
    return sessions_.stays_active() && served(model_.game_id());
  }

  std::optional<Timestamp> alarm() const override {
    if (!games_->is_running()) {
      has_stood_still_ = true;
      return games_->alarm();
    }
    has_stood_still_ = has_stood_still_ && sessions_.needs_restart();
    if (has_stood_still_) return 0;
    follow_attendance();
    std::optional<Timestamp> due = own_alarm();
    for (const std::optional<Timestamp> other : {sessions_alarm(), attendance_alarm()}) {
      if (other && (!due || *other < *due)) due = other;
    }
    return due ? std::optional(clock_.to_wall(*due, model_.time())) : std::nullopt;
  }

  void on_alarm(Effects& effects) override {
    effects.now = clock_.at(effects.now, model_.time());
    heed_backlog();
    if (std::optional<game::Outcome> migrated = games_->migrate(effects.now)) {
      invariant(record_own(*std::move(migrated), effects).ok(), "a migration has succeeded");
      return adopt_members(effects);
    }
    if (games_->is_paused()) return sessions_.pause(effects);
    const game::GamePtr game = served(model_.game_id());
    if (!game) return;
    if (std::exchange(has_stood_still_, false)) return sessions_.restart(*game, effects);
    if (goes_first(sessions_alarm(), effects.now)) {
      effects.now = before_alarm(effects.now);
      return sessions_.on_alarm(*game, effects);
    }
    if (goes_first(attendance_alarm(), effects.now)) {
      const std::optional<UserId> absent = attendance_.on_alarm(*game, effects);
      effects.now = before_alarm(effects.now);
      invariant(!absent || leave(*absent, effects).ok(), "a leave is never refused");
      return;
    }
    invariant(record(*game, model_.on_alarm(*game, effects.now), effects).ok(),
              "an alarm is never refused");
  }

 private:
  void heed_backlog() { model_.set_backlogged(failures_.backlog_for({}).work); }

  Status check_backlog(const Call& call) {
    const bool joins = call.op == "world.join";
    if (!joins && call.op != "world.command") return {};
    const WorldFailures::Backlog backlog = failures_.backlog_for(call.user);
    model_.set_backlogged(backlog.work);
    if (!backlog.posts && !(joins && backlog.leaves)) return {};
    return Error{Code::overloaded,
                 "too much of the work that your steps have made in this world has failed; an "
                 "admin must retry or discard it (admin.failures)"};
  }

  void follow_attendance() const {
    const game::Game* game = games_->own();
    if (game == nullptr) return;
    attendance_.follow(*game, [this] { return clock_.now(model_.time()); });
  }

  // What comes before each call and letter.
  void begin(Timestamp now, Effects& effects) {
    effects.now = before_alarm(now);
    heed_backlog();
  }

  Result<Value> dispatch(const Call& call, Timestamp now, Effects& effects) {
    const std::string_view op = call.op;
    if (creates_world(op)) return create(call, effects);
    if (op == calls::read_loan) return model_.read_loan(call.user);
    if (op == calls::preview_leave) {
      const game::Game* game = games_->own();
      return game != nullptr ? model_.preview_leave(*game, call.user, effects.now)
                             : model_.read_loan(call.user);
    }
    if (const Status held = games_->admit(op); !held) return held.error();
    if (WorldMessages::serves(op)) return messages_.handle(call, effects);
    if (!model_.exists()) {
      return Error{Code::world_not_found, "there is no world " + quote(call.actor.partition)};
    }
    if (op == "world.command" || op == admin_command_op) return command(call, effects);
    if (op == "input.send") return add_inputs(call, effects);
    if (op == "world.clock") return tell_time(now, effects);
    if (op == "world.join") return join(call, effects);
    if (op == calls::preview_join) return preview_join(call, effects);
    if (op == "world.leave") return leave(call.user, effects);
    if (op == "admin.close") return record_own(model_.close(effects.now), effects);
    if (op == "admin.delete") return erase(call, effects);
    if (WorldHistory::serves(op)) return history_.handle(call, effects);
    return sessions_.handle(served(model_.game_id()).get(), call, effects,
                            [&] { return reader_.handle(call, effects); });
  }

  std::optional<Timestamp> attendance_alarm() const {
    const game::Game* game = games_->own();
    return game != nullptr ? attendance_.alarm(*game) : std::nullopt;
  }

  // In the world's time.
  std::optional<Timestamp> own_alarm() const {
    const game::Game* game = games_->own();
    return game != nullptr ? model_.alarm(*game) : std::nullopt;
  }

  std::optional<Timestamp> sessions_alarm() const {
    const game::Game* game = games_->own();
    return game != nullptr ? sessions_.alarm(*game) : std::nullopt;
  }

  // Their gateways renew their subscriptions, which so become the sessions' connections.
  void adopt_members(Effects& effects) {
    for (const UserId& user : sessions_.adopt_members(*served(model_.game_id()), effects)) {
      effects.notices.push_back({.to = audience_.views_of(user), .delivery = Delivery::lost});
    }
  }

  // Whether another alarm has come, and was due before the model's.
  bool goes_first(std::optional<Timestamp> due, Timestamp now) const {
    return due && *due <= now && *due < own_alarm().value_or(INT64_MAX);
  }

  // The alarm may have come due since the base looked. What runs ahead of it must be earlier.
  Timestamp before_alarm(Timestamp now) const {
    const std::optional<Timestamp> due = own_alarm();
    return due && *due <= now ? std::max(*due - 1, model_.time()) : now;
  }

  // Null if this node has no such game.
  game::GamePtr served(std::string_view game_id) const {
    Result<game::GamePtr> game = games_->find(game_id);
    return game ? *std::move(game) : nullptr;
  }

  Result<game::GamePtr> named_game(const Call& call) const {
    Fields fields(call.input);
    const std::string id = fields.id("game", config_->limits.id_bytes);
    if (const Status read = fields.status(); !read) return read.error();
    return games_->find(id);
  }

  Result<Value> create(const Call& call, Effects& effects) {
    const Result<game::GamePtr> game = named_game(call);
    if (!game) return game.error();
    Result<Creation> asked = read_creation(games_->catalog(), **game, call);
    if (!asked) return asked.error();
    asked->options.code = games_->stamp();
    return record(**game,
                  model_.create(**game, std::move(asked->options), effects.now, asked->seed),
                  effects);
  }

  // Nothing is stored or shown, so the reply need not wait for proof of the lease.
  Result<Value> add_inputs(const Call& call, Effects& effects) {
    const Result<game::GamePtr> game = games_->find(model_.game_id());
    if (!game) return game.error();
    auto frames = game::parse_input_frames(call.input);
    if (!frames) return frames.error();
    effects.unconfirmed = true;
    return record(**game, model_.add_inputs(**game, call.user, *std::move(frames)), effects);
  }

  Value tell_time(Timestamp now, Effects& effects) const {
    effects.unconfirmed = true;
    return Map{{"now", now}, {"node", node_}};
  }

  Result<Value> erase(const Call& call, Effects& effects) {
    Result<Value> erased = history_.handle(call, effects);
    if (erased) sessions_.post_all_ended(effects);
    return erased;
  }

  Status launch(const Letter& letter, Effects& effects) {
    const Result<game::GamePtr> game = games_->find(letter.peer.partition);
    if (!game && game.error().reason == comes_soon) return game.error();
    launch_world(
        recorder_.world(), letter, effects, [&](game::CreateOptions options) -> Result<Value> {
          if (!game) return game.error();
          options.code = games_->stamp();
          return record(**game, model_.create(**game, std::move(options), effects.now), effects);
        });
    return {};
  }

  Result<Value> join(const Call& call, Effects& effects) {
    const Result<game::GamePtr> game = named_game(call);
    if (!game) return game.error();
    Fields fields(call.input);
    const std::string code =
        fields.optional_text("join_code", game::max_join_code_bytes).value_or("");
    if (const Status read = fields.status(); !read) return read.error();
    return sessions_.join(**game, call.user, code, effects, [&] {
      return record_own(model_.join(**game, call.user, code, effects.now), effects);
    });
  }

  Result<Value> preview_join(const Call& call, const Effects& effects) {
    const Result<game::GamePtr> game = named_game(call);
    if (!game) return game.error();
    const Status admits = model_.preview_join(**game, call.user, call.input["data"], effects.now);
    return admits ? Result<Value>(Map{}) : admits.error();
  }

  Result<Value> leave(const UserId& user, Effects& effects) {
    if (games_->is_paused()) {
      return record_own(model_.leave(NoRules(model_.game_id()), user, effects.now), effects);
    }
    const Result<game::GamePtr> game = games_->find(model_.game_id());
    if (!game) return game.error();
    return record(**game, model_.leave(**game, user, effects.now), effects);
  }

  Result<Value> command(const Call& call, Effects& effects) {
    Fields fields(call.input);
    const std::string name = fields.id("command", config_->limits.id_bytes);
    const UserId user =
        call.op == admin_command_op
            ? fields.optional_id("user", config_->limits.id_bytes).value_or(call.user)
            : call.user;
    if (const Status read = fields.status(); !read) return read.error();
    const Result<game::Authority> authority = authority_of(call);
    if (!authority) return authority.error();
    const Result<game::GamePtr> game = games_->find(model_.game_id());
    if (!game) return game.error();
    Value input = fields.has("input") ? fields.any("input") : Map{};
    Result<Value> value = record(
        **game, model_.command(**game, user, name, std::move(input), effects.now, *authority),
        effects);
    if (!value) return value;
    Map reply;
    reply.emplace("seq", (effects.event ? effects.seq : seq_before(effects)).value);
    reply.emplace("value", *std::move(value));
    return reply;
  }

  static Result<game::Authority> authority_of(const Call& call) {
    const bool admin = call.op == admin_command_op;
    const Value& given = call.input["scope"];
    if (given.is_null()) return game::Authority{admin};
    if (!admin) return Error{Code::forbidden, R"(only admin.command may give a "scope")"};
    Result<game::Scope> scope = game::parse_scope(given);
    if (!scope) return scope.error();
    return game::Authority{true, *std::move(scope)};
  }

  Result<Value> record(const game::Game& game, Result<game::Outcome> outcome, Effects& effects) {
    return recorder_.record(game.manifest().id, &game, std::move(outcome), effects);
  }

  // Under the world's own game, whatever the call named.
  Result<Value> record_own(Result<game::Outcome> outcome, Effects& effects) {
    const std::string game_id(model_.game_id());
    return recorder_.record(game_id, served(game_id).get(), std::move(outcome), effects);
  }

  NodeName node_;
  const config::Config* config_;
  game::WorldModel model_;
  std::unique_ptr<WorldCode> games_;
  // Asking for the alarm reads it.
  mutable WorldClock clock_;
  // It has had no code to run, and its sessions have yet to be told that it runs again.
  mutable bool has_stood_still_ = false;
  Audience audience_;
  Views views_;
  WorldReader reader_;
  WorldHistory history_;
  WorldFailures failures_;
  // Asking for the alarm reads its rows.
  mutable Attendance attendance_;
  WorldRecorder recorder_;
  WorldMessages messages_;
  WorldSessions sessions_;
};

}  // namespace

game::Limits game_limits(const config::Config& config) {
  const config::Scripts& scripts = config.scripts;
  return {scripts.time_limit, scripts.memory_bytes, scripts.step_bytes, scripts.state_bytes,
          config.limits.nesting};
}

Result<std::unique_ptr<Kind>> make_world(const config::Config& config, const game::Catalog& games,
                                         const std::string& world, std::shared_ptr<Roster> roster,
                                         OwnRows& rows, const Clocks& clocks, Lifecycle* lifecycle,
                                         NodeName node) {
  auto kind =
      std::make_unique<WorldKind>(config, games, roster, rows, clocks, lifecycle, std::move(node));
  return unless_buried(std::move(kind), world, std::move(roster), rows);
}

}  // namespace tenure::actors
