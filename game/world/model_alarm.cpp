// WorldModel: the alarm, which stands for wakes, a match's deadline and ticks.
#include <algorithm>

#include "game/world/model.hpp"
#include "game/world/referee.hpp"

namespace tenure::game {

bool WorldModel::is_paused(const Game& game) const {
  return game.play().match && tree()["public"]["match"]["paused"] == Value(true);
}

std::optional<Timestamp> WorldModel::wake_due(const Game& game) const {
  const auto& wakes = tree()["wakes"].as<Array>();
  if (wakes.empty() || is_paused(game)) return std::nullopt;
  return wakes.front()["time"].as<std::int64_t>();
}

std::optional<Timestamp> WorldModel::deadline(const Game& game) const {
  if (!game.play().match) return std::nullopt;
  const auto* due = tree()["public"]["match"]["deadline"].get_if<std::int64_t>();
  return due != nullptr ? std::optional(*due) : std::nullopt;
}

std::optional<Timestamp> WorldModel::alarm(const Game& game) const {
  std::optional<Timestamp> due;
  for (const std::optional<Timestamp> other : {tick_due(game), wake_due(game), deadline(game)}) {
    if (other && (!due || *other < *due)) due = other;
  }
  if (!due) return std::nullopt;
  // Wakes that keep asking for a time in the past must leave room for commands.
  return std::max(*due, rang_at_ ? *rang_at_ + 1 : 0);
}

// Gives the wakes' names. It stops early so that a step stays near the size of one call's.
Array WorldModel::run_wakes(const Game& game, Transaction& transaction, Timestamp time,
                            Outcome& outcome) {
  Referee referee(game, transaction, time, outcome);
  Array names;
  bool has_timed_out = false;
  while (names.size() < max_wakes_per_step && transaction.spent_bytes() <= limits_.step_bytes &&
         transaction.reached_bytes() <= limits_.chunk_cache_bytes) {
    const Timestamp wake = wake_due(game).value_or(time + 1);
    const Timestamp turn = has_timed_out ? time + 1 : deadline(game).value_or(time + 1);
    if (std::min(wake, turn) > time) break;
    if (turn < wake) {
      referee.time_out();
      has_timed_out = true;
      continue;
    }
    const std::string name = tree()["wakes"][0]["name"].as<std::string>();
    transaction.force(PatchOp::Kind::remove, {"wakes", std::size_t{0}});
    const Status ran = referee.wake(name);
    names.emplace_back(name);
    note_failure(ran, outcome);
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
  const bool has_timed_out = transaction.mark() > 0;
  run_ticks(game, transaction, time, outcome);
  rang_at_ = now;
  if (!woken.empty()) {
    return conclude(transaction, {time, {}, "engine.wake", std::move(woken)}, std::move(outcome));
  }
  if (transaction.mark() > 0 || transaction.emitted().bytes > 0) {
    return conclude(transaction, {time, {}, has_timed_out ? "engine.timeout" : "engine.tick"},
                    std::move(outcome));
  }
  return outcome;
}

}  // namespace tenure::game
