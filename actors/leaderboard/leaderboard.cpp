#include "actors/leaderboard/leaderboard.hpp"

#include "actors/addresses.hpp"
#include "actors/leaderboard/totals.hpp"
#include "wire/fields.hpp"

namespace tenure::actors {
namespace {

class LeaderboardKind final : public Kind {
 public:
  LeaderboardKind(const config::Limits& limits, const game::Catalog& games)
      : limits_(&limits), games_(&games) {}

  Traits traits() const override { return {}; }

  Status restore(std::string_view part, std::string_view bytes) override {
    return totals_.restore(part, bytes);
  }

  Result<Value> handle(const Call& call, Effects& effects) override {
    if (call.op == calls::export_page) return export_page(call.input["after"]);
    if (call.op == calls::export_user) return totals_.board().rank(call.user);
    if (call.op == calls::forget_user) return Map{{"erased", totals_.remove(call.user, effects)}};
    Fields fields(call.input);
    const std::string game_id = fields.id("game", limits_->id_bytes);
    const UserId user = fields.optional_id("user", limits_->id_bytes).value_or(call.user);
    if (const Status read = fields.status(); !read) return read.error();
    if (const Result<game::GamePtr> game = games_->find(game_id); !game) return game.error();
    if (call.op == "leaderboard.top") return totals_.board().top(call.input);
    if (call.op != "leaderboard.rank") return unknown_op(call.op);
    if (user.empty()) return Error{Code::bad_request, R"("user" is missing; name one, or sign in)"};
    return totals_.board().rank(user);
  }

  Status receive(const Letter& letter, Effects& effects) override {
    if (letter.op != letters::increment) return unknown_op(letter.op);
    totals_.add(letter, "user", effects);
    return {};
  }

 private:
  Map export_page(const Value& after) const {
    constexpr std::size_t page_rows = 1000;
    const auto* name = after.get_if<std::string>();
    Map totals = totals_.board().totals_after(name != nullptr ? *name : "", page_rows);
    Map page;
    if (totals.size() == page_rows) page.emplace("next", totals.rbegin()->first);
    page.emplace("items", std::move(totals));
    return page;
  }

  const config::Limits* limits_;
  const game::Catalog* games_;
  StoredTotals totals_{std::string(board_row_prefix)};
};

}  // namespace

std::unique_ptr<Kind> make_leaderboard(const config::Limits& limits, const game::Catalog& games) {
  return std::make_unique<LeaderboardKind>(limits, games);
}

}  // namespace tenure::actors
