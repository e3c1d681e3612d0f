// WorldModel: joining, leaving, and the loans of profiles.
//
// What happens to a loan follows from the stored loan, never from the game's present `save`, so
// that changing `save` strands none.
#include <algorithm>

#include "game/views/projection.hpp"
#include "game/world/host.hpp"
#include "game/world/model.hpp"
#include "game/world/referee.hpp"
#include "game/world/seats.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

// `loan` is an entry of the tree's "loans", or null.
bool is_waiting(const Value& loan) {
  return !loan["waiting_since"].is_null();
}

Error no_loan_yet(std::string_view user) {
  return {Code::unavailable, "the profile of " + quote(user) + " is on its way; try again",
          std::string(loan_awaited)};
}

// The user's loan as it would go back now.
std::optional<Loan> loan_in(const Value& tree, std::string_view user) {
  const Value* held = tree["loans"].find(user);
  if (held == nullptr) return std::nullopt;
  Loan loan{UserId(user), static_cast<std::uint64_t>((*held)["number"].as<std::int64_t>())};
  const Value& data = is_waiting(*held) ? (*held)["data"] : tree["players"][user];
  if (const auto* map = data.get_if<Map>()) {
    Map profile = *map;
    profile.erase("session");
    loan.data = std::move(profile);
  }
  return loan;
}

void send_back(Transaction& transaction, const UserId& user, Outcome& outcome) {
  const Value& tree = transaction.tree().root();
  std::optional<Loan> loan = loan_in(tree, user);
  if (!loan) return;
  if (!is_waiting(tree["loans"][user])) transaction.force(PatchOp::Kind::remove, {"players", user});
  transaction.force(PatchOp::Kind::remove, {"loans", user});
  outcome.returned.push_back(std::move(*loan));
}

// Makes a waiting loan the user's player. The world has a map of its own for one who came before
// the game saved players: it becomes their profile, unless they have one by now.
void take_up(Transaction& transaction, Loan loan, Outcome& outcome) {
  const Value& own = transaction.tree().root()["players"][loan.user];
  if (loan.data && !own.is_null() && own != Value(Map{}) && own != *loan.data) {
    outcome.failures.push_back(
        {Failure::Kind::player,
         loan.user,
         own,
         {Code::refused, "the user's profile has replaced the map that this world had of them"},
         {},
         {},
         loan.user});
  }
  Value player = std::move(loan.data).value_or(own.is_null() ? Map{} : own);
  if (const Value* session = own.find("session");
      session != nullptr && transaction.tree().is_member(loan.user)) {
    player.as<Map>().emplace("session", *session);
  }
  transaction.force(PatchOp::Kind::add, {"players", loan.user}, std::move(player));
  transaction.force(PatchOp::Kind::replace, {"loans", loan.user}, Map{{"number", loan.number}});
}

Value shown_loan(std::optional<Value> data) {
  Map reply;
  if (data) reply.emplace("data", *std::move(data));
  return reply;
}

// The user whose loan has waited longest, if `most` are waiting.
std::optional<UserId> crowded_out(const Map& loans, std::size_t most) {
  if (loans.size() < most) return std::nullopt;
  std::size_t waiting = 0;
  std::optional<std::pair<Timestamp, std::string_view>> oldest;
  for (const auto& [user, loan] : loans) {
    if (!is_waiting(loan)) continue;
    ++waiting;
    const Timestamp since = loan["waiting_since"].as<std::int64_t>();
    if (!oldest || since < oldest->first) oldest = {since, user};
  }
  if (!oldest || waiting < most) return std::nullopt;
  return UserId(oldest->second);
}

}  // namespace

Status WorldModel::check_join_code(std::string_view join_code) const {
  const Value& meta = tree()["meta"];
  const auto* code = meta["join_code"].get_if<std::string>();
  if (meta["visibility"] != "private" || (code != nullptr && join_codes_match(*code, join_code)))
    return {};
  return Error{Code::world_private, R"(the world is private; give its "join_code")"};
}

