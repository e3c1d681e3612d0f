#include "actors/kinds/mail.hpp"

#include "actors/kinds/addresses.hpp"

namespace tenure::actors {

namespace {

Map returning(const Letter& letter, std::string_view to) {
  Map input = letter.input.as<Map>();
  input.erase("game");
  input.erase("release");
  input.emplace("to", to);
  return input;
}

}  // namespace

void post_message(const MailSender& sender, game::Message message, Effects& effects) {
  using enum game::Message::Kind;
  Map input{{"name", std::move(message.name)}, {"game", sender.game}, {"by", sender.by}};
  input.emplace("data", std::move(message.data));
  if (sender.release != 0) input.emplace("release", sender.release);
  if (message.kind != plain) input.emplace("kind", static_cast<int>(message.kind));
  if (message.kind == request) {
    input.emplace("id", std::move(message.id));
    input.emplace("born", sender.created_at);

    effects.letters.push_back({service_actor(sender.world, sender.shards,
                                             message.world.substr(game::service_prefix.size())),
                               std::string(letters::request), std::move(input)});
    return;
  }
  // The caller may be told the new world's id, and join it next.
  if (message.kind == creation) effects.await_letters = true;
  effects.letters.push_back(
      {world_actor(std::move(message.world)),
       std::string(message.kind == plain ? letters::message : letters::create), std::move(input)});
}

std::string text_in(const Letter& letter, std::string_view name) {
  const auto* text = letter.input[name].get_if<std::string>();
  return text != nullptr ? *text : "";
}

game::Message message_in(const Letter& letter) {
  return {
      letter.input["to"].is_null() ? letter.peer.partition : text_in(letter, "to"),
      text_in(letter, "name"), letter.input["data"],
      static_cast<game::Message::Kind>(static_cast<int>(letter.input["kind"].number().value_or(0))),
      text_in(letter, "id")};
}

void post_undelivered(const Letter& letter, std::string_view to, const Error& cause,
                      Effects& effects) {
  Map input = returning(letter, to);
  input.insert(
      {{"code", info(cause.code).name}, {"message", cause.message}, {"reason", cause.reason}});
  effects.letters.push_back({letter.peer, std::string(letters::undelivered), std::move(input)});
}

void post_answer(const Letter& letter, std::string_view to, Value answer, Effects& effects) {
  Map input = returning(letter, to);
  input["answer"] = std::move(answer);
  effects.letters.push_back({letter.peer, std::string(letters::answer), std::move(input)});
}

Error cause_in(const Letter& undelivered) {
  return {code_named(text_in(undelivered, "code")).value_or(Code::internal),
          text_in(undelivered, "message"), text_in(undelivered, "reason")};
}

}  // namespace tenure::actors
