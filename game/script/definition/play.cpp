// The views, round, match and real-time parts of a game.
#include "game/script/definition/definition.hpp"
#include "wire/text.hpp"

namespace tenure::game::script {
namespace {

Result<Value> ask_of_all(const Hook& hook, World& world) {
  return hook.ask(world, {});
}

Result<Value> ask_of_user(const Hook& hook, World& world, const UserId& user) {
  return hook.ask(world, {.user = &user});
}

Result<Value> ask_of_input(const Hook& hook, World& world, const UserId& user, const Value& input) {
  return hook.ask(world, {.user = &user, .input = &input});
}

constexpr auto run_with_all = [](const Hook& hook, World& world, const auto&... arguments) {
  return hook.run(world, {.others = {Value(arguments)...}});
};

void read_round(const Table& table, RoundRules& rules) {
  table.read_keys("round", {{"opens_in", &rules.opens_in},
                            {"duration", &rules.duration},
                            {"books_close_after", &rules.books_close_after}});
}

void read_match(const Table& table, MatchRules& rules) {
  table.read_keys("match", {{"seats", &rules.seats},
                            {"min_seats", &rules.min_seats},
                            {"wait", &rules.wait},
                            {"timeout", &rules.timeout},
                            {"max_timeouts", &rules.max_timeouts}});
}

void read_timestep(const Table& table, Timestep& timestep) {
  std::optional<double> seconds;
  table.read_keys("timestep", {{"step_seconds", &seconds},
                               {"step_ms", &timestep.step_ms},
                               {"sub_steps", &timestep.sub_steps},
                               {"catch_up", &timestep.catch_up},
                               {"patch_ms", &timestep.patch_interval}});
  if (seconds) timestep.step_ms = *seconds * 1000;
}

void read_inputs(const Table& table, InputRules& rules) {
  table.read_keys("inputs", {"fields", {"buffer", &rules.buffer}, "sanitize", "idle"});
  table.bind("sanitize", rules.sanitize, ask_of_input);
  if (const Value fields = table.data("fields"); !fields.is_null()) {
    try {
      rules.fields = parse_declaration(fields);
    } catch (const std::invalid_argument& error) {
      table.reject("fields", std::string("is wrong: ") + error.what());
    }
  }
  if (const Description* given = table.find("idle"); given != nullptr && given->function) {
    return table.bind("idle", rules.make_idle, ask_of_input);
  }
  const Value idle = table.data("idle");
  if (idle.kind() == Value::Kind::map || idle == Value(true)) {
    rules.idle = idle == Value(true) ? Map{} : idle.as<Map>();
  } else if (!idle.is_null() && idle != Value(false)) {
    table.reject("idle", "must be true, false, a table of values or a function");
  }
}

void read_rewind(const Table& table, RewindRules& rules) {
  table.read_keys("rewind", {"groups", {"max_ms", &rules.most}});
  for (const auto& [name, given] :
       table.tables("groups", R"({ ships = { fields = { "x", "y" } } })")) {
    RewindGroup& group = rules.groups[name];
    given.read_keys(
        "the group " + quote(name),
        {{"fields", &group.fields}, {"stepped", &group.stepped}, {"reckon", &group.reckon}});
  }
}

void read_interest(const Table& table, InterestRules& rules) {
  table.read_keys("interest", {{"radius", &rules.radius},
                               {"entities", &rules.entities},
                               {"linked", &rules.linked},
                               {"owned", &rules.owned}});
}

// A part that would do nothing is a mistake.
void check_parts_fit(const Table& table, const Manifest& manifest, const PlayRules& play) {
  const auto require = [&](bool is_there, std::initializer_list<const char*> keys,
                           const char* part) {
    for (const char* key : keys) {
      if (is_there || table.find(key) == nullptr) continue;
      table.reject(key, "does nothing without " + quote(part) + "; add it");
    }
  };
  require(play.match.has_value(), {"on_start", "on_pass", "on_eliminate", "check_win"}, "match");
  require(table.find("on_tick") != nullptr, {"timestep", "inputs", "rewind"}, "on_tick");
  require(play.timestep.has_value(), {"on_sub_step"}, "timestep");
  if (play.match && table.find("slots") != nullptr && manifest.slots != play.match->seats) {
    table.reject("slots", "must equal match.seats; leave it out");
  }
}

}  // namespace

PlayRules read_play(const Table& table, const Manifest& manifest) {
  PlayRules play;
  table.bind("view", play.views.view, ask_of_user);
  table.bind("public_view", play.views.public_view, ask_of_all);
  table.bind("player_view", play.views.player_view, ask_of_user);
  table.bind("legal_moves", play.views.legal_moves, ask_of_user);
  MatchRules match;
  table.bind("on_start", match.on_start, run_with_all);
  table.bind("on_pass", match.on_pass, run_with_all);
  table.bind("on_eliminate", match.on_eliminate, run_with_all);
  table.bind("check_win", match.check_win, ask_of_all);
  Timestep timestep;
  table.bind("on_sub_step", timestep.on_sub_step, run_with_all);
  table.read({"spectators", &play.views.spectators});
  if (const auto part = table.table("round")) read_round(*part, play.round.emplace());
  if (const auto part = table.table("match")) read_match(*part, play.match.emplace(match));
  if (const auto part = table.table("inputs")) read_inputs(*part, play.inputs.emplace());
  if (const auto part = table.table("rewind")) read_rewind(*part, play.rewind.emplace());
  if (const auto part = table.table("interest")) read_interest(*part, play.interest.emplace());
  if (table.find("tick_rate") != nullptr) timestep.step_ms = 1000 / table.get("tick_rate", 1.0);
  if (const auto part = table.table("timestep")) read_timestep(*part, timestep);
  if (play.inputs || play.rewind || table.find("timestep") != nullptr) play.timestep = timestep;
  check_parts_fit(table, manifest, play);
  return play;
}

}  // namespace tenure::game::script
