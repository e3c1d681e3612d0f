#include "actors/search/search.hpp"

#include "actors/addresses.hpp"
#include "actors/leaderboard/leaderboard.hpp"
#include "actors/runtime/journal.hpp"
#include "wire/patch.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

// A damaged row counts, so that its actor is asked and reports it.
bool has_row(const Rows& rows, Table table, std::string_view name) {
  const Result<std::optional<std::string>> row = rows.get(row_in(table, name));
  return !row || *row;
}

// A player who came after the snapshot is only in the log, as a path of a patch.
bool may_have_player(const Rows& world, const UserId& user) try {
  if (has_row(world, Table::members, user) || has_row(world, Table::snapshot, "player/" + user)) {
    return true;
  }
  const std::string path = pack(PathPart("players")) + pack(PathPart(user));
  bool found = false;
  world.scan_sealed(Table::log, numbered(Journal::first_unfolded(world).value),
                    [&](std::string_view /*row*/, std::string_view step) {
                      found = step.find(path) != std::string_view::npos;
                      return !found;
                    });
  return found;
} catch (const storage::Damage&) {
  return true;
}

class SearchKind final : public Kind {
 public:
  SearchKind(const storage::Database& database, ShardId shard, OwnRows& rows)
      : database_(&database), shard_(shard), rows_(&rows) {}

  Traits traits() const override { return {}; }
  Status restore(std::string_view /*part*/, std::string_view /*bytes*/) override { return {}; }

  Result<Value> handle(const Call& call, Effects& effects) override {
    if (call.op == calls::mark) {
      effects.snapshot = true;
      return Map{};
    }
    if (call.op != calls::find_user) return unknown_op(call.op);
    if (!rows_->is_settled()) {
      return Error{Code::unavailable, "the store is behind its log; try again",
                   std::string(not_yet)};
    }
    return Map{{"actors", find_user(call.user, call.input["game"])}};
  }

 private:
  std::vector<storage::ActorKey> all(ActorKind kind) const {
    return rows_->neighbours(std::string(1, static_cast<char>(kind)));
  }

  Array find_user(const UserId& user, const Value& game) const {
    const auto is_wanted = [&](const std::string& id) {
      return game.is_null() || game == Value(id);
    };
    Array found;
    for (const storage::ActorKey& key : all(ActorKind::world)) {
      if (may_have_player(Rows(*database_, shard_, key), user)) found.emplace_back(Binary{key});
    }
    for (const storage::ActorKey& key : rows_->neighbours(profile_actor("", user).key())) {
      if (is_wanted(ActorId::from_key(key).name)) found.emplace_back(Binary{key});
    }
    const std::string total = std::string(board_row_prefix) + user;
    for (const storage::ActorKey& key : all(ActorKind::leaderboard)) {
      if (is_wanted(BoardName(ActorId::from_key(key)).game) &&
          has_row(Rows(*database_, shard_, key), Table::snapshot, total)) {
        found.emplace_back(Binary{key});
      }
    }
    return found;
  }

  const storage::Database* database_;
  ShardId shard_;
  OwnRows* rows_;
};

}  // namespace

std::unique_ptr<Kind> make_search(const storage::Database& database, ShardId shard, OwnRows& rows) {
  return std::make_unique<SearchKind>(database, shard, rows);
}

}  // namespace tenure::actors
