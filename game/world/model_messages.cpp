// WorldModel: messages, those that come back, and running failed work again.
#include "game/world/host.hpp"
#include "game/world/model.hpp"
#include "game/world/referee.hpp"
#include "wire/text.hpp"

namespace tenure::game {

Result<Outcome> WorldModel::message(const Game& game, const std::string& sender_game,
                                    Message message, Timestamp now) {
  if (const Status status = check_game(game); !status) return status.error();
  const Timestamp time = step_time(now);
  Transaction transaction(tree_, limits_, policy_of(game));
  const Status ran = Host::hook(transaction, time, "on_message", [&](World& world) {
    Host::set_sender_game(world, sender_game);
    return game.on_message(world, message.world, message.name, message.data);
  });
  if (!ran) return ran.error();
  Outcome outcome;
  Referee(game, transaction, time, outcome).judge();
  Map input{{"from", std::move(message.world)}, {"name", std::move(message.name)}};
  input.emplace("data", std::move(message.data));
  return conclude(transaction, {time, {}, "engine.message", std::move(input)}, std::move(outcome));
}

Outcome WorldModel::undelivered(const Game* game, Message message, const Error& cause,
                                Timestamp now) {
  const std::string reason =
      cause.code == Code::refused ? cause.reason : std::string(info(cause.code).name);
  Outcome outcome;
  Status ran = Error{Code::world_not_found, "its sender or that world's game is gone"};
  std::string traceback;
  if (game != nullptr && check_game(*game)) {
    const Timestamp time = step_time(now);
    Transaction transaction(tree_, limits_, policy_of(*game));
    ran = Host::hook(transaction, time, "on_undelivered", [&](World& world) {
      return game->on_undelivered(world, message.world, message.name, message.data, reason);
    });
    if (ran) {
      Referee(*game, transaction, time, outcome).judge();
      Map input{{"to", message.world}, {"name", message.name}, {"reason", reason}};
      input.emplace("data", std::move(message.data));
      return conclude(transaction, {time, {}, "engine.undelivered", std::move(input)},
                      std::move(outcome));
    }
    traceback = transaction.traceback();
  }
  const Error error{cause.code, cause.message + "; it came back, but " + ran.error().message,
                    cause.reason};
  outcome.hook_error = error;
  outcome.failures.push_back({Failure::Kind::message, std::move(message.name),
                              std::move(message.data), error, std::move(traceback),
                              std::move(message.world)});
  return outcome;
}

Result<Outcome> WorldModel::retry(const Game& game, const Failure& failure, Timestamp now) {
  if (const Status status = check_game(game); !status) return status.error();
  const bool is_wake = failure.kind == Failure::Kind::wake;
  if (!is_wake && failure.kind != Failure::Kind::leave) {
    return Error{Code::bad_request, "there is nothing to run; copy what you need, and discard it"};
  }
  if (!is_wake && is_member(failure.name)) {
    return Error{Code::bad_request, quote(failure.name) + " is a member again; retry once they " +
                                        "have left, or discard it"};
  }
  const Timestamp time = step_time(now);
  Policy policy = policy_of(game);
  // A retry is how the backlog shrinks.
  policy.is_backlogged = false;
  if (!is_wake) policy.leaver = failure.name;
  Transaction transaction(tree_, limits_, std::move(policy));
  // `on_leave` gets the map that it failed with. A later one is put back afterwards.
  const Path place{"players", failure.name};
  std::optional<Value> later;
  if (!is_wake) {
    if (const Status loaded = tree_.load_player(failure.name); !loaded) return loaded.error();
    Value then = failure.data;
    if (auto* map = then.get_if<Map>()) map->erase("session");
    if (const Value& own = tree()["players"][failure.name]; own != then) later = own;
    if (later) transaction.force(PatchOp::Kind::add, place, failure.data);
  }
  const char* hook = is_wake ? "on_wake" : "on_leave";
  const Status ran = Host::hook(transaction, time, hook, [&](World& world) {
    return is_wake ? game.on_wake(world, failure.name) : game.on_leave(world, failure.name);
  });
  if (!ran) return ran.error();
  if (later && !later->is_null()) {
    transaction.force(PatchOp::Kind::add, place, *std::move(later));
  } else if (later && find(tree(), place) != nullptr) {
    transaction.force(PatchOp::Kind::remove, place);
  }
  Outcome outcome;
  Referee(game, transaction, time, outcome).judge();
  return conclude(transaction,
                  {time, {}, "engine.retry", Map{{"hook", hook}, {"name", failure.name}}},
                  std::move(outcome));
}

}  // namespace tenure::game
