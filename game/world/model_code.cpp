// WorldModel: the record of which code the world runs, and the step that moves it to other code.
#include <algorithm>

#include "game/world/host.hpp"
#include "game/world/model.hpp"
#include "game/world/referee.hpp"
#include "game/world/seats.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

// Those who left while the world was paused, when no rules could run.
void put_out_leavers(const Game& game, Transaction& transaction, Timestamp time, Outcome& outcome) {
  const Value& stored = transaction.tree().root()["public"]["match"];
  if (!game.play().match || stored["phase"] != "active") return;
  for (const UserId& user : Match::from_value(stored).still_in()) {
    if (!transaction.tree().is_member(user)) Referee(game, transaction, time, outcome).left(user);
  }
}

}  // namespace

std::int64_t WorldModel::version() const {
  const auto* stored = tree()["meta"]["version"].get_if<std::int64_t>();
  return stored != nullptr ? *stored : first_version;
}

CodeStamp WorldModel::code() const {
  const auto* hash = tree()["meta"]["code"].get_if<std::string>();
  const auto* release = tree()["meta"]["release"].get_if<std::int64_t>();
  return {hash != nullptr ? *hash : "", release != nullptr ? *release : 0};
}

void WorldModel::record_code(Transaction& transaction, const Game& game, const CodeStamp& stamp) {
  const auto record = [&](const char* key, Value value) {
    transaction.force(PatchOp::Kind::add, {"meta", key}, std::move(value));
  };
  const CodeStamp known = code();
  if (game.manifest().version != version()) record("version", game.manifest().version);
  if (stamp.hash != known.hash) record("code", stamp.hash);
  if (stamp.release > known.release) record("release", stamp.release);
  const bool keeps_chunks = tree()["clock"].find("keeps_chunks") != nullptr;
  if (game.manifest().saves_chunks && !keeps_chunks) {
    transaction.force(PatchOp::Kind::add, {"clock", "keeps_chunks"}, true);
  } else if (stamp.drops_chunks && keeps_chunks) {
    transaction.force(PatchOp::Kind::remove, {"clock", "keeps_chunks"});
  }
}

Result<Outcome> WorldModel::migrate(const Game& game, const CodeStamp& stamp, Timestamp now) {
  if (const Status status = check_game(game); !status) return status.error();
  const std::int64_t from = version();
  const std::int64_t to = game.manifest().version;
  if (to < from) {
    return Error{Code::unavailable,
                 "the world's data is of version " + std::to_string(from) + " of the game " +
                     quote(game_id()) + ", and the code is of version " + std::to_string(to) +
                     "; deploy version " + std::to_string(from) + " or later",
                 std::string(code_too_old)};
  }
  const Timestamp time = step_time(now);
  Transaction transaction(tree_, limits_, policy_of(game));
  record_code(transaction, game, stamp);
  set_meta(transaction, "slots", game.manifest().slots);
  // A game that has stopped ticking must not find one long tick waiting if it ever ticks again.
  if (game.manifest().tick_rate == 0 && tick_anchor()) {
    unstored_tick_.reset();
    if (tree()["clock"].find("tick") != nullptr) {
      transaction.force(PatchOp::Kind::remove, {"clock", "tick"});
    }
  }
  if (const std::optional<SessionRules>& rules = game.connections().sessions) {
    show_away(transaction);
    if (rules->reconnect) limit_seats(transaction, time + rules->reconnect->count());
  }
  if (to > from) {
    const Status ran = Host::hook(transaction, time, "migrate",
                                  [&](World& world) { return game.migrate(world, from); });
    if (!ran) {
      return Error{Code::script_error,
                   "the world is paused, because its migrate from version " + std::to_string(from) +
                       " to " + std::to_string(to) + " failed: " + ran.error().message +
                       "; deploy a mended one",
                   std::string(migration_failed)};
    }
  }
  Outcome outcome;
  put_out_leavers(game, transaction, time, outcome);
  return conclude(
      transaction,
      {time, {}, std::string(migrate_step), Map{{"from", from}, {"to", to}, {"code", stamp.hash}}},
      std::move(outcome));
}

}  // namespace tenure::game
