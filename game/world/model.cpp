#include "game/world/model.hpp"

#include <algorithm>

#include "game/world/host.hpp"
#include "game/world/referee.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

Value or_null(std::optional<std::string> text) {
  return text ? Value(std::move(*text)) : Value();
}

Error only_admin(const std::string& action) {
  return {Code::forbidden, "only an admin may " + action + "; use admin.command"};
}

}  // namespace

WorldModel::WorldModel(const Limits& limits, ChunkLoader load_chunk, PlayerLoader load_players)
    : limits_(limits), tree_(std::move(load_chunk), std::move(load_players)) {}

Error WorldModel::no_world() {
  return {Code::world_not_found, "there is no such world; make one with world.create"};
}

Status WorldModel::check_game(const Game& game) const {
  if (!exists()) return no_world();
  if (game_id() == game.manifest().id) return {};
  return Error{Code::wrong_game, "the world belongs to the game " + quote(game_id()) + ", not to " +
                                     quote(game.manifest().id)};
}

Error WorldModel::not_member(std::string_view user) const {
  return {Code::not_member, quote(user) + " is not a member of the world " +
                                quote(tree()["meta"]["id"].as<std::string>()) + "; join it first"};
}

Policy WorldModel::policy_of(const Game& game) {
  const Manifest& manifest = game.manifest();
  if (game.play().timestep && !live_) live_.emplace();
  return {.chunk_size = manifest.chunk_size,
          .guards_players = manifest.saves_players,
          .play = &game.play(),
          .live = game.play().timestep ? &*live_ : nullptr,
          .is_backlogged = is_backlogged_};
}

void WorldModel::set_meta(Transaction& transaction, const char* key, Value value) {
  if (transaction.tree().root()["meta"][key] == value) return;
  transaction.force(PatchOp::Kind::replace, {"meta", key}, std::move(value));
}

Outcome WorldModel::conclude(Transaction& transaction, Step step, Outcome outcome) {
  store_ticks(transaction);
  Emitted& emitted = transaction.emitted();
  step.events = std::move(emitted.events);
  step.patch = commit(transaction, step);
  outcome.awards = std::move(emitted.awards);
  outcome.messages = std::move(emitted.messages);
  outcome.drop_chunks = step.drops_chunks;
  outcome.step = std::move(step);
  return outcome;
}

Result<Outcome> WorldModel::create(const Game& game, CreateOptions options, Timestamp now,
                                   std::optional<std::uint64_t> seed) {
  if (exists()) {
    return Error{Code::world_exists,
                 "the world " + quote(options.id.value) + " exists; join it, or choose another id"};
  }
  const Timestamp time = step_time(now);
  Transaction transaction(tree_, limits_, policy_of(game));
  transaction.force(PatchOp::Kind::replace, {"meta"},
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
  if (!options.reserved.is_null()) {
    transaction.force(PatchOp::Kind::add, {"meta", "reserved"}, std::move(options.reserved));
  }
  // The label and the tags are the creator's words, and go when they are erased.
  if (!options.creator.empty() && (!tree()["meta"]["label"].is_null() || !options.tags.empty())) {
    transaction.force(PatchOp::Kind::add, {"meta", "creator"}, options.creator);
  }
  record_code(transaction, game, options.code);
  transaction.force(PatchOp::Kind::add, {"clock", "key"}, Binary{Generator::make_key(seed)});
  Outcome outcome{.value = Map{{"world", options.id.value}}};
  const Status set_up = Referee(game, transaction, time, outcome).set_up(options.window);
  if (!set_up) return set_up.error();
  const Status ran = Host::hook(transaction, time, "init", [&](World& world) {
    Host::set_creator(world, options.creator);
    return game.init(world, options.config);
  });
  if (!ran) return ran.error();
  return conclude(transaction, {time, {}, "engine.create", std::move(options.config)},
                  std::move(outcome));
}

Result<Outcome> WorldModel::command(const Game& game, const UserId& user, std::string_view name,
                                    Value input, Timestamp now, const Authority& authority) {
  if (const Status status = check_game(game); !status) return status.error();
  if (!is_member(user) && !(authority.admin && user.empty())) return not_member(user);
  if (authority.scope && !authority.admin) return only_admin("give a scope");
  const Timestamp time = step_time(now);
  Transaction transaction(tree_, limits_, policy_of(game));
  Outcome outcome;
  Referee referee(game, transaction, time, outcome);
  Result<Value> reply;
  if (const CommandSpec* spec = game.find_command(name)) {
    if (spec->admin && !authority.admin) return only_admin("run the command " + quote(name));
    if (const Status allowed = referee.allow(*spec, user); !allowed) return allowed.error();
    if (spec->input) {
      if (const Status status = check_input(*spec->input, input); !status) return status.error();
    }
    const auto run = [&](World& world) { return spec->run(world, user, input); };
    const auto rules = [&](World& world) {
      if (!authority.scope && !spec->scope) return run(world);
      const auto declare = [&]() -> Result<Scope> {
        if (authority.scope) return *authority.scope;
        return spec->scope(world, user, input);
      };
      return Host::within_scope(world, user, std::cref(declare), std::cref(run));
    };
    reply = Host::call(transaction, time, name, std::cref(rules));
    if (const Status judged = reply ? referee.moved(spec->anytime ? UserId() : user) : Status();
        !judged)
      return judged.error();
  } else if (const auto ruled = referee.command(name, user, authority.admin)) {
    if (!*ruled) return ruled->error();
  } else if (name == "engine.ping") {
    return Outcome{.value = {}};
  } else {
    reply = Error{Code::unknown_command, "the game " + quote(game_id()) + " has no command " +
                                             quote(name) + "; it has " +
                                             list_names(game.manifest().commands)};
  }
  if (!reply) return reply.error();
  outcome.value = *std::move(reply);
  return conclude(transaction, {time, user, std::string(name), std::move(input)},
                  std::move(outcome));
}

Result<Value> WorldModel::ask(const Game& game, std::string_view name,
                              const std::function<Result<Value>(World&)>& rules) {
  Policy policy = policy_of(game);
  policy.draws = Generator::Stream::undone;
  Transaction transaction(tree_, limits_, std::move(policy));
  return Host::call(transaction, step_time(0), name, rules);
}

Result<Outcome> WorldModel::close(Timestamp now) {
  if (!exists()) return no_world();
  if (tree()["meta"]["status"] == "closed") return Outcome{};
  Transaction transaction(tree_, limits_);
  set_meta(transaction, "status", "closed");
  return conclude(transaction, {step_time(now), {}, "engine.close"});
}

Result<Value> WorldModel::view(std::string_view user) const {
  if (!exists()) return no_world();
  if (!is_member(user)) return not_member(user);
  Map view = tree()["public"].as<Map>();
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
  if (const Value* locked = stored.find("locked")) meta.emplace("locked", *locked);
  return Value(std::move(meta));
}

}  // namespace tenure::game
