// The `sessions`, `relay` and `queues` of a game.
#include "game/script/definition/definition.hpp"
#include "wire/text.hpp"

namespace tenure::game::script {
namespace {

Status run_for_user(const Hook& hook, World& world, const UserId& user) {
  return hook.run(world, {.user = &user});
}

void read_sessions(const Table& table, SessionRules& rules) {
  std::string unique;
  table.read_keys("sessions", {"reconnect",
                               {"connect_within", &rules.connect_within},
                               {"unique", &unique},
                               {"per_user", &rules.per_user},
                               "on_disconnect",
                               "on_reconnect"});
  if (table.scalar("reconnect").kind() != Value::Kind::text) {
    table.read({"reconnect", &rules.reconnect});
  } else if (table.data("reconnect") == "manual") {
    rules.reconnect.reset();
  } else {
    table.reject("reconnect", R"(must be a number of ms, or "manual")");
  }
  if (unique == "reject") {
    rules.unique = SessionRules::Unique::reject;
  } else if (unique == "replace") {
    rules.unique = SessionRules::Unique::replace;
  } else if (!unique.empty()) {
    table.reject("unique", R"(must be "reject" or "replace")");
  }
  table.bind("on_disconnect", rules.on_disconnect, run_for_user);
  table.bind("on_reconnect", rules.on_reconnect, run_for_user);
}

void read_relay(const Table& table, RelayRules& rules) {
  table.read_keys("relay", {{"max_bytes", &rules.max_bytes},
                            {"per_second", &rules.per_second},
                            {"reconnect", &rules.reconnect}});
}

void read_queue(const Table& table, const std::string& name, QueueRules& rules) {
  table.read_keys("the queue " + quote(name), {{"size", &rules.size},
                                               {"team_size", &rules.team_size},
                                               {"cycle", &rules.cycle},
                                               {"rank_window", &rules.rank_window},
                                               {"widen_by", &rules.widen_by},
                                               {"priority_after", &rules.priority_after},
                                               {"allow_incomplete", &rules.allow_incomplete},
                                               {"max_wait", &rules.max_wait},
                                               {"hold", &rules.hold},
                                               {"rank_stat", &rules.rank_stat},
                                               {"base_rank", &rules.base_rank},
                                               {"client_rank", &rules.client_rank}});
}

// `true` stands for an empty table.
template <class Rules>
void read_opt_in(const Table& table, const char* key, std::optional<Rules>& rules,
                 void (*read)(const Table&, Rules&)) {
  if (const auto* is_on = table.scalar(key).get_if<bool>()) {
    if (*is_on) rules.emplace();
  } else if (const auto part = table.table(key)) {
    read(*part, rules.emplace());
  }
}

}  // namespace

ConnectionRules read_connections(const Table& table, const Manifest& manifest) {
  ConnectionRules rules;
  // The ranges are checked after each part, while its key can still give the line.
  const auto check_so_far = [&](std::string_view key) {
    try {
      checked_connections(rules, manifest.slots, manifest.singleton);
    } catch (const std::invalid_argument& error) {
      table.reject(key, std::string("cannot be used: ") + error.what());
    }
  };
  read_opt_in(table, "sessions", rules.sessions, read_sessions);
  check_so_far("sessions");
  read_opt_in(table, "relay", rules.relay, read_relay);
  check_so_far("relay");
  for (const auto& [name, queue] : table.tables("queues", "{ duel = { size = 2 } }")) {
    read_queue(queue, name, rules.queues[name]);
  }
  check_so_far("queues");
  return rules;
}

}  // namespace tenure::game::script
