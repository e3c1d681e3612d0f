#include "actors/kinds/world/messages/messages.hpp"

#include "actors/kinds/addresses.hpp"

namespace tenure::actors {
namespace {

std::string text_in(const Letter& letter, std::string_view name) {
  const auto* text = letter.input[name].get_if<std::string>();
  return text != nullptr ? *text : "";
}

game::Message message_in(const Letter& letter) {
  return {letter.peer.partition, text_in(letter, "name"), letter.input["data"]};
}

void post_undelivered(const Letter& letter, const Error& cause, Effects& effects) {
  Map input{{"name", letter.input["name"]},
            {"by", letter.input["by"]},
            {"code", info(cause.code).name},
            {"message", cause.message},
            {"reason", cause.reason}};
  input.emplace("data", letter.input["data"]);
  effects.letters.push_back({letter.peer, std::string(letters::undelivered), std::move(input)});
}

}  // namespace

Result<game::GamePtr> WorldMessages::own_game() const {
  if (model_->exists()) return code_->find(model_->game_id());
  return Error{Code::world_not_found, "there is no world " + quote(recorder_->world())};
}

Status WorldMessages::record(const game::Game* game, game::Outcome outcome, Effects& effects) {
  const Result<Value> recorded =
      recorder_->record(std::string(model_->game_id()), game, std::move(outcome), effects);
  return recorded ? Status() : recorded.error();
}

Status WorldMessages::take_unposted(const Letter& letter, Effects& effects) {
  const Error cause{Code::unavailable, text_in(letter, "cause")};
  failures_->add({game::Failure::Kind::post,
                  text_in(letter, "id"),
                  letter.input["body"],
                  cause,
                  {},
                  {},
                  text_in(letter, "by")},
                 std::string(model_->game_id()), effects);
  return {};
}

Status WorldMessages::take_undelivered(const Letter& letter, Effects& effects) {
  const Result<game::GamePtr> found = own_game();
  const game::Game* game = found ? found->get() : nullptr;
  const Error cause{code_named(text_in(letter, "code")).value_or(Code::internal),
                    text_in(letter, "message"), text_in(letter, "reason")};
  game::Outcome outcome = model_->undelivered(game, message_in(letter), cause, effects.now);
  for (game::Failure& failure : outcome.failures) {
    if (failure.kind == game::Failure::Kind::message) failure.by = text_in(letter, "by");
  }
  return record(game, std::move(outcome), effects);
}

Status WorldMessages::take_message(const Letter& letter, Effects& effects) {
  const Result<game::GamePtr> game = own_game();
  Result<game::Outcome> taken =
      game ? model_->message(**game, text_in(letter, "game"), message_in(letter), effects.now)
           : game.error();
  if (taken) return record(game->get(), *std::move(taken), effects);
  post_undelivered(letter, taken.error(), effects);
  return {};
}

Result<Value> WorldMessages::settle(const Call& call, bool runs_again, Effects& effects) {
  const auto* text = call.input["failure"].get_if<std::string>();
  const std::optional<FailureId> id = FailureId::parse(text != nullptr ? *text : "");
  if (!id) return Error{Code::bad_request, R"("id" must be one that admin.failures gave)"};
  const Result<WorldFailures::Entry> entry = failures_->find(id->number);
  if (!entry) return entry.error();
  if (runs_again) {
    if (const Status ran = run_again(*entry, effects); !ran) return ran.error();
  }
  failures_->remove(id->number, *entry, effects);
  return Map{};
}

Status WorldMessages::run_again(const WorldFailures::Entry& entry, Effects& effects) {
  const game::Failure& failure = entry.failure;
  if (failure.kind == game::Failure::Kind::message) {
    post_message(entry.game, {failure.to, failure.name, failure.data}, failure.by, effects);
    return {};
  }
  if (failure.kind == game::Failure::Kind::post) {
    effects.letters.push_back(
        {webhook_actor(shard_of(recorder_->world(), shards_), shards_), std::string(letters::post),
         Map{{"id", failure.name}, {"body", failure.data}, {"by", failure.by}}});
    return {};
  }
  const Result<game::GamePtr> game = own_game();
  if (!game) return game.error();
  if (entry.game != model_->game_id()) {
    return Error{Code::wrong_game, "it failed in an earlier world of this id; discard it"};
  }
  Result<game::Outcome> outcome = model_->retry(**game, failure, effects.now);
  return outcome ? record(game->get(), *std::move(outcome), effects) : outcome.error();
}

}  // namespace tenure::actors
