#include "game/script/lua/definition/connections.hpp"

#include "wire/text.hpp"

namespace tenure::game::lua {
namespace {

Millis millis_setting(const TableReader& reader, const char* key, Millis otherwise) {
  const std::optional<std::size_t> given = reader.count(key);
  return given ? Millis(static_cast<std::int64_t>(*given)) : otherwise;
}

// Empty if it is absent.
std::string text_setting(const TableReader& reader, const char* key) {
  const int type = reader.type_of(key);
  if (type == LUA_TNIL) return {};
  if (type != LUA_TSTRING) reader.reject(key, "must be a string");
  return reader.value(key).as<std::string>();
}

void read_session_rules(const TableReader& reader, SessionRules& rules) {
  reader.check_keys("sessions", {"reconnect", "connect_within", "unique", "per_user",
                                 "on_disconnect", "on_reconnect"});
  if (reader.type_of("reconnect") != LUA_TSTRING) {
    rules.reconnect = millis_setting(reader, "reconnect", Millis(0));
  } else if (text_setting(reader, "reconnect") == "manual") {
    rules.reconnect.reset();
  } else {
    reader.reject("reconnect", R"(must be a number of ms, or "manual")");
  }
  rules.connect_within = millis_setting(reader, "connect_within", rules.connect_within);
  rules.per_user = reader.count("per_user").value_or(rules.per_user);
  const std::string unique = text_setting(reader, "unique");
  if (unique == "reject") {
    rules.unique = SessionRules::Unique::reject;
  } else if (unique == "replace") {
    rules.unique = SessionRules::Unique::replace;
  } else if (!unique.empty()) {
    reader.reject("unique", R"(must be "reject" or "replace")");
  }
}

void read_relay_rules(const TableReader& reader, RelayRules& rules) {
  reader.check_keys("relay", {"max_bytes", "per_second", "reconnect"});
  rules.max_bytes = reader.count("max_bytes").value_or(rules.max_bytes);
  rules.per_second = reader.count("per_second").value_or(rules.per_second);
  rules.reconnect = millis_setting(reader, "reconnect", rules.reconnect);
}

void read_queue_rules(const TableReader& reader, const std::string& name, QueueRules& rules) {
  reader.check_keys(
      "the queue " + quote(name),
      {"size", "team_size", "cycle", "rank_window", "widen_by", "priority_after",
       "allow_incomplete", "max_wait", "hold", "rank_stat", "base_rank", "client_rank"});
  rules.size = reader.count("size").value_or(rules.size);
  rules.team_size = reader.count("team_size").value_or(rules.team_size);
  rules.cycle = millis_setting(reader, "cycle", rules.cycle);
  rules.rank_window = reader.number("rank_window").value_or(rules.rank_window);
  rules.widen_by = reader.number("widen_by").value_or(rules.widen_by);
  rules.priority_after = reader.count("priority_after").value_or(rules.priority_after);
  rules.allow_incomplete = reader.flag("allow_incomplete");
  rules.max_wait = reader.count("max_wait").value_or(rules.max_wait);
  rules.hold = millis_setting(reader, "hold", rules.hold);
  rules.rank_stat = text_setting(reader, "rank_stat");
  rules.base_rank = reader.number("base_rank").value_or(rules.base_rank);
  rules.client_rank = reader.flag("client_rank");
}

// Checks the ranges after each table, while its key can still give the line.
void check_connections_so_far(const TableReader& reader, std::string_view key,
                              const Definition& game) {
  try {
    checked_connections(bind_connections(game, {}), game.slots,
                        game.matchmaking == Matchmaking::singleton);
  } catch (const std::invalid_argument& error) {
    reader.reject(key, std::string("cannot be used: ") + error.what());
  }
}

// `true` stands for an empty table.
template <class Rules>
void read_opt_in(const TableReader& reader, const char* key, std::optional<Rules>& rules,
                 const std::function<void(Rules&)>& read) {
  if (reader.type_of(key) != LUA_TBOOLEAN) {
    reader.with_table(key, [&] { read(rules.emplace()); });
  } else if (reader.flag(key)) {
    rules.emplace();
  }
}

std::function<Status(World&, const UserId&)> bind_session_hook(const Definition& game,
                                                               const char* key,
                                                               const HookCaller& call) {
  const auto hook = game.session_hooks.find(key);
  if (hook == game.session_hooks.end()) return {};
  return [handler = hook->second, call](World& world, const UserId& user) -> Status {
    const Result<Value> ran = call(handler, world, Array(1, user));
    return ran ? Status() : ran.error();
  };
}

}  // namespace

void read_connections(const TableReader& reader, Definition& game) {
  ConnectionRules& rules = game.connections;
  read_opt_in<SessionRules>(reader, "sessions", rules.sessions, [&](SessionRules& sessions) {
    read_session_rules(reader, sessions);
    for (const char* key : {"on_disconnect", "on_reconnect"}) reader.hook(key, game.session_hooks);
  });
  check_connections_so_far(reader, "sessions", game);
  read_opt_in<RelayRules>(reader, "relay", rules.relay,
                          [&](RelayRules& relay) { read_relay_rules(reader, relay); });
  check_connections_so_far(reader, "relay", game);
  reader.with_each("queues", "{ duel = { size = 2 } }", [&](const std::string& name) {
    read_queue_rules(reader, name, rules.queues[name]);
  });
  check_connections_so_far(reader, "queues", game);
}

ConnectionRules bind_connections(const Definition& game, const HookCaller& call) {
  ConnectionRules rules = game.connections;
  if (rules.sessions) {
    rules.sessions->on_disconnect = bind_session_hook(game, "on_disconnect", call);
    rules.sessions->on_reconnect = bind_session_hook(game, "on_reconnect", call);
  }
  return rules;
}

}  // namespace tenure::game::lua
