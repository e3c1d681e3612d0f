#include "game/world/lifecycle.hpp"

#include "game/world/host.hpp"
#include "game/world/seats.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

Value or_null(std::optional<std::string> text) {
  return text ? Value(std::move(*text)) : Value();
}

void record_code(PendingStep& step, const Game& game, const CodeStamp& stamp) {
  const CodeStamp known = stored_code(step.tree());
  if (game.manifest().version != stored_version(step.tree())) {
    step.add({"meta", "version"}, game.manifest().version);
  }
  if (stamp.hash != known.hash) step.add({"meta", "code"}, stamp.hash);
  if (stamp.release > known.release) step.add({"meta", "release"}, stamp.release);
  const bool keeps_chunks = step.tree()["clock"].find("keeps_chunks") != nullptr;
  if (game.manifest().saves_chunks && !keeps_chunks) {
    step.add({"clock", "keeps_chunks"}, true);
  } else if (stamp.drops_chunks && keeps_chunks) {
    step.remove({"clock", "keeps_chunks"});
  }
}

// Those who left while the world was paused, when no rules could run.
void put_out_leavers(const Game& game, PendingStep& step) {
  const Value& stored = step.tree()["public"]["match"];
  if (!game.play().match || stored["phase"] != "active") return;
  for (const UserId& user : Match::from_value(stored).still_in()) {
    if (!step.transaction.tree().is_member(user)) step.referee(game).left(user);
  }
}

}  // namespace

Result<Outcome> create_world(WorldCore& core, const Game& game, CreateOptions options,
                             Timestamp now, std::optional<std::uint64_t> seed) {
  if (core.stored.tree().has_meta()) {
    return Error{Code::world_exists,
                 "the world " + quote(options.id.value) + " exists; join it, or choose another id"};
  }
  PendingStep step(core, &game, now);
  step.transaction.force(PatchOp::Kind::replace, {"meta"},
                         Map{{"id", options.id.value},
                             {"game", game.manifest().id},
                             {"status", "running"},
                             {"visibility", options.is_private ? "private" : "public"},
                             {"join_code", or_null(std::move(options.join_code))},
                             {"mode", or_null(std::move(options.mode))},
                             {"label", or_null(std::move(options.label))},
                             {"tags", Array(options.tags.begin(), options.tags.end())},
                             {"slots", game.manifest().slots},
                             {"created_at", step.time}});
  if (!options.reserved.is_null()) step.add({"meta", "reserved"}, std::move(options.reserved));
  // The label and the tags are the creator's words, and go when they are erased.
  if (!options.creator.empty() &&
      (!core.tree()["meta"]["label"].is_null() || !options.tags.empty())) {
    step.add({"meta", "creator"}, options.creator);
  }
  record_code(step, game, options.code);
  step.add({"clock", "key"}, Binary{Generator::make_key(seed)});
  step.outcome.value = Map{{"world", options.id.value}};
  const Status set_up = step.referee(game).set_up(options.window);
  if (!set_up) return set_up.error();
  const Status ran = step.hook("init", [&](World& world) {
    Host::set_creator(world, options.creator);
    return game.init(world, options.config);
  });
  if (!ran) return ran.error();
  return step.commit({}, "engine.create", std::move(options.config));
}

Result<Outcome> migrate_world(WorldCore& core, const Game& game, const CodeStamp& stamp,
                              Timestamp now) {
  if (const Status status = core.check_game(game); !status) return status.error();
  const std::int64_t from = stored_version(core.tree());
  const std::int64_t to = game.manifest().version;
  if (to < from) {
    return Error{Code::unavailable,
                 "the world's data is of version " + std::to_string(from) + " of the game " +
                     quote(game.manifest().id) + ", and the code is of version " +
                     std::to_string(to) + "; deploy version " + std::to_string(from) + " or later",
                 std::string(code_too_old)};
  }
  PendingStep step(core, &game, now);
  record_code(step, game, stamp);
  step.set_meta("slots", game.manifest().slots);
  if (game.manifest().tick_rate == 0) core.ticks.forget_anchor(step.transaction);
  if (const std::optional<SessionRules>& rules = game.connections().sessions) {
    show_away(step.transaction);
    if (rules->reconnect) limit_seats(step.transaction, step.time + rules->reconnect->count());
  }
  if (to > from) {
    const Status ran =
        step.hook("migrate", [&](World& world) { return game.migrate(world, from); });
    if (!ran) {
      return Error{Code::script_error,
                   "the world is paused, because its migrate from version " + std::to_string(from) +
                       " to " + std::to_string(to) + " failed: " + ran.error().message +
                       "; deploy a mended one",
                   std::string(migration_failed)};
    }
  }
  put_out_leavers(game, step);
  return step.commit({}, migrate_step, Map{{"from", from}, {"to", to}, {"code", stamp.hash}});
}

Result<Outcome> close_world(WorldCore& core, Timestamp now) {
  if (const Status status = core.check_exists(); !status) return status.error();
  if (core.tree()["meta"]["status"] == "closed") return Outcome{};
  PendingStep step(core, nullptr, now);
  step.set_meta("status", "closed");
  return step.commit({}, "engine.close");
}

std::int64_t stored_version(const Value& tree) {
  const auto* stored = tree["meta"]["version"].get_if<std::int64_t>();
  return stored != nullptr ? *stored : first_version;
}

CodeStamp stored_code(const Value& tree) {
  const auto* hash = tree["meta"]["code"].get_if<std::string>();
  const auto* release = tree["meta"]["release"].get_if<std::int64_t>();
  return {hash != nullptr ? *hash : "", release != nullptr ? *release : 0};
}

}  // namespace tenure::game