Status WorldModel::check_entry(const Game& game, const UserId& user, std::string_view join_code,
                               Timestamp now) const {
  const Value& meta = tree()["meta"];
  // A player who comes back after the end still gets to see the result.
  if (is_member(user) && !tree()["public"]["result"].is_null()) return {};
  if (meta["status"] == "closed") return Error{Code::world_not_found, "the world is closed"};
  if (is_member(user)) return {};
  if (!meta["locked"].is_null()) {
    return Error{Code::world_full,
                 "the world takes no new players: its match has started, or its round has closed"};
  }
  if (tree()["members"].as<Array>().size() >= game.manifest().slots) {
    return Error{Code::world_full,
                 "the world is full: it has " + std::to_string(game.manifest().slots) + " slots"};
  }
  if (const std::optional<Timestamp> until = reserved_until(tree(), user)) {
    if (now >= *until)
      return Error{Code::session_expired, "the seat is no longer held; queue again"};
  } else if (Status invited = check_join_code(join_code); !invited) {
    return invited;
  }
  if (!is_utf8(user)) return Error{Code::bad_request, "the user id is not valid UTF-8"};
  if (game.manifest().saves_players && !is_waiting(tree()["loans"][user])) return no_loan_yet(user);
  return {};
}

Result<Outcome> WorldModel::join(const Game& game, const UserId& user, std::string_view join_code,
                                 Timestamp now) {
  if (const Status status = check_game(game); !status) return status.error();
  const Status entry = check_entry(game, user, join_code, now);
  Result<Outcome> joined = entry ? admit(game, user, now) : entry.error();
  if (joined || !is_waiting(tree()["loans"][user])) return joined;
  Outcome outcome = return_unused(user, now);
  outcome.refusal = joined.error();
  return outcome;
}

Result<Outcome> WorldModel::admit(const Game& game, const UserId& user, Timestamp now) {
  const Timestamp time = step_time(now);
  Transaction transaction(tree_, limits_, policy_of(game));
  Result<Outcome> outcome = seat(game, transaction, user, time);
  if (!outcome) return outcome;
  return conclude(transaction, {time, user, "engine.join"}, *std::move(outcome));
}

Status WorldModel::preview_join(const Game& game, const UserId& user, const Value& profile,
                                Timestamp now) {
  if (Status status = check_game(game); !status) return status;
  if (tree()["loans"].find(user) != nullptr) return {};
  const Timestamp time = step_time(now);
  Transaction transaction(tree_, limits_, policy_of(game));
  Map loan{{"number", 0}, {"waiting_since", time}};
  if (profile.kind() == Value::Kind::map) loan.emplace("data", profile);
  transaction.force(PatchOp::Kind::add, {"loans", user}, std::move(loan));
  const Result<Outcome> seated = seat(game, transaction, user, time);
  return seated ? Status() : seated.error();
}

Result<Outcome> WorldModel::seat(const Game& game, Transaction& transaction, const UserId& user,
                                 Timestamp time) {
  if (const Status loaded = tree_.load_player(user); !loaded) return loaded.error();
  Outcome outcome;
  set_meta(transaction, "slots", game.manifest().slots);
  if (tree()["meta"]["status"] == "open") set_meta(transaction, "status", "running");
  if (game.connections().sessions) show_away(transaction);
  if (game.manifest().saves_chunks && tree()["clock"].find("keeps_chunks") == nullptr) {
    transaction.force(PatchOp::Kind::add, {"clock", "keeps_chunks"}, true);
  }
  const bool has_waiting_loan = is_waiting(tree()["loans"][user]);
  std::optional<Loan> loan = has_waiting_loan ? loan_in(tree(), user) : std::nullopt;
  bool is_new = tree()["players"].find(user) == nullptr;
  if (loan && game.manifest().saves_players) {
    is_new = is_new && !loan->data;
    take_up(transaction, std::move(*loan), outcome);
  } else {
    if (has_waiting_loan) send_back(transaction, user, outcome);
    if (is_new) transaction.force(PatchOp::Kind::add, {"players", user}, Map{});
  }
  const std::size_t count = tree()["members"].as<Array>().size();
  if (!is_member(user)) transaction.force(PatchOp::Kind::add, {"members", count}, user);
  if (count == 0 && game.manifest().tick_rate > 0) {
    transaction.force(PatchOp::Kind::add, {"clock", "tick"}, time);
  }
  const auto on_join = [&](World& world) -> Result<Value> {
    if (const Status status = game.on_join(world, user, is_new); !status) return status.error();
    return Value();
  };
  const Result<Value> ran = Host::call(transaction, time, "on_join", [&](World& world) {
    const auto declare = [&] { return game.join_scope(world, user, is_new); };
    return Host::within_scope(world, user, declare, on_join);
  });
  if (!ran) return ran.error();
  const Status seated = Referee(game, transaction, time, outcome).joined();
  if (!seated) return seated.error();
  Map reply{{"world", tree()["meta"]["id"]}, {"is_new", is_new}};
  if (const auto& timestep = game.play().timestep) reply.emplace("timestep", describe(*timestep));
  outcome.value = std::move(reply);
  return outcome;
}

