#include "game/world/messages.hpp"

#include "game/world/host.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

Failure::Kind failure_kind_of(Message::Kind kind) {
  if (kind == Message::Kind::plain) return Failure::Kind::message;
  return kind == Message::Kind::creation ? Failure::Kind::creation : Failure::Kind::request;
}

Result<Outcome> run_result(PendingStep& step, const Game& game, const Failure& result) {
  const bool is_answer = result.kind == Failure::Kind::answer;
  const Status ran =
      step.hook(is_answer ? "on_message" : "on_season_end", [&](World& world) -> Status {
        if (is_answer) return game.on_message(world, result.to, result.name, result.data);
        if (game.on_season_end()) return game.on_season_end()(world, result.data);
        return Error{Code::script_error,
                     "the game has no on_season_end for the leaderboard " + quote(result.name)};
      });
  if (!ran) return ran.error();
  step.referee(game).judge();
  if (!is_answer) {
    // An erasure could not find its user among the entries of a history that was cut short.
    Value heading = result.data;
    heading.as<Map>().erase("entries");
    return step.commit({}, "engine.season", std::move(heading));
  }
  Map input{{"from", result.to}, {"name", result.name}, {"data", result.data}};
  if (!result.by.empty()) input.emplace("by", result.by);
  return step.commit({}, "engine.message", std::move(input));
}

}  // namespace

Result<Outcome> receive_message(WorldCore& core, const Game& game, const std::string& sender_game,
                                Message message, Timestamp now) {
  if (const Status status = core.check_game(game); !status) return status.error();
  PendingStep step(core, &game, now);
  const Status ran = step.hook("on_message", [&](World& world) {
    Host::set_sender_game(world, sender_game);
    return game.on_message(world, message.world, message.name, message.data);
  });
  if (!ran) return ran.error();
  step.referee(game).judge();
  Map input{{"from", std::move(message.world)}, {"name", std::move(message.name)}};
  input.emplace("data", std::move(message.data));
  return step.commit({}, "engine.message", std::move(input));
}

Outcome take_back_message(WorldCore& core, const Game* game, Message message, const Error& cause,
                          Timestamp now) {
  const std::string reason =
      cause.code == Code::refused ? cause.reason : std::string(info(cause.code).name);
  Status ran = Error{Code::world_not_found, "its sender or that world's game is gone"};
  std::string traceback;
  if (game != nullptr && core.check_game(*game)) {
    PendingStep step(core, game, now);
    ran = step.hook("on_undelivered", [&](World& world) {
      return game->on_undelivered(world, message.world, message.name, message.data, reason);
    });
    if (ran) {
      step.referee(*game).judge();
      Map input{{"to", message.world}, {"name", message.name}, {"reason", reason}};
      input.emplace("data", std::move(message.data));
      return step.commit({}, "engine.undelivered", std::move(input));
    }
    traceback = step.transaction.traceback();
  }
  const Error error{cause.code, cause.message + "; it came back, but " + ran.error().message,
                    cause.reason};
  Outcome outcome{.hook_error = error};
  outcome.failures.push_back({failure_kind_of(message.kind),
                              std::move(message.name),
                              std::move(message.data),
                              error,
                              std::move(traceback),
                              std::move(message.world),
                              {},
                              std::move(message.id)});
  return outcome;
}

Failure answer_to(Message request, Value answer) {
  Map data{{"id", request.id}};
  if (!request.data.is_null()) data.emplace("request", std::move(request.data));
  if (!answer.is_null()) data["answer"] = std::move(answer);
  return {.kind = Failure::Kind::answer,
          .name = std::move(request.name),
          .data = std::move(data),
          .to = std::move(request.world)};
}

Outcome take_result(WorldCore& core, const Game* game, Failure result, Timestamp now) {
  result.error = {Code::world_not_found, "its world or that world's game is gone"};
  if (game != nullptr && core.check_game(*game)) {
    PendingStep step(core, game, now);
    Result<Outcome> taken = run_result(step, *game, result);
    if (taken) return *std::move(taken);
    result.error = taken.error();
    result.traceback = step.transaction.traceback();
  }
  Outcome outcome{.hook_error = result.error};
  outcome.failures.push_back(std::move(result));
  return outcome;
}

Result<Outcome> retry_failure(WorldCore& core, const Game& game, const Failure& failure,
                              Timestamp now) {
  if (const Status status = core.check_game(game); !status) return status.error();
  Policy policy = core.policy_of(&game);
  // A retry is how the backlog shrinks.
  policy.is_backlogged = false;
  if (failure.kind == Failure::Kind::answer || failure.kind == Failure::Kind::season) {
    PendingStep step(core, std::move(policy), now);
    return run_result(step, game, failure);
  }
  const bool is_wake = failure.kind == Failure::Kind::wake;
  if (!is_wake && failure.kind != Failure::Kind::leave) {
    return Error{Code::bad_request, "there is nothing to run; copy what you need, and discard it"};
  }
  if (!is_wake && core.is_member(failure.name)) {
    return Error{Code::bad_request, quote(failure.name) + " is a member again; retry once they " +
                                        "have left, or discard it"};
  }
  if (!is_wake) policy.leaver = failure.name;
  PendingStep step(core, std::move(policy), now);
  // `on_leave` gets the map that it failed with. A later one is put back afterwards.
  const Path place{"players", failure.name};
  std::optional<Value> later;
  if (!is_wake) {
    if (const Status loaded = core.stored.load_player(failure.name); !loaded) return loaded.error();
    Value then = failure.data;
    if (auto* map = then.get_if<Map>()) map->erase("session");
    if (const Value& own = core.tree()["players"][failure.name]; own != then) later = own;
    if (later) step.add(place, failure.data);
  }
  const char* hook = is_wake ? "on_wake" : "on_leave";
  const Status ran = step.hook(hook, [&](World& world) {
    return is_wake ? game.on_wake(world, failure.name) : game.on_leave(world, failure.name);
  });
  if (!ran) return ran.error();
  if (later && !later->is_null()) {
    step.add(place, *std::move(later));
  } else if (later && find(core.tree(), place) != nullptr) {
    step.remove(place);
  }
  step.referee(game).judge();
  return step.commit({}, "engine.retry", Map{{"hook", hook}, {"name", failure.name}});
}

}  // namespace tenure::game
