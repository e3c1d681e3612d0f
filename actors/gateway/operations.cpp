#include "actors/gateway/operations.hpp"

#include <algorithm>
#include <array>

#include "wire/fields.hpp"
#include "wire/random.hpp"

namespace tenure::actors {
namespace {

struct Operation {
  std::string_view name;
  ActorKind kind;
  bool writes = false;
  // If not, an admin may send it as no user.
  bool needs_user = true;
};

constexpr auto operations = std::to_array<Operation>({
    {.name = "world.command", .kind = ActorKind::world, .writes = true},
    {.name = "world.create", .kind = ActorKind::world, .writes = true, .needs_user = false},
    {.name = "world.join", .kind = ActorKind::world, .writes = true},
    {.name = "world.leave", .kind = ActorKind::world, .writes = true},
    {.name = "world.get", .kind = ActorKind::world},
    {.name = "world.meta", .kind = ActorKind::world, .needs_user = false},
    {.name = "presence.sync", .kind = ActorKind::presence, .writes = true},
    {.name = "presence.leave", .kind = ActorKind::presence, .writes = true},
    {.name = "presence.list", .kind = ActorKind::presence},
    {.name = "chat.send", .kind = ActorKind::chat, .writes = true},
    {.name = "chat.history", .kind = ActorKind::chat},
});

// A retry under the same key must reach the same actor, so then the id follows from the key.
std::string new_world_id(const Call& call, const std::string& game) {
  return "w-" + to_hex(call.key.empty() ? random_bits()
                                        : hash_of(call.user + '\0' + game + '\0' + call.key));
}

// A decoded value can take far more memory than its bytes did: "[0,0,0]" is three Values.
std::size_t overhead_of(const Value& value) {
  std::size_t bytes = sizeof(Value);
  if (const auto* array = value.get_if<Array>()) {
    for (const Value& item : *array) bytes += overhead_of(item);
  } else if (const auto* map = value.get_if<Map>()) {
    for (const auto& [key, item] : *map) bytes += 2 * sizeof(key) + overhead_of(item);
  }
  return bytes;
}

}  // namespace

Result<Call> to_call(const std::string& op, Value input, std::size_t frame_bytes,
                     const Caller& caller, const config::Limits& limits) {
  const auto* operation = std::ranges::find(operations, op, &Operation::name);
  if (operation == operations.end()) {
    return Error{Code::unknown_op, "there is no operation " + quote(op)};
  }
  if (operation->needs_user && caller.user.empty()) {
    return Error{Code::unauthenticated, op + " needs a user: name one beside the admin token"};
  }
  Call call{{operation->kind}, op, caller.user, caller.admin, operation->writes};
  Fields fields(input);
  if (call.writes) call.key = fields.optional_id("key", limits.id_bytes).value_or("");
  call.actor.partition = op == "world.create" && !fields.has("world")
                             ? new_world_id(call, fields.id("game", limits.id_bytes))
                             : fields.id("world", limits.id_bytes);
  if (operation->kind == ActorKind::chat) call.actor.name = fields.id("channel", limits.id_bytes);
  if (const Status read = fields.status(); !read) return read.error();

  for (const char* name : {"id", "op", "key"}) input.as<Map>().erase(name);
  call.weight = sizeof(Call) + frame_bytes + overhead_of(input);
  call.input = std::move(input);
  return call;
}

}  // namespace tenure::actors
