#include "game/script/lua/loader.hpp"

#include <mutex>

#include "game/script/lua/definition/connections.hpp"
#include "game/script/lua/definition/play.hpp"
#include "game/script/lua/definition/social.hpp"
#include "game/script/lua/vm.hpp"
#include "game/world/host.hpp"

namespace tenure::game::lua {
namespace {

// The VMs of one game: as many as there have been calls at one time, so at most one for a thread.
class VmPool {
 public:
  VmPool(Sources sources, const Limits& limits, Log log)
      : sources_(std::move(sources)), limits_(limits), log_(std::move(log)) {}

  const Sources& sources() const { return sources_; }

  Result<Definition> load_first() {
    auto vm = std::make_unique<Vm>();
    Result<Definition> definition = vm->load(sources_, limits_, log());
    give_back(std::move(vm));
    return definition;
  }

  Result<Value> call(const Handler& handler, World& world, const Arguments& arguments) {
    Result<std::unique_ptr<Vm>> vm = take();
    if (!vm) return vm.error();
    Result<Effects> effects = (*vm)->call(handler, world, arguments, log());
    give_back(std::move(*vm));
    if (!effects) return effects.error();
    try {
      for (PatchOp& op : effects->writes) Host::transaction(world).write(std::move(op));
    } catch (const Fault& fault) {
      return Error{fault.code(), handler.position + ": " + fault.what()};
    }
    return std::move(effects->value);
  }

 private:
  const Log* log() const { return log_ ? &log_ : nullptr; }

  Result<std::unique_ptr<Vm>> take() {
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
      std::unique_ptr<Vm> vm = std::move(idle_.back());
      idle_.pop_back();
      return vm;
    }
    auto vm = std::make_unique<Vm>();
    // What the top level prints has been logged once already.
    if (const auto loaded = vm->load(sources_, limits_, nullptr); !loaded) return loaded.error();
    return vm;
  }

  void give_back(std::unique_ptr<Vm> vm) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(vm));
  }

  Sources sources_;
  Limits limits_;
  Log log_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Vm>> idle_;
};

class LuaGame : public Game {
 public:
  // `key` follows the part of the definition that is being checked, for an exception's line.
  LuaGame(std::shared_ptr<VmPool> pool, Definition definition, std::string& key)
      : Game(definition.id, definition.slots),
        pool_(std::move(pool)),
        definition_(std::move(definition)) {
    key = "presence";
    set_social(
        bind_social(definition_, [this](const Handler& hook, World& world, const Array& with) {
          return pool_->call(hook, world, {.others = &with, .wants_value = true});
        }));
    set_matchmaking(definition_.matchmaking);
    set_save(definition_.save);
    set_create(definition_.create);
    set_config(definition_.config);
    set_count_absent(definition_.counts_absent);
    if (definition_.on_profile_delete) {
      set_profile_delete(std::bind_front(&LuaGame::ask_profile_delete, this));
    }
    set_connections(
        bind_connections(definition_, [this](const Handler& hook, World& world, const Array& with) {
          return pool_->call(hook, world, {.others = &with});
        }));
    key = "version";
    set_version(definition_.version);
    key = "chunk_size";
    set_chunk_size(definition_.chunk_size);
    key = "history";
    set_history(definition_.history);
    key = "tick_rate";
    if (definition_.on_tick && !definition_.play.timestep) set_tick_rate(definition_.tick_rate);
    set_play(key);
    for (const auto& [name, command] : definition_.commands) {
      key = name;
      add_command(name, bind_command(command));
    }
  }

  Status init(World& world, const Value& config) const override {
    const Array arguments(1, world.creator().empty() ? Value() : world.creator());
    return call_hook(definition_.init, world, {.input = &config, .others = &arguments});
  }

  Status migrate(World& world, std::int64_t from_version) const override {
    const Array arguments(1, from_version);
    return call_hook(definition_.migrate, world, {.others = &arguments});
  }

  Status on_join(World& world, const UserId& user, bool is_new) const override {
    return call_hook(definition_.on_join, world, {.user = &user, .is_new = is_new});
  }

  Status on_leave(World& world, const UserId& user) const override {
    return call_hook(definition_.on_leave, world, {.user = &user});
  }

  Result<Scope> join_scope(World& world, const UserId& user, bool is_new) const override {
    if (!definition_.join_scope) return Scope{};
    return call_scope(*definition_.join_scope, world, {.user = &user, .is_new = is_new});
  }

  Status on_tick(World& world, double dt) const override {
    const Array arguments(1, dt);
    return call_hook(definition_.on_tick, world, {.others = &arguments});
  }

  Status on_wake(World& world, const std::string& name) const override {
    const Array arguments(1, name);
    return call_hook(definition_.on_wake, world, {.others = &arguments});
  }

  Status on_message(World& world, const std::string& from, const std::string& name,
                    const Value& data) const override {
    if (!definition_.on_message) return Game::on_message(world, from, name, data);
    const std::string& game = world.sender_game();
    const Array arguments{from, name, data, game.empty() ? Value() : game};
    return call_hook(definition_.on_message, world, {.others = &arguments});
  }

