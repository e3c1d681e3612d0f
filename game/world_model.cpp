#include "game/world_model.hpp"

#include <algorithm>

#include "game/host.hpp"
#include "wire/msgpack.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

Error no_world() {
  return {Code::world_not_found, "there is no such world; make one with world.create"};
}

Result<Value> as_value(const Status& status) {
  if (!status) return status.error();
  return Value();
}

Value or_null(std::optional<std::string> text) {
  return text ? Value(std::move(*text)) : Value();
}

void engine_write(Transaction& transaction, PatchOp::Kind kind, Path path, Value value = {}) {
  invariant(transaction.record({kind, std::move(path), std::move(value)}).ok(),
            "the engine's write fits the world");
}

void set_meta(Transaction& transaction, const char* key, Value value) {
  if (transaction.tree().root()["meta"][key] == value) return;
  engine_write(transaction, PatchOp::Kind::replace, {"meta", key}, std::move(value));
}

Status check_sound(const Transaction& transaction) {
  for (const auto& [part, bytes] : transaction.touched()) {
    if (!transaction.tree().is_sound(part)) {
      return Error{Code::corrupt, "the stored world's part " + quote(part) + " is malformed"};
    }
  }
  return {};
}

}  // namespace

bool WorldModel::exists() const {
  return !tree()["meta"].is_null();
}

std::string_view WorldModel::game_id() const {
  const auto* id = tree()["meta"]["game"].get_if<std::string>();
  return id != nullptr ? std::string_view(*id) : std::string_view();
}

Timestamp WorldModel::step_time(Timestamp now) const {
  return std::max(now, tree()["clock"]["time"].as<std::int64_t>());
}

Status WorldModel::check_game(const Game& game) const {
  if (!exists()) return no_world();
  if (game_id() == game.manifest().id) return {};
  return Error{Code::wrong_game, "the world belongs to the game " + quote(game_id()) + ", not to " +
                                     quote(game.manifest().id)};
}

Status WorldModel::check_entry(const Game& game, const UserId& user,
                               std::string_view join_code) const {
  if (Status status = check_game(game); !status) return status;
  const Value& meta = tree()["meta"];
  if (meta["status"] == "closed") return Error{Code::world_not_found, "the world is closed"};
  if (is_member(user)) return {};
  if (tree()["members"].as<Array>().size() >= game.manifest().slots) {
    return Error{Code::world_full,
                 "the world is full: it has " + std::to_string(game.manifest().slots) + " slots"};
  }
  const auto* code = meta["join_code"].get_if<std::string>();
  if (meta["visibility"] == "private" && (code == nullptr || !join_codes_match(*code, join_code))) {
    return Error{Code::world_private, R"(the world is private; give its "join_code")"};
  }
  return {};
}

Error WorldModel::not_member(std::string_view user) const {
  return {Code::not_member, quote(user) + " is not a member of the world " +
                                quote(tree()["meta"]["id"].as<std::string>()) + "; join it first"};
}

Patch WorldModel::commit(Transaction& transaction, Timestamp time) {
  const auto note = [this](const std::string& part) {
    std::size_t& counted = changed_[part];
    changed_bytes_ -= counted;
    counted = part.size() + tree_.part_bytes(part);
    changed_bytes_ += counted;
  };
  tree_.set_time(time);
  note("clock");
  for (const auto& [part, bytes] : transaction.touched()) note(part);
  return transaction.commit();
}

Result<Outcome> WorldModel::create(const Game& game, CreateOptions options, Timestamp now,
                                   std::uint64_t seed) {
  if (exists()) {
    return Error{Code::world_exists,
                 "the world " + quote(options.id.value) + " exists; join it, or choose another id"};
  }
  const Timestamp time = step_time(now);
  Transaction transaction(tree_, limits_);
  engine_write(transaction, PatchOp::Kind::replace, {"meta"},
               Map{{"id", options.id.value},
                   {"game", game.manifest().id},
                   {"status", "running"},
                   {"visibility", options.is_private ? "private" : "public"},
                   {"join_code", or_null(std::move(options.join_code))},
                   {"mode", or_null(std::move(options.mode))},
                   {"label", or_null(std::move(options.label))},
                   {"tags", Array(options.tags.begin(), options.tags.end())},
                   {"slots", game.manifest().slots},
                   {"created_at", time}});
  engine_write(transaction, PatchOp::Kind::replace, {"clock", "random"},
               static_cast<std::int64_t>(seed));
  const Result<Value> ran = Host::call(transaction, time, "init", [&](World& world) {
    return as_value(game.init(world, options.config));
  });
  if (!ran) return ran.error();
  return Outcome{
      Step{time, {}, "engine.create", std::move(options.config), commit(transaction, time)},
      Map{{"world", options.id.value}}};
}

