#include "actors/protocol/operations.hpp"

#include <algorithm>
#include <array>

#include "actors/durable/kind.hpp"
#include "actors/kinds/addresses.hpp"
#include "actors/kinds/queue/addresses.hpp"
#include "actors/kinds/sessions/addresses.hpp"
#include "actors/kinds/world/world_failures.hpp"
#include "actors/protocol/stream_position.hpp"
#include "game/services/chat/feed.hpp"
#include "wire/fields.hpp"
#include "wire/random.hpp"

namespace tenure::actors {
namespace {

using Mode = Operation::Mode;
using Access = Operation::Access;

// A slash and a number.
constexpr std::size_t max_failure_suffix_bytes = 21;

constexpr auto operations = std::to_array<Operation>({
    {"world.command", ActorKind::world, Mode::write},
    {"presence.sync", ActorKind::presence, Mode::write},
    {"input.send", ActorKind::world, Mode::write},
    {"world.clock", ActorKind::world, Mode::read},
    {"admin.create", ActorKind::world, Mode::admission, Access::admin},
    {"world.create", ActorKind::world, Mode::admission, Access::user_or_admin},
    {"world.join", ActorKind::world, Mode::admission},
    {"world.leave", ActorKind::world, Mode::admission},
    {"world.get", ActorKind::world, Mode::read},
    {"world.meta", ActorKind::world, Mode::read, Access::user_or_admin},
    {"world.chunks", ActorKind::world, Mode::read, Access::user_or_admin},
    {"world.flush", ActorKind::world, Mode::write, Access::user_or_admin},
    {"world.subscribe", ActorKind::world, Mode::subscription},
    {"world.subscribe_meta", ActorKind::world, Mode::subscription, Access::user_or_admin},
    {"world.subscribe_chunks", ActorKind::world, Mode::subscription, Access::user_or_admin},
    {"admin.command", ActorKind::world, Mode::write, Access::admin},
    {"admin.close", ActorKind::world, Mode::write, Access::admin},
    {"admin.history", ActorKind::world, Mode::read, Access::admin},
    {"admin.replay", ActorKind::world, Mode::read, Access::admin},
    {"admin.inspect", ActorKind::world, Mode::read, Access::admin},
    {"admin.export", ActorKind::world, Mode::read, Access::admin},
    {"admin.delete", ActorKind::world, Mode::admission, Access::admin},
    {"admin.failures", ActorKind::failures, Mode::read, Access::admin},
    {"admin.retry", ActorKind::failures, Mode::write, Access::admin},
    {"admin.discard", ActorKind::failures, Mode::write, Access::admin},
    {"admin.export_user", ActorKind::search, Mode::read, Access::admin},
    {"admin.delete_user", ActorKind::search, Mode::write, Access::admin},
    {open_stream_op, ActorKind::world, Mode::write, Access::user_or_admin},
    {"admin.games", ActorKind::code, Mode::read, Access::admin},
    {"admin.upload", ActorKind::code, Mode::write, Access::admin},
    {"admin.deploy", ActorKind::code, Mode::write, Access::admin},
    {"presence.leave", ActorKind::presence, Mode::write},
    {"presence.list", ActorKind::presence, Mode::read},
    {"presence.residents", ActorKind::presence, Mode::read},
    {"presence.subscribe", ActorKind::presence, Mode::subscription},
    {"chat.send", ActorKind::chat, Mode::write},
    {"chat.history", ActorKind::chat, Mode::read},
    {"chat.subscribe", ActorKind::chat, Mode::subscription},
    {"feed.post", ActorKind::feed, Mode::write},
    {"feed.list", ActorKind::feed, Mode::read},
    {"feed.subscribe", ActorKind::feed, Mode::subscription},
    {"world.list", ActorKind::lobby, Mode::read, Access::anyone},
    {"lobby.browse", ActorKind::lobby, Mode::read, Access::user_or_admin},
    {"lobby.new_code", ActorKind::lobby, Mode::read, Access::user_or_admin},
    {"lobby.quick_match", ActorKind::lobby, Mode::write},
    {"lobby.subscribe", ActorKind::lobby, Mode::subscription, Access::user_or_admin},
    {"queue.join", ActorKind::queue, Mode::admission},
    {"queue.leave", ActorKind::queue, Mode::write},
    {"queue.get", ActorKind::queue, Mode::read},
    {"queue.subscribe", ActorKind::queue, Mode::subscription},
    {"relay.send", ActorKind::world, Mode::write},
    {"relay.subscribe", ActorKind::world, Mode::subscription},
    {"sessions.list", ActorKind::sessions, Mode::read},
    {"admin.sessions", ActorKind::sessions, Mode::read, Access::admin},
    {"profile.get", ActorKind::profile, Mode::read},
    {"profile.delete", ActorKind::profile, Mode::admission},
    {"leaderboard.stats", ActorKind::profile, Mode::read, Access::anyone},
    {"leaderboard.top", ActorKind::leaderboard, Mode::read, Access::anyone},
    {"leaderboard.rank", ActorKind::leaderboard, Mode::read, Access::anyone},
});

// A decoded value can take far more memory than its bytes did: "[0,0,0]" is three Values.
std::size_t overhead_of(const Value& value) {
  std::size_t bytes = sizeof(Value);
  if (const auto* array = value.get_if<Array>()) {
    for (const Value& item : *array) bytes += overhead_of(item);
  } else if (const auto* map = value.get_if<Map>()) {
    for (const auto& [key, item] : *map) bytes += sizeof(Value) + overhead_of(item);
  }
  return bytes;
}

ActorId board_named(Fields& fields, std::size_t id_bytes) {
  const std::string game = fields.id("game", id_bytes);
  const std::string stat = fields.id("stat", id_bytes);
  const std::string scope =
      fields.optional_id("scope", id_bytes).value_or(fields.has("world") ? "world" : "global");
  if (scope == "world") return leaderboard_actor(game, stat, scope, fields.id("world", id_bytes));
  if (scope != "global" && scope != "profile") {
    fields.reject("scope", R"(must be "global", "world" or "profile")");
  }
  if (fields.has("world")) fields.reject("world", R"(goes only with the scope "world")");
  return leaderboard_actor(game, stat, scope, {});
}

// With no `world`, the lobby picks one to join, and names one that is created under a key.
ActorId world_named(const Call& call, Fields& fields, std::size_t id_bytes) {
  if (fields.has("world") || (call.op != "world.join" && call.op != "world.create")) {
    return world_actor(fields.id("world", id_bytes));
  }
  if (call.op == "world.create" && call.key.empty())
    return world_actor("w-" + to_hex(random_bits()));
  return lobby_actor(fields.id("game", id_bytes));
}

// A socket's `id` is that of its request too, so there the failure may be named by `failure`.
std::string_view failure_field(const Fields& fields) {
  return fields.has("failure") ? "failure" : "id";
}

ActorId failure_named(const Call& call, Fields& fields, std::size_t id_bytes) {
  if (!call.writes) {
    fields.optional_id("world", id_bytes);
    return failures_actor();
  }
  const std::string_view field = failure_field(fields);
  const auto id = FailureId::parse(fields.id(field, id_bytes + max_failure_suffix_bytes));
  if (!id) fields.reject(field, "must be the id of one of admin.failures");
  return world_actor(id ? id->world : "");
}

ActorId actor_named(ActorKind kind, const Call& call, Fields& fields, std::size_t id_bytes) {
  switch (kind) {
    case ActorKind::world:
      return world_named(call, fields, id_bytes);
    case ActorKind::presence:
      return {kind, fields.id("world", id_bytes)};
    case ActorKind::chat:
      return {kind, fields.id("world", id_bytes), fields.id("channel", id_bytes)};
    case ActorKind::feed:
      return {kind, fields.id("world", id_bytes), fields.id("action", game::max_action_bytes)};
    case ActorKind::lobby:
      return lobby_actor(fields.id("game", id_bytes));
    case ActorKind::search:
      fields.optional_id("game", id_bytes);
      return {kind, fields.id("user", id_bytes)};
    case ActorKind::queue:
      return queue_actor(fields.id("game", id_bytes));
    case ActorKind::sessions:
      return sessions_actor(call.op == "admin.sessions" ? fields.id("user", id_bytes) : call.user);
    case ActorKind::code:
      return code_actor();
    case ActorKind::failures:
      return failure_named(call, fields, id_bytes);
    case ActorKind::leaderboard:
      return board_named(fields, id_bytes);
    default:
      break;
  }
  // Stats are public. All else of a profile is its owner's alone.
  const bool of_another =
      call.op == "leaderboard.stats" && (fields.has("user") || call.user.empty());
  std::string game = fields.id("game", id_bytes);
  return profile_actor(std::move(game), of_another ? fields.id("user", id_bytes) : call.user);
}

// The writes that are one call to one actor. The others are flows, and take a key.
bool goes_on_streams(const Operation& operation) {
  constexpr std::array kinds{ActorKind::world, ActorKind::presence, ActorKind::chat,
                             ActorKind::feed};
  return operation.mode == Mode::write && operation.name != open_stream_op &&
         std::ranges::count(kinds, operation.kind) > 0;
}

// A stream is opened in the actor that the operation in `for` would go to.
ActorKind kind_called(const Operation& operation, Fields& fields, std::size_t id_bytes) {
  if (operation.name != open_stream_op) return operation.kind;
  const Operation* target = find_operation(fields.id("for", id_bytes));
  if (target != nullptr && goes_on_streams(*target)) return target->kind;
  fields.reject("for", "must be a write that can go on a stream, such as world.command");
  return operation.kind;
}

Status check_stream_field(const Operation& operation, const Call& call, const Value& input) {
  const Result<std::optional<StreamPosition>> position = stream_position_of(input);
  if (!position) return position.error();
  if (!*position) return {};
  if (!goes_on_streams(operation))
    return Error{Code::bad_request, call.op + R"( takes no "stream")"};
  if (call.key.empty()) return {};
  return Error{Code::bad_request, R"(a write takes "stream" or "key", not both)"};
}

}  // namespace

std::span<const Operation> all_operations() {
  return operations;
}

const Operation* find_operation(std::string_view name) {
  const auto* found = std::ranges::find(operations, name, &Operation::name);
  return found == operations.end() ? nullptr : found;
}

Result<Call> to_call(const Operation& operation, Value input, std::size_t frame_bytes,
                     const Caller& caller, const config::Limits& limits) {
  Call call{.op = std::string(operation.name),
            .user = caller.user,
            .admin = caller.admin,
            .writes = operation.mode == Mode::write || operation.mode == Mode::admission};
  if (operation.access == Access::user && caller.user.empty()) {
    return Error{Code::unauthenticated, call.op + " needs a user: name one beside the admin token"};
  }
  Fields fields(input);
  if (call.writes) call.key = fields.optional_id("key", limits.id_bytes).value_or("");
  call.actor =
      actor_named(kind_called(operation, fields, limits.id_bytes), call, fields, limits.id_bytes);
  if (const Status read = fields.status(); !read) return read.error();
  if (const Status read = check_stream_field(operation, call, input); !read) return read.error();

  if (operation.kind == ActorKind::failures && call.writes) {
    Value id = fields.any(failure_field(fields));
    input.as<Map>()["failure"] = std::move(id);
  }
  for (const char* name : {"id", "op", "key"}) input.as<Map>().erase(name);
  call.weight = sizeof(Call) + frame_bytes + overhead_of(input);
  call.input = std::move(input);
  return call;
}

}  // namespace tenure::actors
