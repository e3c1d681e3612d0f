#include "game/world/referee.hpp"

#include "game/world/host.hpp"
#include "game/world/seats.hpp"

namespace tenure::game {
namespace {

Error out_of_order(const char* reason, const char* message) {
  return {Code::refused, message, reason};
}

Error is_over() {
  return out_of_order("finished", "this world has finished");
}

Error is_paused() {
  return out_of_order("paused", "an admin has paused the match");
}

Error is_not_awaited() {
  return out_of_order("not_your_turn", "the match is not waiting for this player");
}

}  // namespace

bool match_is_paused(const Game& game, const Value& tree) {
  return game.play().match && seats_are_frozen(tree);
}

void note_failure(const Status& ran, Outcome& outcome) {
  if (!ran && !outcome.hook_error) outcome.hook_error = ran.error();
}

Referee::Referee(const Game& game, Transaction& transaction, Timestamp now, Outcome& outcome)
    : game_(&game), transaction_(&transaction), now_(now), outcome_(&outcome) {}

const Value& Referee::shown(std::string_view key) const {
  return transaction_->tree().root()["public"][key];
}

std::optional<Match> Referee::match() const {
  if (!game_->play().match || shown("match").is_null()) return std::nullopt;
  return Match::from_value(shown("match"));
}

void Referee::note(const Status& ran) {
  note_failure(ran, *outcome_);
}

void Referee::act(const std::function<void(World&, Match&)>& change) {
  note(Host::hook(*transaction_, now_, "match", [&](World& world) {
    change(world, Host::match(world));
    return Status();
  }));
}

void Referee::lock() {
  transaction_->force(PatchOp::Kind::add, {"meta", "locked"}, true);
}

Status Referee::set_up(const std::optional<Window>& window) {
  const PlayRules& play = game_->play();
  if (play.match) transaction_->force(PatchOp::Kind::add, {"public", "match"}, Match().to_value());
  if (!play.round) {
    if (!window) return {};
    return Error{Code::bad_request, R"("window" is only for a game that has a round)"};
  }
  const Round round{window.value_or(window_from(*play.round, now_))};
  Map stored = round.to_value();
  stored.emplace("balances", Map{});
  transaction_->force(PatchOp::Kind::add, {"public", "round"}, std::move(stored));
  return Host::hook(*transaction_, now_, "round", [&](World& world) {
    world.wake_at(round.window.opens_at, wake_of(Round::Phase::open));
    world.wake_at(round.window.closes_at, wake_of(Round::Phase::closed));
    world.wake_at(round.window.books_close_at, wake_of(Round::Phase::finished));
    return Status();
  });
}

Status Referee::check_playing(const Match& match) const {
  if (!shown("result").is_null()) return is_over();
  if (match.phase == Match::Phase::active) return {};
  return out_of_order("not_started", "the match has not started");
}

Status Referee::allow(const CommandSpec& command, const UserId& user) const {
  if (command.admin || transaction_->tree().root()["public"].as<Map>().empty()) return {};
  if (!shown("result").is_null()) return is_over();
  if (const std::optional<Match> playing = match()) {
    if (playing->paused_at) return is_paused();
    if (command.anytime) return {};
    if (Status status = check_playing(*playing); !status) return status;
    if (!user.empty() && !playing->awaits(user)) return is_not_awaited();
  }
  if (command.anytime || shown("round").is_null()) return {};
  const Round round = Round::from_value(shown("round"));
  if (round.phase > Round::Phase::open || now_ >= round.window.closes_at) {
    return out_of_order("round_closed", "the round has closed");
  }
  if (round.phase == Round::Phase::open) return {};
  return out_of_order("round_not_open", "the round has not opened yet");
}

Status Referee::moved(const UserId& user) {
  if (!game_->play().match) return {};
  if (!shown("match")["timeouts"][user].is_null()) {
    transaction_->force(PatchOp::Kind::remove, {"public", "match", "timeouts", user});
  }
  return check_win();
}

std::optional<Status> Referee::command(std::string_view name, const UserId& user, bool is_admin) {
  const bool pauses = name == "engine.pause" || name == "engine.resume";
  if (!pauses && name != "engine.pass" && name != "engine.concede") return std::nullopt;
  const std::optional<Match> playing = match();
  if (!playing) return std::nullopt;
  if (pauses && !is_admin) {
    return Error{Code::forbidden, "only an admin may pause or resume; use admin.command"};
  }
  if (Status status = check_playing(*playing); !status) return status;
  if (pauses) return set_paused(name == "engine.pause");
  if (name == "engine.concede") {
    if (!playing->is_in(user)) return out_of_order("not_playing", "this player is out already");
    put_out(user, "conceded");
    judge();
    return Status();
  }
  if (playing->paused_at) return is_paused();
  if (!playing->awaits(user)) return is_not_awaited();
  const Status passed = pass(user, false);
  return passed ? moved(user) : passed;
}

Status Referee::set_paused(bool paused) {
  const std::optional<Timestamp> since = match()->paused_at;
  if (since.has_value() == paused) return {};
  if (paused) {
    act([&](World& /*world*/, Match& playing) { playing.pause(now_); });
    return {};
  }
  act([&](World& /*world*/, Match& playing) { playing.resume(now_); });
  Array wakes = transaction_->tree().root()["wakes"].as<Array>();
  for (Value& wake : wakes)
    *wake.find("time") = saturating_sum(wake["time"].as<std::int64_t>(), now_ - *since);
  transaction_->force(PatchOp::Kind::replace, {"wakes"}, std::move(wakes));
  transaction_->force(PatchOp::Kind::add, {"clock", "tick"}, now_);
  for (PatchOp& op : put_back_seats(transaction_->tree().root(), *since, now_)) {
    transaction_->force(op.kind, std::move(op.path), std::move(op.value));
  }
  return {};
}

Status Referee::joined() {
  const std::optional<Match> waiting = match();
  if (!waiting || waiting->phase != Match::Phase::lobby) return {};
  const MatchRules& rules = *game_->play().match;
  const std::size_t count = transaction_->tree().root()["members"].as<Array>().size();
  if (count >= rules.seats) return start();
  if (count >= rules.min_seats && !waiting->deadline) {
    act([&](World& /*world*/, Match& lobby) { lobby.deadline = now_ + rules.wait.count(); });
  }
  return {};
}

Status Referee::start() {
  const MatchRules& rules = *game_->play().match;
  Status started = Host::hook(*transaction_, now_, "on_start", [&](World& world) {
    std::vector<UserId> players;
    for (const Value& user : world.members()) players.push_back(user.as<std::string>());
    Host::match(world).start(std::move(players), now_, rules.timeout);
    world.emit("engine.started", Map{});
    return rules.on_start ? rules.on_start(world) : Status();
  });
  if (!started) return started;
  lock();
  transaction_->force(PatchOp::Kind::add, {"clock", "tick"}, now_);
  judge();
  return {};
}

void Referee::left(const UserId& user) {
  const std::optional<Match> playing = match();
  if (!playing) return;
  const std::size_t count = transaction_->tree().root()["members"].as<Array>().size();
  if (playing->phase == Match::Phase::lobby && count < game_->play().match->min_seats) {
    act([](World& /*world*/, Match& lobby) { lobby.deadline.reset(); });
  }
  if (playing->phase == Match::Phase::active && playing->is_in(user)) put_out(user, "left");
  judge();
}

// The turn ends unless the hook has seen to that, or has begun another wait.
Status Referee::pass(const UserId& user, bool timed_out) {
  const MatchRules& rules = *game_->play().match;
  const std::int64_t turn = match()->turn;
  Status ran;
  if (rules.on_pass) {
    ran = Host::hook(*transaction_, now_, "on_pass",
                     [&](World& world) { return rules.on_pass(world, user, timed_out); });
  }
  if (!ran && !timed_out) return ran;
  act([&](World& world, Match& playing) {
    if (playing.turn == turn) world.end_turn(user);
  });
  return ran;
}

void Referee::put_out(const UserId& user, const std::string& cause) {
  act([&](World& world, Match& /*playing*/) { world.eliminate(user); });
  const MatchRules& rules = *game_->play().match;
  if (!rules.on_eliminate) return;
  note(Host::hook(*transaction_, now_, "on_eliminate",
                  [&](World& world) { return rules.on_eliminate(world, user, cause); }));
}

void Referee::time_out() {
  const MatchRules& rules = *game_->play().match;
  const Match due = *match();
  if (due.phase == Match::Phase::lobby) {
    if (transaction_->tree().root()["members"].as<Array>().size() < rules.min_seats)
      return left({});
    const Status started = start();
    note(started);
    if (started) return;
    return act([&](World& /*world*/, Match& lobby) { lobby.deadline = now_ + rules.wait.count(); });
  }
  for (const UserId& user : due.awaiting) {
    if (const Match playing = *match(); playing.turn != due.turn || !playing.awaits(user)) continue;
    std::size_t count = 0;
    act([&](World& world, Match& playing) {
      count = static_cast<std::size_t>(++playing.timeouts[user]);
      world.emit("engine.timeout", Map{{"user", user}});
    });
    if (rules.max_timeouts > 0 && count >= rules.max_timeouts) {
      put_out(user, "timeout");
    } else {
      note(pass(user, true));
    }
  }
  judge();
}

Status Referee::check_win() {
  const auto is_active = [this] { return shown("match")["phase"] == "active"; };
  if (!game_->play().match || !is_active()) return {};
  Status asked;
  if (const auto& hook = game_->play().match->check_win) {
    asked = Host::hook(*transaction_, now_, "check_win", [&](World& world) -> Status {
      Result<Value> result = hook(world);
      if (!result) return result.error();
      if (!result->is_null() && *result != Value(false)) world.finish(*std::move(result));
      return {};
    });
  }
  const auto count = [this](const char* list) { return shown("match")[list].as<Array>().size(); };
  if (is_active() && count("out") > 0 && count("out") + 1 >= count("seats")) {
    act([&](World& world, Match& playing) {
      const std::vector<UserId> left = playing.still_in();
      world.finish(left.empty() ? Map{} : Map{{"winner", left.front()}});
    });
  }
  return asked;
}

void Referee::judge() {
  note(check_win());
}

Status Referee::wake(const std::string& name) {
  const std::optional<Round::Phase> phase =
      shown("round").is_null() ? std::nullopt : phase_begun_by(name);
  if (phase) {
    // The rules have brought it forward, or have finished the round.
    if (*phase <= Round::from_value(shown("round")).phase) return {};
    if (*phase != Round::Phase::finished) {
      transaction_->force(PatchOp::Kind::replace, {"public", "round", "phase"}, name_of(*phase));
    }
    if (*phase == Round::Phase::closed) lock();
  }
  Status ran = Host::hook(*transaction_, now_, "on_wake",
                          [&](World& world) { return game_->on_wake(world, name); });
  if (!ran) {
    outcome_->failures.push_back(
        {Failure::Kind::wake, name, {}, ran.error(), transaction_->traceback()});
  }
  if (phase == Round::Phase::finished) {
    note(Host::hook(*transaction_, now_, "round", [](World& world) {
      world.finish();
      return Status();
    }));
  }
  judge();
  return ran;
}

}  // namespace tenure::game
