// A C++ game whose rules a test swaps as it goes, and a world of it with its storage.
#pragma once

#include "game/world/model.hpp"
#include "tests/support/printing.hpp"
#include "wire/record.hpp"

namespace tenure::game {

class Puppet : public Game {
 public:
  explicit Puppet(std::size_t slots = 2, std::string id = "puppet") : Game(std::move(id), slots) {
    add_command("run", [this](World& world, const UserId&, const Value&) { return rules(world); });
  }
  using Game::add_command;
  using Game::set_chunk_size;
  using Game::set_connections;
  using Game::set_save;
  using Game::set_tick_rate;

  Status init(World& world, const Value& config) const override {
    world.state().set(config);
    return hook(world, "init");
  }
  Result<Scope> join_scope(World& /*world*/, const UserId& /*user*/,
                           bool /*is_new*/) const override {
    return joining_scope;
  }
  Status on_join(World& world, const UserId& user, bool /*is_new*/) const override {
    return hook(world, user);
  }
  Status on_leave(World& world, const UserId& user) const override { return hook(world, user); }
  Status on_tick(World& world, double dt) const override { return tick(world, dt); }
  Status on_wake(World& world, const std::string& name) const override { return wake(world, name); }

  std::function<Result<Value>(World&)> rules;
  std::function<Status(World&, const UserId&)> hook = [](World&, const UserId&) {
    return Status();
  };
  Scope joining_scope;
  std::function<Status(World&, double)> tick = [](World&, double) { return Status(); };
  std::function<Status(World&, const std::string&)> wake;
};

// What the owner of a model stores. It must outlive the models that it gives.
struct Disk {
  ChunkLoader loader() {
    return [this](std::string_view key) -> Result<std::optional<std::string>> {
      ++loads;
      const auto found = chunks.find(std::string(key));
      return found == chunks.end() ? std::nullopt : std::optional(found->second);
    };
  }

  Outcome commit(WorldModel& model, Outcome outcome) {
    if (outcome.step) log.push_back(pack(*outcome.step));
    if (outcome.drop_chunks) chunks.clear();
    if (outcome.drop_chunks || model.needs_snapshot()) snapshot(model);
    return outcome;
  }

  // Also checks the model's estimate of the snapshot's size.
  void snapshot(WorldModel& model) {
    const std::size_t estimate = model.changed_bytes();
    std::size_t weight = 0;
    for (const Part& part : model.take_changed_parts()) {
      weight += part.name.size() + (part.bytes ? weight_of(must(from_msgpack(*part.bytes))) : 0);
      auto& table = part.is_chunk ? chunks : parts;
      table.erase(part.name);
      if (part.bytes) table[part.name] = *part.bytes;
    }
    REQUIRE(estimate == weight);
    log.clear();
  }

  WorldModel recover(const Limits& limits = {}) {
    WorldModel model(limits, loader());
    for (const auto& [name, bytes] : parts) must(model.restore(name, bytes));
    for (const std::string& entry : log) must(model.fold(must(unpack<Step>(entry))));
    return model;
  }

  std::map<std::string, std::string> parts;
  std::map<std::string, std::string> chunks;
  std::vector<std::string> log;
  std::size_t loads = 0;
};

// The world "w", created at time 100 and with no members, every step of which is stored.
struct StoredWorld {
  explicit StoredWorld(Save save = Save::chunks, const Limits& bounds = {}, std::size_t slots = 4)
      : game(slots), limits(bounds), model(limits, disk.loader()) {
    game.set_save(save);
    keep(model.create(game, {.id = {"w"}}, now, 7));
  }

  Outcome keep(Result<Outcome> outcome) { return disk.commit(model, must(std::move(outcome))); }
  Outcome join(const UserId& user) { return keep(model.join(game, user, "", now)); }
  Outcome leave(const UserId& user) { return keep(model.leave(game, user, now)); }
  Outcome lend(Loan loan) { return keep(model.accept_loan(&game, std::move(loan), now)); }
  Outcome ring(Timestamp time) { return keep(model.on_alarm(game, now = time)); }
  void restart() { model = disk.recover(limits); }

  // As "ada".
  Result<Outcome> run(const std::function<void(World&)>& body, const Authority& authority = {}) {
    game.rules = [&](World& world) {
      body(world);
      return Value();
    };
    Result<Outcome> outcome = model.command(game, "ada", "run", {}, now, authority);
    return outcome ? keep(std::move(outcome)) : outcome;
  }

  Puppet game;
  Limits limits;
  Disk disk;
  WorldModel model;
  Timestamp now = 100;
};

}  // namespace tenure::game
