#include "actors/kinds/world/world_kind.hpp"

#include "actors/kinds/world/tombstone.hpp"
#include "actors/protocol/clocks.hpp"
#include "wire/record.hpp"

namespace tenure::actors {

Result<std::unique_ptr<Kind>> WorldKind::make(const KindContext& context) {
  const Result<std::shared_ptr<Roster>> roster = context.node.roster_of(context.activation);
  if (!roster) return roster.error();
  return unless_buried(std::make_unique<WorldKind>(context, *roster), context, *roster);
}

Kind::Traits WorldKind::traits() const {
  return {.first_seq = Seq{0}, .left_in_store = game::player_part_prefix};
}

Status WorldKind::restore(std::string_view part, std::string_view bytes) {
  return model.restore(part, bytes);
}

Status WorldKind::fold(std::string_view event) {
  const Result<game::Step> step = unpack<game::Step>(event);
  return step ? model.fold(*step) : step.error();
}

Status WorldKind::loaded(Timestamp now) {
  Status read = model.load_members();
  if (read) read = failures.load();
  return read ? sessions.load(clock.at(now, model.time())) : read;
}

Result<Value> WorldKind::serve(const Operation& operation, const Call& call, Effects& effects) {
  const Timestamp now = alarms_.begin(effects);
  Result<Value> answer = admit_and_serve(operation, call, effects);
  // An admin's job names a user who has asked for nothing.
  const bool is_job =
      call.admin && (operation.access == Access::admin || operation.access == Access::engine);
  const game::Game* game = code.own();
  if (game == nullptr || is_job) return answer;
  attendance.saw(*game, call.user, now);
  if (answer && effects.subscriber) attendance.subscribed(call.user, *effects.subscriber);
  if (answer && effects.event) attendance.save(effects);
  return answer;
}

Result<Value> WorldKind::admit_and_serve(const Operation& operation, const Call& call,
                                         Effects& effects) {
  if (const Status admitted = code.admit(operation.paused); !admitted) return admitted.error();
  if (model.exists() || operation.if_absent) return DeclaredKind::serve(operation, call, effects);
  return Error{Code::world_not_found, "there is no world " + quote(call.actor.partition)};
}

Status WorldKind::take(const LetterType& type, const Letter& letter, Effects& effects) {
  alarms_.begin(effects);
  const Status admitted = code.admit(type.paused);
  return admitted ? DeclaredKind::take(type, letter, effects) : admitted;
}

Result<Value> WorldKind::export_user(const Call& call, const Occasion& /*occasion*/) {
  Map held{{"failures", failures.list_of(call.user)}};
  const Value& meta = model.tree()["meta"];
  const bool has_created = meta["creator"] == Value(call.user);
  if (!model.exists() || (call.input["visited"] != Value(true) && !has_created)) return held;
  Result<Value> player = model.player(call.user);
  if (!player) return player;
  held.insert({{"world", call.actor.partition},
               {"game", model.game_id()},
               {"member", model.is_member(call.user)},
               {"player", *std::move(player)}});
  if (has_created) held.emplace("created", Map{{"label", meta["label"]}, {"tags", meta["tags"]}});
  return held;
}

Result<Value> WorldKind::forget_user(const Call& call, Effects& effects) {
  alarms_.begin(effects);
  if (model.exists()) {
    if (const Status held = code.admit(WhilePaused::works); !held) return held.error();
    const game::GamePtr game = served(model.game_id());
    const bool has_visited = call.input["visited"] == Value(true);
    Result<game::Outcome> outcome = model.forget(game.get(), call.user, has_visited, effects.now);
    if (!outcome) return outcome.error();
    if (outcome->step) history.forget(call.user, *outcome->step, effects);
    invariant(record_own(std::move(outcome), effects).ok(), "an erasure is never refused");
  }
  return Map{{"erased", effects.event.has_value()},
             {"without_hook", model.exists() && !served(model.game_id())},
             {"failures_left", failures.forget(call.user, effects)}};
}

void WorldKind::unsubscribed(SubscriberId subscriber) {
  const Timestamp now = clock.at(wall_now(), model.time());
  // The audience has let go of one whose view has failed.
  const Timestamp drops_at = audience.has(subscriber) ? 0 : now + failed_view_grace.count();
  attendance.unsubscribed(subscriber, audience.has(subscriber), clock.now(model.time()));
  audience.remove(subscriber);
  sessions.unsubscribed(subscriber, drops_at);
}

void WorldKind::lost(SubscriberId subscriber, Timestamp now) {
  sessions.unsubscribed(subscriber, clock.at(now, model.time()) + lost_gateway_grace.count());
  attendance.unsubscribed(subscriber, false, clock.at(now, model.time()));
  unsubscribed(subscriber);
}

}  // namespace tenure::actors
