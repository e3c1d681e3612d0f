#include "game/script/lua/definition/social.hpp"

#include <algorithm>

#include "game/services/presence/request.hpp"
#include "wire/fields.hpp"
#include "wire/text.hpp"

namespace tenure::game::lua {
namespace {

MoveRules read_move_rules(const TableReader& reader) {
  return {reader.number("max_speed"), reader.number("floor_y"),
          reader.number("max_vertical_offset")};
}

std::vector<std::string> sorted_names(const TableReader& reader, const char* key) {
  std::vector<std::string> names = reader.names(key);
  std::ranges::sort(names);
  return names;
}

void read_presence(const TableReader& reader, Definition& game) {
  PresenceRules& rules = game.social.presence;
  reader.check_keys("presence", {"max_speed", "floor_y", "max_vertical_offset", "kinds", "radius",
                                 "reads", "kind", "spawn", "floor", "residents"});
  rules.limits = read_move_rules(reader);
  rules.radius = reader.number("radius");
  rules.reads = sorted_names(reader, "reads");
  reader.with_each("kinds", "{ rider = { max_speed = 30 } }", [&](const std::string& name) {
    reader.check_keys("the kind " + quote(name), {"max_speed", "floor_y", "max_vertical_offset"});
    rules.kinds.emplace(name, read_move_rules(reader));
  });
  for (const char* key : {"kind", "spawn", "floor", "residents"})
    reader.hook(key, game.social_hooks);
}

Value text_or_nil(const std::string& text) {
  return text.empty() ? Value() : Value(text);
}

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

struct BoundHook {
  Handler handler;
  HookCaller call;

  // `read` turns the returned value into a Result.
  auto operator()(World& world, const Array& arguments, const auto& read) const
      -> decltype(read(Value())) {
    const Result<Value> value = call(handler, world, arguments);
    if (!value) return value.error();
    auto result = read(*value);
    if (result) return result;
    return Error{Code::script_error, handler.position + ": the returned value cannot be used: " +
                                         result.error().message};
  }
};

}  // namespace

void read_social(const TableReader& reader, Definition& game) {
  reader.with_table("presence", [&] { read_presence(reader, game); });
  reader.with_table("chat", [&] {
    reader.check_keys("chat", {"reads", "filter"});
    game.social.chat.reads = sorted_names(reader, "reads");
    reader.hook("filter", game.social_hooks);
  });
  game.social.feeds = sorted_names(reader, "feeds");
}

SocialRules bind_social(const Definition& game, const HookCaller& call) {
  using Text = const std::string&;
  SocialRules rules = game.social;
  for (const auto& [key, handler] : game.social_hooks) {
    const BoundHook hook{handler, call};
    if (key == "kind") {
      rules.presence.kind = [hook](World& world, Text user, Text wanted) {
        return hook(world, {user, text_or_nil(wanted)},
                    [](const Value& value) { return returned_text(value, ""); });
      };
    } else if (key == "spawn") {
      rules.presence.spawn = [hook](World& world, Text user, Text kind) {
        return hook(world, {user, text_or_nil(kind)}, returned_pose);
      };
    } else if (key == "floor") {
      rules.presence.floor = [hook](World& world, double x, double z) {
        return hook(world, {x, z}, returned_floor);
      };
    } else if (key == "residents") {
      rules.presence.residents = [hook](World& world) {
        return hook(world, {}, returned_residents);
      };
    } else {
      rules.chat.filter = [hook](World& world, Text user, Text channel, Text body) {
        return hook(world, {user, channel, body},
                    [&](const Value& value) { return returned_text(value, body); });
      };
    }
  }
  return rules;
}

}  // namespace tenure::game::lua