Result<Outcome> WorldModel::join(const Game& game, const UserId& user, std::string_view join_code,
                                 Timestamp now) {
  if (const Status status = check_entry(game, user, join_code); !status) return status.error();
  if (!is_utf8(user)) return Error{Code::bad_request, "the user id is not valid UTF-8"};
  const Timestamp time = step_time(now);
  Transaction transaction(tree_, limits_);
  set_meta(transaction, "slots", game.manifest().slots);
  set_meta(transaction, "status", "running");
  if (!is_member(user)) {
    const std::size_t end = tree()["members"].as<Array>().size();
    engine_write(transaction, PatchOp::Kind::add, {"members", end}, user);
  }
  const bool is_new = tree()["players"].find(user) == nullptr;
  if (is_new) engine_write(transaction, PatchOp::Kind::add, {"players", user}, Map{});
  const Result<Value> ran = Host::call(transaction, time, "on_join", [&](World& world) {
    return as_value(game.on_join(world, user, is_new));
  });
  if (!ran) return ran.error();
  return Outcome{Step{time, user, "engine.join", {}, commit(transaction, time)},
                 Map{{"world", tree()["meta"]["id"]}, {"is_new", is_new}}};
}

Result<Outcome> WorldModel::leave(const Game& game, const UserId& user, Timestamp now) {
  if (const Status status = check_game(game); !status) return status.error();
  Outcome outcome{.value = Map{}};
  if (!is_member(user)) return outcome;
  const Timestamp time = step_time(now);
  Transaction transaction(tree_, limits_);
  const auto& roster = tree()["members"].as<Array>();
  const auto place = std::ranges::find(roster, Value(user)) - roster.begin();
  engine_write(transaction, PatchOp::Kind::remove, {"members", static_cast<std::size_t>(place)});
  if (roster.empty() && tree()["meta"]["status"] == "running") {
    set_meta(transaction, "status", "open");
  }
  const Result<Value> ran = Host::call(transaction, time, "on_leave", [&](World& world) {
    return as_value(game.on_leave(world, user));
  });
  if (!ran) outcome.hook_error = ran.error();
  outcome.step = Step{time, user, "engine.leave", {}, commit(transaction, time)};
  return outcome;
}

Result<Outcome> WorldModel::command(const Game& game, const UserId& user, std::string_view name,
                                    Value input, Timestamp now) {
  if (const Status status = check_game(game); !status) return status.error();
  if (!is_member(user)) return not_member(user);
  const Timestamp time = step_time(now);
  Transaction transaction(tree_, limits_);
  Result<Value> reply;
  if (const Command* run = game.find_command(name)) {
    const auto rules = [&](World& world) { return (*run)(world, user, input); };
    reply = Host::call(transaction, time, name, std::cref(rules));
  } else if (name != "engine.ping") {
    reply = Error{Code::unknown_command, "the game " + quote(game_id()) + " has no command " +
                                             quote(name) + "; it has " +
                                             list_names(game.manifest().commands)};
  }
  if (!reply) return reply.error();
  return Outcome{Step{time, user, std::string(name), std::move(input), commit(transaction, time)},
                 std::move(*reply)};
}

Result<Value> WorldModel::view(std::string_view user) const {
  if (!exists()) return no_world();
  if (!is_member(user)) return not_member(user);
  Map view;
  view.emplace("members", tree()["members"]);
  view.emplace("state", tree()["state"]);
  view.emplace("player", tree()["players"][user]);
  return Value(std::move(view));
}

Result<Value> WorldModel::meta() const {
  if (!exists()) return no_world();
  const Value& stored = tree()["meta"];
  Map meta{{"world", stored["id"]},
           {"member_count", tree()["members"].as<Array>().size()},
           {"updated_at", tree()["clock"]["time"]}};
  for (const char* key :
       {"game", "status", "visibility", "mode", "label", "tags", "slots", "created_at"}) {
    meta.emplace(key, stored[key]);
  }
  return Value(std::move(meta));
}

std::vector<Part> WorldModel::take_changed_parts() {
  std::vector<Part> parts;
  parts.reserve(changed_.size());
  for (const auto& [name, bytes] : changed_) {
    Part& part = parts.emplace_back(Part{.name = name});
    if (const Value* value = find(tree(), path_of(name))) part.bytes = to_msgpack(*value);
  }
  changed_.clear();
  changed_bytes_ = 0;
  return parts;
}

Status WorldModel::restore(std::string_view name, std::string_view bytes) {
  Result<Value> value = from_msgpack(bytes, trusted_limits);
  Transaction transaction(tree_, limits_);
  if (!value || !transaction.record({PatchOp::Kind::add, path_of(name), std::move(*value)})) {
    return Error{Code::corrupt, "the stored world's part " + quote(name) + " cannot be read"};
  }
  if (Status status = check_sound(transaction); !status) return status;
  transaction.commit();
  return {};
}

Status WorldModel::fold(const Step& step) {
  const auto misfit = [&](const std::string& cause) {
    return Error{Code::corrupt, "the stored step " + quote(step.command) + " is wrong: " + cause};
  };
  if (step_time(step.time) != step.time) return misfit("it is older than the step before it");
  Transaction transaction(tree_, limits_);
  for (const PatchOp& op : step.patch) {
    if (const Status status = transaction.record(op); !status) {
      return misfit(status.error().message);
    }
  }
  if (Status status = check_sound(transaction); !status) return status;
  if (!exists()) return misfit("the world was never created");
  commit(transaction, step.time);
  return {};
}

}  // namespace tenure::game
