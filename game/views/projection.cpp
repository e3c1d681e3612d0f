#include "game/views/projection.hpp"

#include <algorithm>

#include "wire/text.hpp"

namespace tenure::game {

Value View::whole() const {
  Map view = common->as<Map>();
  view.insert(own.as<Map>().begin(), own.as<Map>().end());
  if (state) view.emplace("state", without_hidden(*interest, *state, hidden));
  return view;
}

Result<Value> Projection::ask(std::string_view name, const ViewRules::ForUser& hook,
                              const UserId& user) {
  return model_->ask(*game_, name, [&](World& world) { return hook(world, user); });
}

// For viewers who do not get the state from `view`.
Result<const Value*> Projection::public_state() {
  const ViewRules::ForAll& hook = game_->play().views.public_view;
  if (!hook) return &model_->tree()["state"];
  if (!public_view_) public_view_ = model_->ask(*game_, "public_view", hook);
  if (!*public_view_) return public_view_->error();
  return &**public_view_;
}

Result<std::shared_ptr<const Value>> Projection::common(bool with_state) {
  std::shared_ptr<const Value>& made = common_.at(with_state ? 1 : 0);
  if (made) return made;
  Map view = model_->tree()["public"].as<Map>();
  view.emplace("members", model_->tree()["members"]);
  if (const auto& timestep = game_->play().timestep) view.emplace("timestep", describe(*timestep));
  if (with_state) {
    const Result<const Value*> state = public_state();
    if (!state) return state.error();
    view.emplace("state", **state);
  }
  made = std::make_shared<const Value>(std::move(view));
  return made;
}

Status Projection::add_state(const UserId& user, View& seen) {
  const PlayRules& play = game_->play();
  const bool is_private = play.views.view && !(user.empty() && play.views.public_view);
  Result<Value> state;
  if (is_private) {
    state = ask("view", play.views.view, user);
  } else if (!public_copy_) {
    const Result<const Value*> shared = public_state();
    state = shared ? Result<Value>(**shared) : shared.error();
  }
  if (!state) return state.error();
  if (!play.interest) {
    seen.own.as<Map>().emplace("state", *std::move(state));
    return {};
  }
  seen.state =
      !is_private && public_copy_ ? public_copy_ : std::make_shared<const Value>(*std::move(state));
  if (!is_private) public_copy_ = seen.state;
  seen.interest = &*play.interest;
  seen.hidden = hidden_from(*play.interest, *seen.state, user);
  return {};
}

Result<Value> Projection::legal_moves(const UserId& user) {
  const Value& shown = model_->tree()["public"];
  const Value& match = shown["match"];
  const bool waits =
      !match.is_null() && (match["paused"] == Value(true) ||
                           std::ranges::count(match["awaiting"].as<Array>(), user) == 0);
  if (waits || !shown["result"].is_null()) return Array{};
  Result<Value> moves = ask("legal_moves", game_->play().views.legal_moves, user);
  if (!moves || moves->kind() == Value::Kind::array) return moves;
  if (moves->is_null() || *moves == Value(Map{})) return Array{};
  return Error{Code::script_error,
               "legal_moves must return a list, not " + std::string(describe(moves->kind()))};
}

Result<View> Projection::view_of(const UserId& user) {
  const ViewRules& views = game_->play().views;
  const bool is_own = views.view || game_->play().interest;
  Result<std::shared_ptr<const Value>> shared = common(!is_own);
  if (!shared) return shared.error();
  View seen{*std::move(shared), Map{}};
  Map& own = seen.own.as<Map>();
  Status status = is_own ? add_state(user, seen) : Status();
  const auto put = [&](const char* key, Result<Value> value) {
    if (value) {
      own.emplace(key, *std::move(value));
    } else {
      status = value.error();
    }
  };
  if (user.empty()) {
    put("player", Value());
  } else if (status) {
    put("player", views.player_view ? ask("player_view", views.player_view, user)
                                    : model_->tree()["players"][user]);
    if (status && views.legal_moves) put("legal_moves", legal_moves(user));
  }
  if (!status) return status.error();
  return seen;
}

Result<Value> member_view(WorldModel& model, const Game& game, const UserId& user) {
  if (!model.is_member(user) || !game.play().is_projected()) return model.view(user);
  const Result<View> seen = Projection(model, game).view_of(user);
  if (!seen) return seen.error();
  return seen->whole();
}

Status check_spectator(const WorldModel& model, const Game& game, std::string_view join_code) {
  if (game.play().views.spectators) return check_join_code(model.tree(), join_code);
  return Error{Code::forbidden,
               "the game " + quote(game.manifest().id) + " has no spectators; join the world"};
}

}  // namespace tenure::game
