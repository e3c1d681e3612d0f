// WorldModel: ticks and wakes.
#include <algorithm>

#include "game/host.hpp"
#include "game/world_model.hpp"

namespace tenure::game {
namespace {

constexpr double millis_per_second = 1000;

void note_failure(const Status& ran, Transaction& transaction, Outcome& outcome) {
  if (ran) return;
  if (outcome.hook_error) {
    transaction.emitted().warnings.push_back("another hook failed: " + ran.error().message);
  } else {
    outcome.hook_error = ran.error();
  }
}

}  // namespace

std::optional<Timestamp> WorldModel::tick_anchor() const {
  const auto* stored = tree()["clock"]["tick"].get_if<std::int64_t>();
  return std::max(unstored_tick_, stored != nullptr ? std::optional(*stored) : std::nullopt);
}

std::optional<Timestamp> WorldModel::tick_due(const Game& game) const {
  const double rate = game.manifest().tick_rate;
  if (rate == 0 || tree()["meta"]["status"] != "running") return std::nullopt;
  if (tree()["members"].as<Array>().empty()) return std::nullopt;
  const std::optional<Timestamp> anchor = tick_anchor();
  // The members joined before the game had `on_tick`.
  if (!anchor) return step_time(0);
  return *anchor + static_cast<Timestamp>(millis_per_second / rate);
}

std::optional<Timestamp> WorldModel::wake_due() const {
  const auto& wakes = tree()["wakes"].as<Array>();
  if (wakes.empty()) return std::nullopt;
  return wakes.front()["time"].as<std::int64_t>();
}

std::optional<Timestamp> WorldModel::alarm(const Game& game) const {
  const std::optional<Timestamp> tick = tick_due(game);
  const std::optional<Timestamp> wake = wake_due();
  const std::optional<Timestamp> due = tick && wake ? std::min(tick, wake) : std::max(tick, wake);
  if (!due) return std::nullopt;
  // Wakes that keep asking for a time in the past must leave room for commands.
  return std::max(*due, rang_at_ ? *rang_at_ + 1 : 0);
}

// Gives their names. It stops early so that a step stays near the size of one call's.
Array WorldModel::run_wakes(const Game& game, Transaction& transaction, Timestamp time,
                            Outcome& outcome) {
  Array names;
  for (auto due = wake_due(); due && *due <= time; due = wake_due()) {
    if (names.size() == max_wakes_per_step || transaction.spent_bytes() > limits_.step_bytes ||
        transaction.reached_bytes() > limits_.chunk_cache_bytes) {
      break;
    }
    const std::string name = tree()["wakes"][0]["name"].as<std::string>();
    transaction.force(PatchOp::Kind::remove, {"wakes", std::size_t{0}});
    const auto rules = [&](World& world) { return game.on_wake(world, name); };
    const Status ran = Host::hook(transaction, time, "on_wake", rules);
    names.emplace_back(name);
    note_failure(ran, transaction, outcome);
    // A failure may have used up the time limit, and so may each of the others.
    if (!ran && ran.error().code == Code::script_limit) break;
  }
  return names;
}

Outcome WorldModel::on_alarm(const Game& game, Timestamp now) {
  const Timestamp time = step_time(now);
  Transaction transaction(tree_, limits_, policy_of(game));
  Outcome outcome;
  Array woken = run_wakes(game, transaction, time, outcome);
  if (const std::optional<Timestamp> due = tick_due(game); due && *due <= time) {
    const double dt = static_cast<double>(time - tick_anchor().value_or(*due)) / millis_per_second;
    const auto rules = [&](World& world) { return game.on_tick(world, dt); };
    note_failure(Host::hook(transaction, time, "on_tick", rules), transaction, outcome);
    unstored_tick_ = time;
  }
  rang_at_ = now;
  if (!woken.empty()) {
    return conclude(transaction, {time, {}, "engine.wake", std::move(woken)}, std::move(outcome));
  }
  if (transaction.mark() > 0 || transaction.emitted().bytes > 0) {
    return conclude(transaction, {time, {}, "engine.tick"}, std::move(outcome));
  }
  outcome.warnings = std::move(transaction.emitted().warnings);
  return outcome;
}

}  // namespace tenure::game
