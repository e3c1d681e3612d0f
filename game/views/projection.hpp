// Projection: the views of one world at one moment, as its game's hooks and rules of interest make
// them. What viewers have in common is computed once. Nothing else may use the model meanwhile.
#pragma once

#include <array>

#include "game/views/interest.hpp"
#include "game/world/model.hpp"

namespace tenure::game {

// One viewer's view, as two maps with no key in common, and perhaps `state` apart from both.
struct View {
  // The same object for all who see the same.
  std::shared_ptr<const Value> common;
  Value own;
  // Only under rules of interest, which are the game's: the state that they choose from, which many
  // viewers may share, and what of it this one must not get.
  std::shared_ptr<const Value> state;
  Hidden hidden;
  const InterestRules* interest = nullptr;

  Value whole() const;
};

class Projection {
 public:
  // The world must exist.
  Projection(WorldModel& model, const Game& game) : model_(&model), game_(&game) {}

  // Of a member, or with an empty `user` of a spectator. The error is a hook's.
  Result<View> view_of(const UserId& user);

 private:
  Result<const Value*> public_state();
  Result<std::shared_ptr<const Value>> common(bool with_state);
  Status add_state(const UserId& user, View& seen);
  Result<Value> legal_moves(const UserId& user);
  Result<Value> ask(std::string_view name, const ViewRules::ForUser& hook, const UserId& user);

  WorldModel* model_;
  const Game* game_;
  std::optional<Result<Value>> public_view_;
  // Without `state`, and with it.
  std::array<std::shared_ptr<const Value>, 2> common_;
  std::shared_ptr<const Value> public_copy_;
};

// {members, state, player, ...} for `user`; or `world_not_found`, `not_member`, a hook's error.
Result<Value> member_view(WorldModel& model, const Game& game, const UserId& user);
// `forbidden` unless the game has spectators, or `world_private` without the join code.
Status check_spectator(const WorldModel& model, const Game& game, std::string_view join_code);

}  // namespace tenure::game