Result<Outcome> WorldModel::leave(const Game& game, const UserId& user, Timestamp now) {
  if (const Status status = check_game(game); !status) return status.error();
  return is_member(user) ? dismiss(&game, user, now) : Outcome{};
}

Policy WorldModel::leaving_policy(const Game* game, const UserId& user) {
  Policy policy = game != nullptr ? policy_of(*game) : Policy{};
  policy.guards_players = policy.guards_players || tree()["loans"].find(user) != nullptr;
  policy.leaver = user;
  return policy;
}

Outcome WorldModel::dismiss(const Game* game, const UserId& user, Timestamp now) {
  Step step{step_time(now), user, "engine.leave"};
  Transaction transaction(tree_, limits_, leaving_policy(game, user));
  Outcome outcome = unseat(game, transaction, user, step.time);
  step.drops_chunks = game != nullptr && tree()["members"].as<Array>().empty() &&
                      !game->manifest().saves_chunks &&
                      tree()["clock"].find("keeps_chunks") == nullptr;
  if (live_) live_->inputs.erase(user);
  return conclude(transaction, std::move(step), std::move(outcome));
}

Result<Value> WorldModel::preview_leave(const Game& game, const UserId& user, Timestamp now) {
  if (!is_member(user) || tree()["loans"].find(user) == nullptr) return read_loan(user);
  Transaction transaction(tree_, limits_, leaving_policy(&game, user));
  return shown_loan(unseat(&game, transaction, user, step_time(now)).returned.front().data);
}

Outcome WorldModel::unseat(const Game* game, Transaction& transaction, const UserId& user,
                           Timestamp time) {
  const auto& roster = tree()["members"].as<Array>();
  const auto place = std::ranges::find(roster, Value(user)) - roster.begin();
  transaction.force(PatchOp::Kind::remove, {"members", static_cast<std::size_t>(place)});
  clear_away(transaction, user);
  if (roster.empty() && tree()["meta"]["status"] == "running") {
    set_meta(transaction, "status", "open");
  }
  Outcome outcome;
  if (game != nullptr) {
    const Status ran = Host::hook(transaction, time, "on_leave",
                                  [&](World& world) { return game->on_leave(world, user); });
    note_failure(ran, outcome);
    if (!ran) {
      outcome.failures.push_back({Failure::Kind::leave,
                                  user,
                                  tree()["players"][user],
                                  ran.error(),
                                  transaction.traceback(),
                                  {},
                                  user});
    }
    Referee(*game, transaction, time, outcome).left(user);
  }
  send_back(transaction, user, outcome);
  if (!tree()["inputs"][user].is_null()) transaction.force(PatchOp::Kind::remove, {"inputs", user});
  if (tree()["players"][user].find("session") != nullptr) {
    transaction.force(PatchOp::Kind::remove, {"players", user, "session"});
  }
  return outcome;
}

