#include "actors/kinds/world/members/member_relay.hpp"

#include "game/world/seats.hpp"

namespace tenure::actors {

Result<Value> MemberRelay::send(const game::RelayRules& rules, const Call& call, Effects& effects) {
  Result<game::RelayMessage> message = game::parse_relay_message(call.input, rules);
  if (!message) return message.error();
  if (const Status spent = allowances_[call.user].spend(rules, effects.now); !spent) {
    return spent.error();
  }
  Notice notice{.event = "message"};
  if (const std::optional<std::set<UserId>>& to = message->to) {
    for (const UserId& user : *to) {
      if (user == call.user) continue;
      for (const SubscriberId id : subscribers_.of(user)) notice.to.push_back(id);
    }
  } else {
    notice.to = all_but(call.user);
  }
  notice.body = {{"from", call.user},
                 {"session", peer(call.user).at("session")},
                 {"type", message->type ? Value(*message->type) : Value()}};
  notice.body.emplace("data", std::move(message->data));
  effects.notices.push_back(std::move(notice));
  return Map{};
}

Map MemberRelay::peer(const UserId& user) const {
  const game::WorldSession* session = sessions_->find(user);
  return {{"user", user},
          {"session", session != nullptr ? Value(session->id) : Value()},
          {"name", session != nullptr && session->name ? Value(*session->name) : Value()},
          {"connected", !game::is_away(model_->tree(), user)}};
}

std::vector<SubscriberId> MemberRelay::all_but(const UserId& user) const {
  std::vector<SubscriberId> others;
  for (const auto& [other, ids] : subscribers_.by_user()) {
    if (other != user) others.insert(others.end(), ids.begin(), ids.end());
  }
  return others;
}

void MemberRelay::show_peers(SubscriberId to, Effects& effects) const {
  Array peers;
  for (const Value& user : model_->tree()["members"].as<Array>()) {
    peers.emplace_back(peer(user.as<std::string>()));
  }
  effects.notices.push_back({{to}, "peers", {{"peers", std::move(peers)}}});
}

void MemberRelay::changed(const UserId& user, Effects& effects) const {
  std::vector<SubscriberId> to = all_but(user);
  if (!to.empty()) effects.notices.push_back({std::move(to), "peer", peer(user)});
}

void MemberRelay::left(const UserId& user, Effects& effects) {
  allowances_.erase(user);
  subscribers_.close(user, Code::not_member, effects);
  std::vector<SubscriberId> to = all_but(user);
  if (!to.empty()) effects.notices.push_back({std::move(to), "peer_left", {{"user", user}}});
}

}  // namespace tenure::actors