  Status on_undelivered(World& world, const std::string& to, const std::string& name,
                        const Value& data, const std::string& reason) const override {
    if (!definition_.on_undelivered) return Game::on_undelivered(world, to, name, data, reason);
    const Array arguments{to, name, data, reason};
    return call_hook(definition_.on_undelivered, world, {.others = &arguments});
  }

  Status on_user_deleted(World& world, const UserId& user) const override {
    return call_hook(definition_.on_user_deleted, world, {.user = &user});
  }

 private:
  // With no world to refuse through, it returns false or a reason.
  Status ask_profile_delete(World& stand_in, const UserId& user, const Value& data) const {
    const Result<Value> verdict = pool_->call(*definition_.on_profile_delete, stand_in,
                                              {.user = &user,
                                               .input = &data,
                                               .wants_value = true,
                                               .keeps_writes = false,
                                               .gets_world = false});
    if (!verdict) return verdict.error();
    if (const auto* reason = verdict->get_if<std::string>()) return stand_in.refuse(*reason);
    return *verdict == Value(false) ? stand_in.refuse("profile_kept") : Status();
  }

  void set_play(std::string& key) {
    const auto act = [this](const Handler& hook, World& world, const Array& with) {
      return pool_->call(hook, world, {.others = &with});
    };
    const auto ask = [this](const Handler& hook, World& world, const Array& with) {
      return pool_->call(hook, world,
                         {.others = &with, .wants_value = true, .keeps_writes = false});
    };
    PlayRules play = bind_play(definition_, act, ask);
    const auto set = [&](const char* name, auto& rules, auto setter) {
      key = name;
      if (rules) (this->*setter)(*std::move(rules));
    };
    set_views(std::move(play.views));
    set("round", play.round, &LuaGame::set_round);
    set("match", play.match, &LuaGame::set_match);
    set("timestep", play.timestep, &LuaGame::set_timestep);
    set("inputs", play.inputs, &LuaGame::set_inputs);
    set("rewind", play.rewind, &LuaGame::set_rewind);
    set("interest", play.interest, &LuaGame::set_interest);
  }

  CommandSpec bind_command(const CommandDefinition& command) const {
    CommandSpec spec{.input = command.input, .admin = command.admin, .anytime = command.anytime};
    spec.run = [this, run = &command.run](World& world, const UserId& user, const Value& input) {
      return pool_->call(*run, world, {.user = &user, .input = &input, .wants_value = true});
    };
    if (!command.scope) return spec;
    spec.scope = [this, scope = &*command.scope](World& world, const UserId& user,
                                                 const Value& input) {
      return call_scope(*scope, world, {.user = &user, .input = &input});
    };
    return spec;
  }

  Result<Scope> call_scope(const Handler& handler, World& world, Arguments arguments) const {
    arguments.wants_value = true;
    const Result<Value> returned = pool_->call(handler, world, arguments);
    if (!returned) return returned.error();
    Result<Scope> scope = returned->is_null() ? Scope{} : parse_scope(*returned);
    if (scope) return scope;
    return Error{Code::script_error, handler.position + ": " + scope.error().message};
  }

  Status call_hook(const std::optional<Handler>& hook, World& world,
                   const Arguments& arguments) const {
    if (!hook) return {};
    const Result<Value> result = pool_->call(*hook, world, arguments);
    if (!result) return result.error();
    return {};
  }

  std::shared_ptr<VmPool> pool_;
  Definition definition_;
};

Result<GamePtr> load_game(const std::shared_ptr<VmPool>& pool) {
  Result<Definition> definition = pool->load_first();
  if (!definition) return definition.error();
  std::string key = "id";
  try {
    return GamePtr(std::make_shared<LuaGame>(pool, std::move(*definition), key));
  } catch (const std::invalid_argument& error) {
    return Error{Code::script_error, pool->sources().position_of(key) + ": " + error.what()};
  }
}

}  // namespace

ScriptLoader loader(const Limits& limits, Log log) {
  return [limits, log = std::move(log)](const std::filesystem::path& file,
                                        const std::filesystem::path& modules) -> Result<GamePtr> {
    const auto pool = std::make_shared<VmPool>(Sources(file, modules), limits, log);
    Result<GamePtr> game = load_game(pool);
    if (game) return game;
    // The operator gets the whole path. Players, who see errors of calls, do not.
    const std::filesystem::path folder = pool->sources().games_folder() / "";
    return Error{game.error().code, one_line(folder.string() + game.error().message)};
  };
}

BundleLoader bundle_loader(const Limits& limits, Log log) {
  return [limits, log = std::move(log)](const Bundle& bundle) -> Result<GamePtr> {
    if (bundle.is_native()) return load_library(bundle);
    Result<GamePtr> game = load_game(std::make_shared<VmPool>(Sources(bundle), limits, log));
    if (game) return game;
    return Error{game.error().code, one_line(game.error().message)};
  };
}

}  // namespace tenure::game::lua
