// The `presence`, `chat` and `feeds` of a game.
#include <algorithm>

#include "game/script/definition/definition.hpp"
#include "game/services/presence/request.hpp"
#include "wire/fields.hpp"
#include "wire/text.hpp"

namespace tenure::game::script {
namespace {

using Text = const std::string&;

Error must_return(const std::string& what) {
  return {Code::script_error, "return " + what};
}

Result<std::string> returned_text(const Value& value, const std::string& if_nil) {
  if (const auto* text = value.get_if<std::string>()) return *text;
  if (value.is_null()) return if_nil;
  return must_return("a string or nil");
}

Result<Pose> returned_pose(const Value& value) {
  if (value.is_null()) return Pose{};
  if (value.kind() != Value::Kind::map) return must_return("a pose, like { x = 1, z = 2 }");
  Fields fields(value);
  const auto part = [&](const char* name) { return fields.optional_number(name).value_or(0); };
  const Pose pose{fields.number("x"), part("y"), fields.number("z"), part("rotation_y"),
                  part("rotation_pitch")};
  if (const Status read = fields.status(); !read) return read.error();
  return pose;
}

Result<std::optional<double>> returned_floor(const Value& value) {
  if (!value.is_null() && !value.number()) return must_return("a number or nil");
  return value.number();
}

Result<std::vector<Resident>> returned_residents(const Value& value) {
  std::vector<Resident> residents;
  if (value.is_null() || value == Value(Map{})) return residents;
  const Error misshapen =
      must_return(R"(a list, like { { id = "cat", pose = { x = 1, z = 2 } } })");
  if (value.kind() != Value::Kind::array) return misshapen;
  for (const Value& entry : value.as<Array>()) {
    if (entry.kind() != Value::Kind::map) return misshapen;
    Fields fields(entry);
    const Result<Pose> pose = returned_pose(fields.any("pose"));
    if (!pose) return pose.error();
    constexpr std::size_t any_size = std::numeric_limits<std::size_t>::max();
    residents.push_back({fields.id("id", any_size), fields.optional_id("owner", any_size), *pose,
                         fields.optional_text("label", max_label_bytes)});
    if (const Status read = fields.status(); !read) return read.error();
  }
  return residents;
}

// `read` turns the returned value into a Result.
auto call_and_read(const Hook& hook, World& world, std::initializer_list<Value> arguments,
                   const auto& read) -> decltype(read(Value())) {
  const Result<Value> value = hook.call(world, {.others = arguments});
  if (!value) return value.error();
  auto result = read(*value);
  if (result) return result;
  return hook.error("the returned value cannot be used: " + result.error().message);
}

void read_presence(const Table& table, PresenceRules& rules) {
  table.read_keys("presence", {{"max_speed", &rules.limits.max_speed},
                               {"floor_y", &rules.limits.floor_y},
                               {"max_vertical_offset", &rules.limits.max_vertical_offset},
                               "kinds",
                               {"radius", &rules.radius},
                               {"reads", &rules.reads},
                               "kind",
                               "spawn",
                               "floor",
                               "residents"});
  for (const auto& [name, kind] : table.tables("kinds", "{ rider = { max_speed = 30 } }")) {
    MoveRules& limits = rules.kinds[name];
    kind.read_keys("the kind " + quote(name),
                   {{"max_speed", &limits.max_speed},
                    {"floor_y", &limits.floor_y},
                    {"max_vertical_offset", &limits.max_vertical_offset}});
  }
  table.bind("kind", rules.kind, [](const Hook& hook, World& world, Text user, Text wanted) {
    return call_and_read(hook, world, {user, text_or_null(wanted)},
                         [](const Value& value) { return returned_text(value, ""); });
  });
  table.bind("spawn", rules.spawn, [](const Hook& hook, World& world, Text user, Text kind) {
    return call_and_read(hook, world, {user, text_or_null(kind)}, returned_pose);
  });
  table.bind("floor", rules.floor, [](const Hook& hook, World& world, double x, double z) {
    return call_and_read(hook, world, {x, z}, returned_floor);
  });
  table.bind("residents", rules.residents, [](const Hook& hook, World& world) {
    return call_and_read(hook, world, {}, returned_residents);
  });
}

Result<std::string> filter_chat(const Hook& hook, World& world, Text user, Text channel,
                                Text body) {
  return call_and_read(hook, world, {user, channel, body},
                       [&](const Value& value) { return returned_text(value, body); });
}

void read_chat(const Table& table, ChatRules& rules) {
  table.read_keys("chat", {{"reads", &rules.reads}, "filter"});
  table.bind("filter", rules.filter, filter_chat);
}

}  // namespace

SocialRules read_social(const Table& table) {
  SocialRules rules;
  if (const auto presence = table.table("presence")) read_presence(*presence, rules.presence);
  if (const auto chat = table.table("chat")) read_chat(*chat, rules.chat);
  table.read({"feeds", &rules.feeds});
  for (auto* names : {&rules.presence.reads, &rules.chat.reads, &rules.feeds}) {
    std::ranges::sort(*names);
  }
  return rules;
}

}  // namespace tenure::game::script
