// MemberRelay: passes messages between one world's members, and tells them who is there. For the
// world's actor. It stores nothing.
#pragma once

#include "actors/durable/user_subscribers.hpp"
#include "game/services/sessions/relay.hpp"
#include "game/services/sessions/session_table.hpp"
#include "game/world/model.hpp"

namespace tenure::actors {

class MemberRelay {
 public:
  // Both must outlive it.
  MemberRelay(const game::WorldModel& model, const game::SessionTable& sessions)
      : model_(&model), sessions_(&sessions) {}

  // These two take a member's call.
  Result<Value> send(const game::RelayRules& rules, const Call& call, Effects& effects);
  Status subscribe(const Call& call, Effects& effects) { return subscribers_.add(call, effects); }
  void remove(SubscriberId id) { subscribers_.remove(id); }

  void show_peers(SubscriberId to, Effects& effects) const;
  // Tells the others.
  void changed(const UserId& user, Effects& effects) const;
  void left(const UserId& user, Effects& effects);

 private:
  Map peer(const UserId& user) const;
  std::vector<SubscriberId> all_but(const UserId& user) const;

  const game::WorldModel* model_;
  const game::SessionTable* sessions_;
  UserSubscribers subscribers_;
  // Of members only.
  std::map<UserId, game::RelayAllowance> allowances_;
};

}  // namespace tenure::actors