Result<Outcome> WorldModel::forget(const Game* game, const UserId& user, bool even_so,
                                   Timestamp now) {
  if (is_member(user)) {
    return Error{Code::unavailable, quote(user) + " has joined the world " +
                                        quote(tree()["meta"]["id"].as<std::string>()) +
                                        " again; revoke their sign-in, and try again"};
  }
  const Timestamp time = step_time(now);
  Transaction transaction(tree_, limits_, game != nullptr ? policy_of(*game) : Policy{});
  if (const Status loaded = tree_.load_player(user); !loaded) return loaded.error();
  if (game != nullptr) {
    const Status ran = Host::hook(transaction, time, "on_user_deleted",
                                  [&](World& world) { return game->on_user_deleted(world, user); });
    if (!ran) return ran.error();
  }
  Outcome outcome;
  send_back(transaction, user, outcome);
  std::vector<Path> places{{"players", user}, {"public", "round", "balances", user}};
  if (const auto* invited = tree()["meta"]["reserved"]["users"].get_if<Array>()) {
    const auto place = std::ranges::find(*invited, Value(user)) - invited->begin();
    places.push_back({"meta", "reserved", "users", static_cast<std::size_t>(place)});
  }
  if (tree()["meta"]["creator"] == Value(user)) {
    set_meta(transaction, "label", {});
    set_meta(transaction, "tags", Array{});
    places.push_back({"meta", "creator"});
  }
  for (Path& place : places) {
    if (find(tree(), place) != nullptr) transaction.force(PatchOp::Kind::remove, std::move(place));
  }
  const Emitted& emitted = transaction.emitted();
  if (!even_so && transaction.patch().empty() && emitted.bytes == 0) return outcome;
  return conclude(transaction, {time, {}, std::string(forget_step)}, std::move(outcome));
}

Outcome WorldModel::return_unused(const UserId& user, Timestamp now) {
  Transaction transaction(tree_, limits_);
  Outcome outcome;
  send_back(transaction, user, outcome);
  return conclude(transaction, {step_time(now), user, "engine.give_back"}, std::move(outcome));
}

Outcome WorldModel::accept_loan(const Game* game, Loan loan, Timestamp now) {
  const Value* held = tree()["loans"].find(loan.user);
  if (held != nullptr && (*held)["number"] == loan.number) return {};
  Map entry{{"number", loan.number}, {"waiting_since", step_time(now)}};
  const bool is_wanted = game != nullptr && check_game(*game) && game->manifest().saves_players &&
                         tree()["meta"]["status"] != "closed" && held == nullptr;
  const bool is_sound = is_utf8(loan.user) && entry["number"].kind() == Value::Kind::integer &&
                        (!loan.data || loan.data->kind() == Value::Kind::map);
  Outcome outcome;
  if (!is_wanted || !is_sound) {
    outcome.returned.push_back(std::move(loan));
    return outcome;
  }
  Transaction transaction(tree_, limits_);
  const std::size_t most = std::max(min_parked_loans, game->manifest().slots);
  if (const std::optional<UserId> oldest = crowded_out(tree()["loans"].as<Map>(), most)) {
    send_back(transaction, *oldest, outcome);
  }
  if (loan.data) entry.emplace("data", std::move(*loan.data));
  transaction.force(PatchOp::Kind::add, {"loans", loan.user}, std::move(entry));
  return conclude(transaction, {step_time(now), loan.user, "engine.lend"}, std::move(outcome));
}

Outcome WorldModel::recall(const Game* game, const UserId& user, std::uint64_t number,
                           Timestamp now) {
  const Value& held = tree()["loans"][user];
  if (held["number"] != number) return {};
  return is_waiting(held) ? return_unused(user, now) : dismiss(game, user, now);
}

Result<Value> WorldModel::read_loan(std::string_view user) const {
  std::optional<Loan> loan = loan_in(tree(), user);
  if (!loan) return no_loan_yet(user);
  return shown_loan(std::move(loan->data));
}

}  // namespace tenure::game
