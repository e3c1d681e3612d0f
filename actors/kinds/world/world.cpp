#include "actors/kinds/world/world.hpp"

#include "actors/kinds/queue/addresses.hpp"
#include "actors/kinds/sessions/addresses.hpp"
#include "actors/kinds/world/flows/flows.hpp"
#include "actors/kinds/world/handlers.hpp"
#include "actors/kinds/world/history/visits.hpp"
#include "actors/kinds/world/tombstone.hpp"
#include "actors/kinds/world/world_kind.hpp"
#include "wire/random.hpp"

namespace tenure::actors {

namespace world_handlers {
namespace {

Result<Value> tell_time(WorldParts& world, const Call& /*call*/, Effects& effects) {
  effects.unconfirmed = true;
  return Map{{"now", world.clock.now(effects.now)}, {"node", world.node.name}};
}

Result<Value> leave(WorldParts& world, const Call& call, Effects& effects) {
  return world.leave(call.user, effects);
}

Result<Value> close(WorldParts& world, const Call& /*call*/, Effects& effects) {
  return world.record_own(world.model.close(effects.now), effects);
}

Result<Value> read_loan(WorldParts& world, const Call& call) {
  return world.model.read_loan(call.user);
}

Result<Value> show_meta(WorldParts& world, const Call& /*call*/, Effects& effects) {
  return world_meta(world.model, seq_before(effects));
}

Result<Value> flush(WorldParts& /*world*/, const Call& /*call*/, Effects& effects) {
  effects.snapshot = true;
  return Map{{"seq", seq_before(effects).value}};
}

Result<Value> subscribe(WorldParts& world, const Call& call, Effects& effects) {
  return world.sessions.subscribe(world.served(world.model.game_id()).get(), call, effects, [&] {
    return world.reader.subscribe(call, Interest::Topic::view, effects);
  });
}

Result<Value> subscribe_meta(WorldParts& world, const Call& call, Effects& effects) {
  return world.reader.subscribe(call, Interest::Topic::meta, effects);
}

Result<Value> subscribe_chunks(WorldParts& world, const Call& call, Effects& effects) {
  return world.reader.subscribe(call, Interest::Topic::chunks, effects);
}

Result<Value> list_failures(WorldParts& world, const Call& call) {
  return world.failures.list(call.input);
}

// No tombstone has answered, so the world is a new one of the same id.
Result<Value> await_deletion(WorldParts& /*world*/, const Call& /*call*/) {
  return Map{};
}

Status evict(WorldParts& world, const Letter& letter, Effects& effects) {
  return world.sessions.take_eviction(letter, effects,
                                      [&] { return world.leave(letter.peer.partition, effects); });
}

// The handler that is a method of one of the parts.
template <class Part, class Method>
auto by(Part WorldParts::* part, Method method) {
  return [=](WorldParts& world, const auto& message, Effects& effects) {
    return call_handler(method, world.*part, message, effects);
  };
}

auto for_members_and_admins(auto handler) {
  return [=](WorldParts& world, const Call& call, Effects& effects) -> Result<Value> {
    if (!call.admin && !world.model.is_member(call.user))
      return world.model.view(call.user).error();
    return call_handler(handler, world, call, effects);
  };
}

auto by_history(Result<Value> (WorldHistory::*method)(const Call&)) {
  return [=](WorldParts& world, const Call& call) {
    const Status settled = world.history.check_settled();
    return settled ? (world.history.*method)(call) : settled.error();
  };
}

auto by_relay(Result<Value> (WorldSessions::*method)(const game::Game&, const Call&, Effects&)) {
  return [=](WorldParts& world, const Call& call, Effects& effects) {
    const Result<game::GamePtr> game = world.own_game();
    return game ? (world.sessions.*method)(**game, call, effects) : game.error();
  };
}

std::string describe_world(const ActorId& actor) {
  return "the world " + quote(actor.partition);
}

ActorId address_world(Addressing& request) {
  return world_actor(request.id("world"));
}

ActorId world_or_lobby(Addressing& request) {
  return request.fields.has("world") ? address_world(request) : lobby_actor(request.id("game"));
}

// Under a key the lobby names it, so that a retry gets the same one.
ActorId new_world(Addressing& request) {
  if (request.fields.has("world") || !request.call.key.empty()) return world_or_lobby(request);
  return world_actor("w-" + to_hex(random_bits()));
}

// A socket's `id` is that of its request too, so there the failure may be named by `failure`.
ActorId world_of_failure(Addressing& request) {
  constexpr std::size_t slash_and_number = 21;
  const std::string_view field = request.fields.has("failure") ? "failure" : "id";
  const std::string text = request.fields.id(field, request.id_bytes + slash_and_number);
  const std::optional<FailureId> id = FailureId::parse(text);
  if (!id) request.fields.reject(field, "must be the id of one of admin.failures");
  request.added.emplace("failure", text);
  return world_actor(id ? id->world : "");
}

Effects remains_unread(const ActorId& world, const NodeParts& node) {
  return remains_of_world(world.partition, node.games.ids());
}

KindSpec declare_world() {
  using enum Mode;
  using enum Access;
  using enum WhilePaused;
  using Parts = WorldParts;
  constexpr OperationOptions makes{.paused = unchecked, .if_absent = true, .awaits_deletion = true};
  OperationOptions player_makes = makes;
  player_makes.address = new_world;
  player_makes.flow = create_flow;
  constexpr OperationOptions of_loan{.paused = unchecked, .if_absent = true};
  constexpr OperationOptions no_rules{.paused = works};
  constexpr OperationOptions of_failure{
      .address = world_of_failure, .paused = works, .if_absent = true};
  return declare_kind<WorldKind>(
      kinds::world, describe_world, address_world,
      {
          {"world.command", write, user, command, {.pace = Pace::frequent}},
          {"input.send", write, user, add_inputs, {.pace = Pace::unanswered}},
          {"world.clock", read, user, tell_time},
          {"world.create", admission, user_or_admin, create, player_makes},
          {"world.join", admission, user, join, {.address = world_or_lobby, .flow = join_flow}},
          {"world.leave", admission, user, leave, {.paused = frees_seat}},
          {"world.get", read, user, by(&Parts::reader, &WorldReader::get)},
          {"world.query", read, user_or_admin, query},
          {"world.meta", read, user_or_admin, for_members_and_admins(show_meta), no_rules},
          {"world.chunks", read, user_or_admin,
           for_members_and_admins(by(&Parts::reader, &WorldReader::chunks))},
          {"world.flush", write, user_or_admin, for_members_and_admins(flush)},
          {"world.subscribe", subscription, user, subscribe},
          {"world.subscribe_meta", subscription, user_or_admin,
           for_members_and_admins(subscribe_meta)},
          {"world.subscribe_chunks", subscription, user_or_admin,
           for_members_and_admins(subscribe_chunks)},
          {"relay.send", write, user, by_relay(&WorldSessions::send_to_relay)},
          {"relay.subscribe", subscription, user, by_relay(&WorldSessions::subscribe_to_relay)},
          {"admin.create", admission, admin, create, makes},
          {"admin.command", write, admin, admin_command},
          {"admin.close", write, admin, close, no_rules},
          {"admin.rewind", write, admin, rewind},
          {"admin.history", read, admin, by_history(&WorldHistory::list), no_rules},
          {"admin.replay", read, admin, by_history(&WorldHistory::replay), no_rules},
          {"admin.inspect", read, admin, by_history(&WorldHistory::inspect), no_rules},
          {"admin.export",
           read,
           admin,
           by_history(&WorldHistory::export_world),
           {.flow = export_world_flow, .paused = works}},
          {"admin.delete",
           admission,
           admin,
           erase,
           {.flow = delete_world_flow, .paused = works, .remains = remains_unread}},
          {"admin.retry", write, admin, by(&Parts::messages, &WorldMessages::retry), of_failure},
          {"admin.discard", write, admin, by(&Parts::messages, &WorldMessages::discard),
           of_failure},
          {calls::create_picked, admission, engine, create_picked, makes},
          {calls::preview_join, read, engine, preview_join},
          {calls::preview_leave, read, engine, preview_leave, of_loan},
          {calls::read_loan, read, engine, read_loan, of_loan},
          {calls::has_session, read, engine, by(&Parts::sessions, &WorldSessions::has_session),
           no_rules},
          {calls::list_failures, read, engine, list_failures, {.paused = works, .if_absent = true}},
          {calls::await_deletion, read, engine, await_deletion, {.awaits_deletion = true}},
      },
      {
          {letters::message, by(&Parts::messages, &WorldMessages::take_message)},
          {letters::undelivered, by(&Parts::messages, &WorldMessages::take_undelivered)},
          {letters::unposted, by(&Parts::messages, &WorldMessages::take_unposted), works},
          {letters::answer, by(&Parts::messages, &WorldMessages::take_answer)},
          {letters::season, by(&Parts::messages, &WorldMessages::take_season)},
          {letters::create, create_for_rules, unchecked},
          {letters::lend, accept_loan},
          {letters::recall, recall_loan},
          {letters::launch, launch},
          // A verdict may be ahead of an eviction in the same line of letters.
          {letters::verdict, by(&Parts::sessions, &WorldSessions::take_verdict), frees_seat},
          {letters::evict, evict, frees_seat},
      },
      {.user_data = UserData{"worlds", find_in_world}, .takes_streams = true});
}

}  // namespace
}  // namespace world_handlers

const KindSpec* world_kind() {
  static const KindSpec spec = world_handlers::declare_world();
  return &spec;
}

}  // namespace tenure::actors
