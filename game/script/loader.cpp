#include "game/script/loader.hpp"

#include "game/script/definition/definition.hpp"
#include "game/world/host.hpp"

namespace tenure::game::script {
namespace {

class ScriptGame : public Game {
 public:
  // `key` follows the part of the definition that is being checked, for an exception's line.
  ScriptGame(Definition game, std::string& key)
      : Game(game.id, game.slots), hooks_(std::move(game.hooks)) {
    key = "presence";
    set_social(std::move(game.social));
    set_matchmaking(game.matchmaking);
    set_save(game.save);
    set_create(game.create);
    set_config(std::move(game.config));
    set_count_absent(game.counts_absent);
    set_profile_delete(std::move(game.on_profile_delete));
    set_connections(std::move(game.connections));
    key = "version";
    set_version(game.version);
    key = "chunk_size";
    set_chunk_size(game.chunk_size);
    key = "history";
    set_history(game.history);
    key = "tick_rate";
    if (hooks_.on_tick && !game.play.timestep) set_tick_rate(game.tick_rate);
    set_views(std::move(game.play.views));
    const auto set = [&](const char* name, auto& rules, auto setter) {
      key = name;
      if (rules) (this->*setter)(*std::move(rules));
    };
    set("round", game.play.round, &ScriptGame::set_round);
    set("match", game.play.match, &ScriptGame::set_match);
    set("timestep", game.play.timestep, &ScriptGame::set_timestep);
    set("inputs", game.play.inputs, &ScriptGame::set_inputs);
    set("rewind", game.play.rewind, &ScriptGame::set_rewind);
    set("interest", game.play.interest, &ScriptGame::set_interest);
    for (auto& [name, command] : game.commands) {
      key = name;
      add_command(name, std::move(command));
    }
  }

  Status init(World& world, const Value& config) const override {
    return hooks_.init.run(world, {.input = &config, .others = {text_or_null(world.creator())}});
  }

  Status migrate(World& world, std::int64_t from_version) const override {
    return hooks_.migrate.run(world, {.others = {from_version}});
  }

  Status on_join(World& world, const UserId& user, bool is_new) const override {
    return hooks_.on_join.run(world, {.user = &user, .others = {is_new}});
  }

  Status on_leave(World& world, const UserId& user) const override {
    return hooks_.on_leave.run(world, {.user = &user});
  }

  Result<Scope> join_scope(World& world, const UserId& user, bool is_new) const override {
    if (!hooks_.join_scope) return Scope{};
    return call_scope(hooks_.join_scope, world, {.user = &user, .others = {is_new}});
  }

  Status on_tick(World& world, double dt) const override {
    return hooks_.on_tick.run(world, {.others = {dt}});
  }

  Status on_wake(World& world, const std::string& name) const override {
    return hooks_.on_wake.run(world, {.others = {name}});
  }

  Status on_message(World& world, const std::string& from, const std::string& name,
                    const Value& data) const override {
    if (!hooks_.on_message) return Game::on_message(world, from, name, data);
    return hooks_.on_message.run(world,
                                 {.others = {from, name, data, text_or_null(world.sender_game())}});
  }

  Status on_undelivered(World& world, const std::string& to, const std::string& name,
                        const Value& data, const std::string& reason) const override {
    if (!hooks_.on_undelivered) return Game::on_undelivered(world, to, name, data, reason);
    return hooks_.on_undelivered.run(world, {.others = {to, name, data, reason}});
  }

  Status on_user_deleted(World& world, const UserId& user) const override {
    return hooks_.on_user_deleted.run(world, {.user = &user});
  }

 private:
  GameHooks hooks_;
};

// `folder` goes before the position in an error.
Result<GamePtr> load_game(const std::shared_ptr<VmPool>& pool, const std::string& folder) {
  const auto failure = [&](Code code, const std::string& message) {
    return Error{code, one_line(folder + message)};
  };
  const Result<Description> description = pool->describe();
  if (!description) return failure(description.error().code, description.error().message);
  std::string key = "id";
  try {
    return GamePtr(std::make_shared<ScriptGame>(read_definition(Table(*description, pool)), key));
  } catch (const Fault& fault) {
    return failure(fault.code(), fault.what());
  } catch (const std::invalid_argument& error) {
    return failure(Code::script_error, pool->position_of(key) + ": " + error.what());
  }
}

}  // namespace

ScriptLoader loader(Language language, const Limits& limits, Log log) {
  return [language, limits, log = std::move(log)](const std::filesystem::path& file,
                                                  const std::filesystem::path& modules) {
    const Sources sources(file, modules);
    // The operator gets the whole path. Players, who see errors of calls, do not.
    return load_game(std::make_shared<VmPool>(language, sources, limits, log),
                     sources.games_folder() / "");
  };
}

BundleLoader bundle_loader(Language language, const Limits& limits, Log log) {
  return [language, limits, log = std::move(log)](const Bundle& bundle) -> Result<GamePtr> {
    if (bundle.is_native()) return load_library(bundle);
    return load_game(std::make_shared<VmPool>(language, Sources(bundle), limits, log), "");
  };
}

}  // namespace tenure::game::script
