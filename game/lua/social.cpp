#include "game/lua/social.hpp"

#include <set>

#include "game/presence_request.hpp"
#include "wire/fields.hpp"
#include "wire/text.hpp"

namespace tenure::game::lua {
namespace {

// Each method works on the table on top of the stack.
class SocialReader {
 public:
  SocialReader(lua_State* lua, const Sources& sources, const DefinitionTools& tools,
               Definition& game)
      : lua_(lua), sources_(&sources), tools_(&tools), game_(&game) {}

  void read() {
    with_table("presence", [this] { presence(game_->social.presence); });
    with_table("chat", [this] {
      tools_->check_keys("chat", {"reads", "filter"});
      game_->social.chat.reads = names("reads");
      hook("filter");
    });
    game_->social.feeds = names("feeds");
  }

 private:
  [[noreturn]] void reject(std::string_view key, const std::string& complaint) {
    push_text(lua_, sources_->position_of(key) + ": " + quote(key) + " " + complaint);
    raise_top(lua_);
  }

  void with_table(const std::string& key, const std::function<void()>& read) {
    push_text(lua_, key);
    if (lua_gettable(lua_, -2) != LUA_TNIL) {
      if (!lua_istable(lua_, -1)) reject(key, "must be a table");
      read();
    }
    lua_pop(lua_, 1);
  }

  void presence(PresenceRules& rules) {
    tools_->check_keys("presence", {"max_speed", "floor_y", "max_vertical_offset", "kinds",
                                    "radius", "reads", "kind", "spawn", "floor", "residents"});
    rules.limits = move_rules();
    rules.radius = number("radius");
    rules.reads = names("reads");
    with_table("kinds", [&] {
      for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) {
        if (lua_type(lua_, -2) != LUA_TSTRING || !lua_istable(lua_, -1)) {
          reject("kinds", "must be like { rider = { max_speed = 30 } }");
        }
        const std::string name(text_at(lua_, -2));
        tools_->check_keys("the kind " + quote(name),
                           {"max_speed", "floor_y", "max_vertical_offset"});
        rules.kinds.emplace(name, move_rules());
      }
    });
    for (const char* key : {"kind", "spawn", "floor", "residents"}) hook(key);
  }

  MoveRules move_rules() {
    return {number("max_speed"), number("floor_y"), number("max_vertical_offset")};
  }

  std::optional<double> number(const char* key) {
    const int type = lua_getfield(lua_, -1, key);
    if (type != LUA_TNIL && type != LUA_TNUMBER) reject(key, "must be a number");
    const double value = lua_tonumber(lua_, -1);
    lua_pop(lua_, 1);
    return type == LUA_TNIL ? std::nullopt : std::optional(value);
  }

  std::vector<std::string> names(const char* key) {
    std::set<std::string> found;
    with_table(key, [&] {
      for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) {
        if (lua_type(lua_, -2) != LUA_TNUMBER || lua_type(lua_, -1) != LUA_TSTRING) {
          reject(key, R"(must be a list of names, like { "first", "second" })");
        }
        found.emplace(text_at(lua_, -1));
      }
    });
    return {found.begin(), found.end()};
  }

  void hook(const char* key) {
    if (const auto handler = tools_->hook(key)) game_->social_hooks.emplace(key, *handler);
  }

  lua_State* lua_;
  const Sources* sources_;
  const DefinitionTools* tools_;
  Definition* game_;
};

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

void read_social(lua_State* lua, const Sources& sources, const DefinitionTools& tools,
                 Definition& game) {
  SocialReader(lua, sources, tools, game).read();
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
