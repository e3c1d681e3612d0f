#include "actors/kinds/profile/profile.hpp"

#include "actors/kinds/addresses.hpp"
#include "game/services/players/leaderboard.hpp"
#include "game/services/players/profile.hpp"
#include "game/world/permissions.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

// Of Table::snapshot, with the name of the stat.
constexpr char stat_rows = 's';

class ProfileKind final : public Kind {
 public:
  ProfileKind(const game::Catalog& games, const game::Limits& limits, ActorId actor)
      : limits_(limits),
        games_(&games),
        user_(std::move(actor.partition)),
        game_id_(std::move(actor.name)) {}

  Traits traits() const override { return {}; }

  Status restore(std::string_view part, std::string_view bytes) override {
    if (part != profile_state_row) {
      const Result<std::int64_t> total = unpack<std::int64_t>(bytes);
      if (!total || !part.starts_with(stat_rows)) {
        return Error{Code::corrupt, "the total " + quote(part) + " is malformed"};
      }
      stats_.emplace(part.substr(1), *total);
      return {};
    }
    Result<game::Profile::State> state = unpack<game::Profile::State>(bytes);
    if (!state) return state.error();
    profile_ = game::Profile(*std::move(state));
    return {};
  }

  Result<Value> handle(const Call& call, Effects& effects) override {
    const Result<game::GamePtr> game = games_->find(game_id_);
    if (!game) return game.error();
    if (call.op == "leaderboard.stats") {
      return Map{{"user", user_}, {"stats", stats_}};
    }
    if (call.op == "profile.get") return get();
    if (call.op == "profile.delete") {
      const Status may = call.admin ? Status() : ask_rules(**game, effects.now);
      return may ? erase(effects) : may.error();
    }
    if (call.op == calls::borrow) return borrow(call, effects);
    return unknown_op(call.op);
  }

  Status receive(const Letter& letter, Effects& effects) override {
    if (letter.op == letters::stat) {
      const auto& stat = letter.input["stat"].as<std::string>();
      Value& total = stats_.try_emplace(stat, 0).first->second;
      total =
          game::add_to_total(total.as<std::int64_t>(), letter.input["amount"].as<std::int64_t>());
      effects.rows.set(Table::snapshot, stat_rows + stat, pack(total.as<std::int64_t>()));
      return {};
    }
    const auto* loan = letter.input["loan"].get_if<std::int64_t>();
    if (letter.op != letters::give_back || loan == nullptr) return unknown_op(letter.op);
    std::optional<Value> data;
    if (!letter.input["data"].is_null()) data = letter.input["data"];
    record(profile_.give_back(letter.peer.partition, static_cast<std::uint64_t>(*loan),
                              std::move(data), effects.now),
           effects);
    return {};
  }

  bool is_of_game(std::string_view game) const override { return game == game_id_; }

  Result<Value> export_user(const Call& /*call*/, const Effects& /*effects*/) override {
    return contents();
  }

  // The number of the last loan stays, so that no later one is taken for it.
  Result<Value> forget_user(const Call& /*call*/, Effects& effects) override {
    const bool had_any = !contents().empty();
    if (Result<Value> erased = erase(effects); !erased) return erased;
    for (const auto& [stat, total] : std::exchange(stats_, {})) {
      effects.rows.set(Table::snapshot, stat_rows + stat, std::nullopt);
    }
    return Map{{"erased", had_any}};
  }

 private:
  Map get() const {
    const game::Profile::State& state = profile_.state();
    if (state.lent_to) return {{"lent_to", *state.lent_to}};
    return state.data ? Map{{"data", *state.data}} : Map{};
  }

  // While the profile is lent, the rules are asked once it is back.
  Status ask_rules(const game::Game& game, Timestamp now) const {
    const game::Profile::State& state = profile_.state();
    if (state.lent_to) return game::check_has_profile_delete(game);
    return game::check_profile_delete(game, limits_, user_, state.data.value_or(Value()), now);
  }

  Result<Value> erase(Effects& effects) {
    record(profile_.erase(effects.now), effects);
    if (!profile_.state().lent_to) return Map{};
    effects.despite_error = true;
    return Error{Code::unavailable,
                 "the world " + quote(*profile_.state().lent_to) +
                     " has not returned the profile yet; try again",
                 std::string(not_yet)};
  }

  Map contents() const {
    Map held = get();
    if (!held.empty() || !stats_.empty()) held.emplace("stats", stats_);
    return held;
  }

  Result<Value> borrow(const Call& call, Effects& effects) {
    const auto* world = call.input["world"].get_if<std::string>();
    if (world == nullptr) return Error{Code::bad_request, R"("world" must be a string)"};
    const game::Profile::State& state = profile_.state();
    if (state.lent_to && state.lent_to != *world && call.input["recall"] != Value(true)) {
      return get();
    }
    record(profile_.borrow(*world, effects.now), effects);
    // The gateway's next step is to ask the world.
    effects.await_letters = !effects.letters.empty();
    return Map{};
  }

  void record(game::Profile::Outcome outcome, Effects& effects) const {
    if (outcome.changed)
      effects.rows.set(Table::snapshot, profile_state_row, pack(profile_.state()));
    if (!outcome.order) return;
    game::LoanOrder& order = *outcome.order;
    const bool lends = order.kind == game::LoanOrder::Kind::lend;
    Map input{{"user", user_}, {"loan", order.loan}};
    if (lends) input.emplace("game", game_id_);
    if (order.data) input.emplace("data", *std::move(order.data));
    effects.letters.push_back({world_actor(std::move(order.world)),
                               std::string(lends ? letters::lend : letters::recall),
                               std::move(input)});
  }

  game::Limits limits_;
  const game::Catalog* games_;
  UserId user_;
  std::string game_id_;
  game::Profile profile_;
  Map stats_;
};

}  // namespace

std::unique_ptr<Kind> make_profile(const game::Catalog& games, const game::Limits& limits,
                                   ActorId actor) {
  return std::make_unique<ProfileKind>(games, limits, std::move(actor));
}

}  // namespace tenure::actors
