#include "actors/kinds/leaderboard/leaderboard.hpp"

#include "actors/durable/rows/snapshot_rows.hpp"
#include "actors/kinds/addresses.hpp"
#include "game/services/players/leaderboard.hpp"
#include "wire/fields.hpp"

namespace tenure::actors {
namespace {

class LeaderboardKind final : public Kind {
 public:
  LeaderboardKind(const config::Limits& limits, const game::Catalog& games, const ActorId& actor,
                  OwnRows& rows)
      : limits_(&limits),
        games_(&games),
        game_id_(BoardName(actor).game),
        rows_(rows),
        board_(rows_.store(), {}) {}

  Traits traits() const override { return {.left_in_store = ""}; }

  Result<Value> handle(const Call& call, Effects& /*effects*/) override {
    if (call.op == calls::export_page) return export_page(call.input["after"]);
    Fields fields(call.input);
    const std::string game_id = fields.id("game", limits_->id_bytes);
    const UserId user = fields.optional_id("user", limits_->id_bytes).value_or(call.user);
    if (const Status read = fields.status(); !read) return read.error();
    if (const Result<game::GamePtr> game = games_->find(game_id); !game) return game.error();
    if (call.op == "leaderboard.top") return board_.top(call.input);
    if (call.op != "leaderboard.rank") return unknown_op(call.op);
    if (user.empty()) return Error{Code::bad_request, R"("user" is missing; name one, or sign in)"};
    return board_.rank(user);
  }

  Status receive(const Letter& letter, Effects& effects) override {
    if (letter.op != letters::increment) return unknown_op(letter.op);
    board_.add(letter.input["user"].as<std::string>(), letter.input["amount"].as<std::int64_t>());
    rows_.save(effects);
    return {};
  }

  bool is_of_game(std::string_view game) const override { return game == game_id_; }

  Result<Value> export_user(const Call& call, const Effects& /*effects*/) override {
    return board_.rank(call.user);
  }

  Result<Value> forget_user(const Call& call, Effects& effects) override {
    const bool erased = board_.remove(call.user);
    rows_.save(effects);
    return Map{{"erased", erased}};
  }

  // The base handles no call while this is due.
  std::optional<Timestamp> alarm() const override {
    return board_.is_ranked() ? std::nullopt : std::optional<Timestamp>(0);
  }

  void on_alarm(Effects& effects) override {
    board_.catch_up();
    rows_.save(effects);
  }

 private:
  Map export_page(const Value& after) const {
    constexpr std::size_t page_rows = 1000;
    const auto* name = after.get_if<std::string>();
    Map totals = board_.totals_after(name != nullptr ? *name : "", page_rows);
    Map page;
    if (totals.size() == page_rows) page.emplace("next", totals.rbegin()->first);
    page.emplace("items", std::move(totals));
    return page;
  }

  const config::Limits* limits_;
  const game::Catalog* games_;
  std::string game_id_;
  SnapshotRows rows_;
  game::Leaderboard board_;
};

}  // namespace

std::unique_ptr<Kind> make_leaderboard(const config::Limits& limits, const game::Catalog& games,
                                       const ActorId& actor, OwnRows& rows) {
  return std::make_unique<LeaderboardKind>(limits, games, actor, rows);
}

}  // namespace tenure::actors
