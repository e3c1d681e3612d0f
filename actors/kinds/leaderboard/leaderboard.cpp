#include "actors/kinds/leaderboard/leaderboard.hpp"

#include "actors/kinds/addresses.hpp"
#include "actors/kinds/declare.hpp"
#include "actors/kinds/snapshot_rows.hpp"
#include "actors/kinds/user_traces.hpp"
#include "game/services/players/leaderboard.hpp"
#include "wire/fields.hpp"

namespace tenure::actors {
namespace {

class LeaderboardKind final : public DeclaredKind {
 public:
  explicit LeaderboardKind(const KindContext& context)
      : DeclaredKind(context),
        node_(&context.node),
        actor_(&context.actor()),
        rows_(context.rows),
        board_(rows_.store(), {}) {}

  Traits traits() const override { return {.left_in_store = ""}; }

  Result<Value> top(const Call& call) {
    const Result<UserId> user = user_asked_for(call);
    return user ? board_.top(call.input) : user.error();
  }

  Result<Value> rank(const Call& call) {
    const Result<UserId> user = user_asked_for(call);
    if (!user) return user.error();
    if (user->empty())
      return Error{Code::bad_request, R"("user" is missing; name one, or sign in)"};
    return board_.rank(*user);
  }

  Status increment(const Letter& letter, Effects& effects) {
    board_.add(letter.input["user"].as<std::string>(), letter.input["amount"].as<std::int64_t>());
    rows_.save(effects);
    return {};
  }

  bool is_of_game(std::string_view game) const override { return game == BoardName(*actor_).game; }

  Result<Value> export_user(const Call& call, const Occasion& /*occasion*/) override {
    const Result<Value> ranked = board_.rank(call.user);
    if (!ranked || (*ranked)["value"].is_null()) return ranked ? Result<Value>(Map{}) : ranked;
    const BoardName name(*actor_);
    Map row{{"game", name.game},
            {"stat", name.stat},
            {"scope", name.scope},
            {"value", (*ranked)["value"]}};
    if (name.scope == "world") row.emplace("world", actor_->partition);
    return row;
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

  Map export_page(const Call& call) const {
    constexpr std::size_t page_rows = 1000;
    const auto* name = call.input["after"].get_if<std::string>();
    Map totals = board_.totals_after(name != nullptr ? *name : "", page_rows);
    Map page;
    if (totals.size() == page_rows) page.emplace("next", totals.rbegin()->first);
    page.emplace("items", std::move(totals));
    return page;
  }

 private:
  Result<UserId> user_asked_for(const Call& call) const {
    Fields fields(call.input);
    const std::size_t id_bytes = node_->config.limits.id_bytes;
    const std::string game_id = fields.id("game", id_bytes);
    UserId user = fields.optional_id("user", id_bytes).value_or(call.user);
    if (const Status read = fields.status(); !read) return read.error();
    if (const Result<game::GamePtr> game = node_->games.find(game_id); !game) return game.error();
    return user;
  }

  const NodeParts* node_;
  const ActorId* actor_;
  SnapshotRows rows_;
  game::Leaderboard board_;
};

std::string stat_of_board(const ActorId& board) {
  return BoardName(board).stat;
}

// A global board's partition may look like a world's id.
bool is_board_of_world(const ActorId& board) {
  return BoardName(board).scope == "world";
}

Trace find_in_board(UserTraces& traces, const ActorId& board, const Rows& rows) {
  const std::string total = std::string(game::total_row_prefix) + traces.user();
  const bool has_total =
      traces.is_wanted(BoardName(board).game) && traces.has_row(rows, Table::snapshot, total);
  return has_total ? Trace::mention : Trace::none;
}

std::string describe_leaderboard(const ActorId& actor) {
  return "a leaderboard of " + quote(actor.partition);
}

ActorId address_leaderboard(Addressing& request) {
  Fields& fields = request.fields;
  const std::string game = request.id("game");
  const std::string stat = request.id("stat");
  const std::string scope = fields.optional_id("scope", request.id_bytes)
                                .value_or(fields.has("world") ? "world" : "global");
  if (scope == "world") return leaderboard_actor(game, stat, scope, request.id("world"));
  if (scope != "global" && scope != "profile") {
    fields.reject("scope", R"(must be "global", "world" or "profile")");
  }
  if (fields.has("world")) fields.reject("world", R"(goes only with the scope "world")");
  return leaderboard_actor(game, stat, scope, {});
}

}  // namespace

const KindSpec* leaderboard_kind() {
  using enum Mode;
  using enum Access;
  static const KindSpec spec = declare_kind<LeaderboardKind>(
      kinds::leaderboard, describe_leaderboard, address_leaderboard,
      {
          {"leaderboard.top", read, anyone, &LeaderboardKind::top},
          {"leaderboard.rank", read, anyone, &LeaderboardKind::rank},
          {calls::export_page, read, engine, &LeaderboardKind::export_page},
      },
      {
          {letters::increment, &LeaderboardKind::increment},
      },
      {.with_world = WithWorld{"boards", stat_of_board, is_board_of_world},
       .user_data = UserData{"boards", find_in_board}});
  return &spec;
}

}  // namespace tenure::actors
