#include "game/script/lua/definition/play.hpp"

#include "wire/text.hpp"

namespace tenure::game::lua {
namespace {

void read_into(const TableReader& reader, const char* key, std::size_t& setting) {
  setting = reader.count(key).value_or(setting);
}

void read_into(const TableReader& reader, const char* key, Millis& setting) {
  if (const auto given = reader.count(key)) setting = Millis(*given);
}

void read_round(const TableReader& reader, RoundRules& rules) {
  reader.check_keys("round", {"opens_in", "duration", "books_close_after"});
  read_into(reader, "opens_in", rules.opens_in);
  read_into(reader, "duration", rules.duration);
  read_into(reader, "books_close_after", rules.books_close_after);
}

void read_match(const TableReader& reader, MatchRules& rules) {
  reader.check_keys("match", {"seats", "min_seats", "wait", "timeout", "max_timeouts"});
  read_into(reader, "seats", rules.seats);
  read_into(reader, "min_seats", rules.min_seats);
  read_into(reader, "wait", rules.wait);
  read_into(reader, "timeout", rules.timeout);
  read_into(reader, "max_timeouts", rules.max_timeouts);
}

void read_timestep(const TableReader& reader, Timestep& timestep) {
  reader.check_keys("timestep", {"step_seconds", "step_ms", "sub_steps", "catch_up", "patch_ms"});
  timestep.step_ms = reader.number("step_ms").value_or(timestep.step_ms);
  if (const auto seconds = reader.number("step_seconds")) timestep.step_ms = *seconds * 1000;
  read_into(reader, "sub_steps", timestep.sub_steps);
  read_into(reader, "catch_up", timestep.catch_up);
  read_into(reader, "patch_ms", timestep.patch_interval);
}

void read_inputs(const TableReader& reader, InputRules& rules, Definition& game) {
  reader.check_keys("inputs", {"fields", "buffer", "sanitize", "idle"});
  read_into(reader, "buffer", rules.buffer);
  reader.hook("sanitize", game.play_hooks);
  if (const Value fields = reader.value("fields"); !fields.is_null()) {
    try {
      rules.fields = parse_declaration(fields);
    } catch (const std::invalid_argument& error) {
      reader.reject("fields", std::string("is wrong: ") + error.what());
    }
  }
  if (reader.type_of("idle") == LUA_TFUNCTION) return reader.hook("idle", game.play_hooks);
  const Value idle = reader.value("idle");
  if (idle.kind() == Value::Kind::map || idle == Value(true)) {
    rules.idle = idle == Value(true) ? Map{} : idle.as<Map>();
  } else if (!idle.is_null() && idle != Value(false)) {
    reader.reject("idle", "must be true, false, a table of values or a function");
  }
}

void read_rewind(const TableReader& reader, RewindRules& rules) {
  reader.check_keys("rewind", {"groups", "max_ms"});
  read_into(reader, "max_ms", rules.most);
  reader.with_each("groups", R"({ ships = { fields = { "x", "y" } } })",
                   [&](const std::string& name) {
                     reader.check_keys("the group " + quote(name), {"fields", "stepped", "reckon"});
                     rules.groups[name] = {reader.names("fields"), reader.names("stepped"),
                                           reader.flag("reckon")};
                   });
}

void read_interest(const TableReader& reader, InterestRules& rules) {
  reader.check_keys("interest", {"radius", "entities", "linked", "owned"});
  rules = {reader.number("radius").value_or(0), reader.names("entities"), reader.names("linked"),
           reader.names("owned")};
}

// A part that would do nothing is a mistake.
void check_parts_fit(const TableReader& reader, const Definition& game) {
  const auto require = [&](bool is_there, std::initializer_list<const char*> keys,
                           const char* part) {
    for (const char* key : keys) {
      if (is_there || reader.type_of(key) == LUA_TNIL) continue;
      reader.reject(key, "does nothing without " + quote(part) + "; add it");
    }
  };
  const PlayRules& play = game.play;
  require(play.match.has_value(), {"on_start", "on_pass", "on_eliminate", "check_win"}, "match");
  require(game.on_tick.has_value(), {"timestep", "inputs", "rewind"}, "on_tick");
  require(play.timestep.has_value(), {"on_sub_step"}, "timestep");
  if (play.match && reader.type_of("slots") != LUA_TNIL && game.slots != play.match->seats) {
    reader.reject("slots", "must equal match.seats; leave it out");
  }
}

Status without_value(const Result<Value>& result) {
  return result ? Status() : result.error();
}

Value user_or_nil(const UserId& user) {
  return user.empty() ? Value() : Value(user);
}

}  // namespace

std::vector<std::string> play_keys() {
  return {"view",        "public_view", "player_view", "legal_moves", "spectators",   "round",
          "match",       "on_start",    "on_pass",     "check_win",   "on_eliminate", "timestep",
          "on_sub_step", "inputs",      "rewind",      "interest"};
}

void read_play(const TableReader& reader, Definition& game) {
  PlayRules& play = game.play;
  for (const char* key : {"view", "public_view", "player_view", "legal_moves", "on_start",
                          "on_pass", "on_eliminate", "check_win", "on_sub_step"}) {
    reader.hook(key, game.play_hooks);
  }
  play.views.spectators = reader.flag("spectators");
  reader.with_table("round", [&] { read_round(reader, play.round.emplace()); });
  reader.with_table("match", [&] { read_match(reader, play.match.emplace()); });
  reader.with_table("inputs", [&] { read_inputs(reader, play.inputs.emplace(), game); });
  reader.with_table("rewind", [&] { read_rewind(reader, play.rewind.emplace()); });
  reader.with_table("interest", [&] { read_interest(reader, play.interest.emplace()); });
  if (play.inputs || play.rewind || reader.type_of("timestep") != LUA_TNIL) {
    Timestep& timestep = play.timestep.emplace();
    if (const auto rate = reader.number("tick_rate")) timestep.step_ms = 1000 / *rate;
    reader.with_table("timestep", [&] { read_timestep(reader, timestep); });
  }
  check_parts_fit(reader, game);
}

PlayRules bind_play(const Definition& game, const HookCaller& act, const HookCaller& ask) {
  using Text = const std::string&;
  PlayRules play = game.play;
  for (const auto& [key, found] : game.play_hooks) {
    const auto acts = [act, handler = found](World& world, const Array& arguments) {
      return without_value(act(handler, world, arguments));
    };
    const auto asks = [ask, handler = found](World& world, const Array& arguments) {
      return ask(handler, world, arguments);
    };
    const auto of_all = [asks](World& world) { return asks(world, {}); };
    const auto of_user = [asks](World& world, Text user) {
      return asks(world, Array(1, user_or_nil(user)));
    };
    const auto of_input = [asks](World& world, Text user, const Value& input) {
      return asks(world, {user, input});
    };
    if (key == "view") play.views.view = of_user;
    if (key == "public_view") play.views.public_view = of_all;
    if (key == "player_view") play.views.player_view = of_user;
    if (key == "legal_moves") play.views.legal_moves = of_user;
    if (key == "sanitize") play.inputs->sanitize = of_input;
    if (key == "idle") play.inputs->make_idle = of_input;
    if (key == "check_win") play.match->check_win = of_all;
    if (key == "on_start") play.match->on_start = [acts](World& world) { return acts(world, {}); };
    if (key == "on_pass") {
      play.match->on_pass = [acts](World& world, Text user, bool timed_out) {
        return acts(world, {user, timed_out});
      };
    }
    if (key == "on_eliminate") {
      play.match->on_eliminate = [acts](World& world, Text user, Text cause) {
        return acts(world, {user, cause});
      };
    }
    if (key == "on_sub_step") {
      play.timestep->on_sub_step = [acts](World& world, double dt) {
        return acts(world, Array(1, dt));
      };
    }
  }
  return play;
}

}  // namespace tenure::game::lua
