#include "actors/world/world.hpp"

#include <spdlog/spdlog.h>

#include "game/world_model.hpp"
#include "wire/fields.hpp"
#include "wire/json.hpp"
#include "wire/random.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

class WorldKind final : public Kind {
 public:
  WorldKind(const config::Config& config, const game::Catalog& games,
            std::shared_ptr<Roster> roster)
      : config_(&config), games_(&games), roster_(std::move(roster)), model_(game_limits(config)) {}

  Traits traits() const override { return {Seq{0}, config_->storage.history_steps}; }

  Status restore(std::string_view part, std::string_view bytes) override {
    return model_.restore(part, bytes);
  }

  Status fold(std::string_view event) override {
    const Result<game::Step> step = unpack<game::Step>(event);
    return step ? model_.fold(*step) : step.error();
  }

  void snapshot(RowWrites& rows) override {
    for (game::Part& part : model_.take_changed_parts()) {
      rows.set(Table::snapshot, part.name, std::move(part.bytes));
    }
  }

  std::size_t snapshot_bytes() const override { return model_.changed_bytes(); }

  Result<Value> handle(const Call& call, Effects& effects) override {
    if (call.op == "world.create") return create(call, effects);
    if (!model_.exists()) {
      return Error{Code::world_not_found, "there is no world " + quote(call.actor.partition)};
    }
    if (call.op == "world.command") return command(call, effects);
    if (call.op == "world.join") return join(call, effects);
    if (call.op == "world.leave") return leave(call, effects);
    if (call.op == "world.get") return with_seq(model_.view(call.user), effects);
    if (call.op == "world.meta") return meta(call, effects);
    return unknown_op(call.op);
  }

 private:
  Result<game::GamePtr> named_game(const Call& call) const {
    Fields fields(call.input);
    const std::string id = fields.id("game", config_->limits.id_bytes);
    if (const Status read = fields.status(); !read) return read.error();
    return games_->find(id);
  }

  Result<Value> create(const Call& call, Effects& effects) {
    const Result<game::GamePtr> game = named_game(call);
    if (!game) return game.error();
    auto options = game::parse_create_options(WorldId{call.actor.partition}, call.input);
    if (!options) return options.error();
    Result<Value> value = record(
        **game, model_.create(**game, *std::move(options), effects.now, random_bits()), effects);
    if (value) roster_->create(**game, effects);
    return value;
  }

  Result<Value> join(const Call& call, Effects& effects) {
    const Result<game::GamePtr> game = named_game(call);
    if (!game) return game.error();
    Fields fields(call.input);
    const std::string code =
        fields.optional_text("join_code", game::max_join_code_bytes).value_or("");
    if (const Status read = fields.status(); !read) return read.error();
    const bool was_member = model_.is_member(call.user);
    Result<Value> value =
        record(**game, model_.join(**game, call.user, code, effects.now), effects);
    if (value && !was_member) roster_->join(call.user, effects);
    return value;
  }

  Result<Value> leave(const Call& call, Effects& effects) {
    const Result<game::GamePtr> game = games_->find(model_.game_id());
    if (!game) return game.error();
    Result<Value> value = record(**game, model_.leave(**game, call.user, effects.now), effects);
    if (effects.event) roster_->leave(call.user, effects);
    return value;
  }

  Result<Value> command(const Call& call, Effects& effects) {
    Fields fields(call.input);
    const std::string name = fields.id("command", config_->limits.id_bytes);
    if (const Status read = fields.status(); !read) return read.error();
    const Result<game::GamePtr> game = games_->find(model_.game_id());
    if (!game) return game.error();
    Value input = fields.has("input") ? fields.any("input") : Map{};
    Result<Value> value = record(
        **game, model_.command(**game, call.user, name, std::move(input), effects.now), effects);
    if (!value) return value;
    Map reply;
    reply.emplace("seq", effects.seq.value);
    reply.emplace("value", *std::move(value));
    return reply;
  }

  Result<Value> meta(const Call& call, const Effects& effects) const {
    if (!call.admin && !model_.is_member(call.user)) return model_.view(call.user);
    return with_seq(model_.meta(), effects);
  }

  static Result<Value> with_seq(Result<Value> read, const Effects& effects) {
    if (read) read->as<Map>()["seq"] = effects.seq.value - 1;
    return read;
  }

  Result<Value> record(const game::Game& game, Result<game::Outcome> outcome, Effects& effects) {
    if (!outcome) return outcome.error();
    if (outcome->step) {
      effects.event = pack(*outcome->step);
      roster_->stepped(game, model_.tree()["state"], outcome->step->patch, effects);
    }
    if (outcome->hook_error)
      spdlog::warn("on_leave failed: {}", to_json(outcome->hook_error->message));
    return std::move(outcome->value);
  }

  const config::Config* config_;
  const game::Catalog* games_;
  std::shared_ptr<Roster> roster_;
  game::WorldModel model_;
};

}  // namespace

game::Limits game_limits(const config::Config& config) {
  const config::Scripts& scripts = config.scripts;
  return {scripts.time_limit, scripts.memory_bytes, scripts.step_bytes, scripts.state_bytes,
          config.limits.nesting};
}

std::unique_ptr<Kind> make_world(const config::Config& config, const game::Catalog& games,
                                 std::shared_ptr<Roster> roster) {
  return std::make_unique<WorldKind>(config, games, std::move(roster));
}

}  // namespace tenure::actors
