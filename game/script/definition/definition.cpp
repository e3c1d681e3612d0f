#include "game/script/definition/definition.hpp"

#include <algorithm>
#include <cmath>

#include "game/world/host.hpp"
#include "wire/text.hpp"

namespace tenure::game::script {
namespace {

void check_game_keys(const Table& table) {
  table.read_keys("the game", {"view",
                               "public_view",
                               "player_view",
                               "legal_moves",
                               "spectators",
                               "round",
                               "match",
                               "on_start",
                               "on_pass",
                               "check_win",
                               "on_eliminate",
                               "timestep",
                               "on_sub_step",
                               "inputs",
                               "rewind",
                               "interest",
                               "id",
                               "slots",
                               "init",
                               "on_join",
                               "on_leave",
                               "commands",
                               "matchmaking",
                               "save",
                               "chunk_size",
                               "tick_rate",
                               "join_scope",
                               "on_tick",
                               "on_wake",
                               "presence",
                               "chat",
                               "feeds",
                               "history",
                               "on_message",
                               "sessions",
                               "relay",
                               "queues",
                               "version",
                               "migrate",
                               "on_undelivered",
                               "on_profile_delete",
                               "create",
                               "config",
                               "count_absent",
                               "on_user_deleted"});
}

// 0, which is in no range, for anything but an integer.
std::int64_t integer_or_zero(const Value& value) {
  const double number = value.number().value_or(0);
  if (number != std::floor(number) || std::abs(number) > 0x1p53) return 0;
  return static_cast<std::int64_t>(number);
}

// `names` are in the order of the enum.
template <class Enum>
void choose(const Table& table, const char* key, const std::vector<std::string>& names,
            Enum& chosen) {
  if (table.find(key) == nullptr) return;
  const auto* given = table.scalar(key).get_if<std::string>();
  const auto found = given == nullptr ? names.end() : std::ranges::find(names, *given);
  if (found == names.end()) table.reject(key, "must be one of " + list_names(names));
  chosen = static_cast<Enum>(found - names.begin());
}

// `owner` is the key whose line an error names.
std::optional<InputFields> declared_fields(const Table& table, const char* key,
                                           const std::string& owner, const std::string& where) {
  if (table.find(key) == nullptr) return std::nullopt;
  try {
    return parse_declaration(table.data(key));
  } catch (const std::invalid_argument& error) {
    table.fail(owner, where + ", " + error.what());
  }
}

// With no world to refuse through, the hook returns false or a reason.
Status ask_profile_delete(const Hook& hook, World& stand_in, const UserId& user,
                          const Value& data) {
  const Result<Value> verdict =
      hook.ask(stand_in, {.user = &user, .input = &data, .gets_world = false});
  if (!verdict) return verdict.error();
  if (const auto* reason = verdict->get_if<std::string>()) return stand_in.refuse(*reason);
  return *verdict == Value(false) ? stand_in.refuse("profile_kept") : Status();
}

void read_hooks(const Table& table, Definition& game) {
  game.hooks = {.init = table.hook("init"),
                .migrate = table.hook("migrate"),
                .on_join = table.hook("on_join"),
                .on_leave = table.hook("on_leave"),
                .join_scope = table.hook("join_scope"),
                .on_tick = table.hook("on_tick"),
                .on_wake = table.hook("on_wake"),
                .on_message = table.hook("on_message"),
                .on_undelivered = table.hook("on_undelivered"),
                .on_user_deleted = table.hook("on_user_deleted")};
  table.bind("on_profile_delete", game.on_profile_delete, ask_profile_delete);
}

void read_settings(const Table& table, Definition& game) {
  choose(table, "matchmaking", {"auto", "singleton"}, game.matchmaking);
  choose(table, "save", {"none", "player", "chunks", "player+chunks"}, game.save);
  choose(table, "create", {"anyone", "server"}, game.create);
  game.config =
      declared_fields(table, "config", "config", R"(in "config")").value_or(InputFields());
  table.read({"count_absent", &game.counts_absent});
  table.read({"chunk_size", &game.chunk_size});
  table.read({"tick_rate", &game.tick_rate});
  if (table.find("tick_rate") != nullptr && !game.hooks.on_tick) {
    table.reject("tick_rate", R"(does nothing without "on_tick"; add it)");
  }
  if (table.find("version") != nullptr) {
    game.version = integer_or_zero(table.scalar("version"));
  } else if (game.hooks.migrate) {
    table.reject("migrate", R"(runs when "version" rises from its default of 1; add it)");
  }
}

// `table` is a command's own, or its function.
CommandSpec read_command(const Table& table) {
  const std::string& name = table.description().name;
  const auto flag = [&](const char* key) {
    if (table.find(key) != nullptr && table.scalar(key).kind() != Value::Kind::boolean) {
      table.reject(name, "needs true or false as its " + quote(key));
    }
    return table.scalar(key) == Value(true);
  };
  table.read_keys("the command " + quote(name), {"run", "input", "scope", "admin", "anytime"});
  CommandSpec command{.input =
                          declared_fields(table, "input", name, "in the command " + quote(name))};
  if (const Description* scope = table.find("scope")) {
    command.scope = [hook = table.hook(scope, name, R"(needs a function as its "scope")")](
                        World& world, const UserId& user, const Value& input) {
      return call_scope(hook, world, {.user = &user, .input = &input});
    };
  }
  command.admin = flag("admin");
  command.anytime = flag("anytime");
  const Description* run = table.description().is_table ? table.find("run") : &table.description();
  command.run = [hook = table.hook(run, name, "must be a function, or a table { run = function }")](
                    World& world, const UserId& user, const Value& input) {
    return hook.call(world, {.user = &user, .input = &input});
  };
  return command;
}

void read_history(const Table& table, HistoryPolicy& policy) {
  table.read_keys("history", {"snapshot_every", {"steps", &policy.steps}, {"age", &policy.age}});
  const Value& every = table.scalar("snapshot_every");
  if (every.kind() != Value::Kind::text) {
    return table.read({"snapshot_every", &policy.snapshot_every});
  }
  if (every != "always")
    table.reject("snapshot_every", R"(must be "always", or a number of steps)");
  policy.snapshot_always = true;
}

}  // namespace

Definition read_definition(const Table& table) {
  if (!table.description().is_table) {
    table.fail("", R"(the file must end with `return { id = "name", commands = { ... } }`)");
  }
  check_game_keys(table);
  const auto* id = table.scalar("id").get_if<std::string>();
  if (id == nullptr) table.reject("id", "must be a string");
  Definition game{.id = *id};
  if (table.find("slots") != nullptr) game.slots = integer_or_zero(table.scalar("slots"));
  if (game.slots < 1 || game.slots > max_slots) {
    table.reject("slots", "must be an integer from 1 to " + std::to_string(max_slots));
  }
  read_hooks(table, game);
  read_settings(table, game);
  if (const auto commands = table.table("commands")) {
    for (const Description* command : commands->entries("commands")) {
      game.commands.emplace(command->name, read_command(table.child(*command)));
    }
  }
  game.social = read_social(table);
  game.play = read_play(table, game);
  if (const auto history = table.table("history")) read_history(*history, game.history);
  game.connections = read_connections(table, game);
  return game;
}

Result<Scope> call_scope(const Hook& hook, World& world, const Arguments& arguments) {
  const Result<Value> returned = hook.call(world, arguments);
  if (!returned) return returned.error();
  Result<Scope> scope = returned->is_null() ? Scope{} : parse_scope(*returned);
  if (scope) return scope;
  return hook.error(scope.error().message);
}

}  // namespace tenure::game::script
