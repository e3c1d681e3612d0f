// WorldModel: ticks, at a variable or a fixed timestep, and the inputs that they take.
#include <algorithm>
#include <cmath>

#include "game/world/host.hpp"
#include "game/world/model.hpp"
#include "game/world/referee.hpp"
#include "wire/text.hpp"

namespace tenure::game {
namespace {

constexpr double millis_per_second = 1000;

Status tick_once(const Game& game, World& world) {
  const Timestep& timestep = *game.play().timestep;
  const double dt = timestep.step_ms / millis_per_second;
  Status ran = game.on_tick(world, dt);
  for (std::size_t slice = 0; timestep.on_sub_step && slice < timestep.sub_steps; ++slice) {
    if (!ran || Host::refusal(world)) break;
    ran = timestep.on_sub_step(world, dt / static_cast<double>(timestep.sub_steps));
  }
  return ran;
}

}  // namespace

std::optional<Timestamp> WorldModel::tick_anchor() const {
  const auto* stored = tree()["clock"]["tick"].get_if<std::int64_t>();
  return std::max(unstored_tick_, stored != nullptr ? std::optional(*stored) : std::nullopt);
}

bool WorldModel::is_ticking(const Game& game) const {
  if (game.manifest().tick_rate == 0 || tree()["meta"]["status"] != "running") return false;
  if (tree()["members"].as<Array>().empty() || is_paused(game)) return false;
  return !game.play().match || tree()["public"]["match"]["phase"] != "lobby";
}

// The anchor is when the world last began to tick, so no ticks are owed for the time before it.
Pace WorldModel::pace(const Timestep& timestep) const {
  Pace next = live_ && live_->pace ? *live_->pace : stored_pace(tree());
  const Timestamp anchor = tick_anchor().value_or(0);
  next.due = std::max(next.due, static_cast<double>(anchor) + timestep.step_ms);
  return next;
}

void WorldModel::resume_ticks(const Game& game, Timestamp ended_at, Timestamp now) {
  const Timestamp anchor = tick_anchor().value_or(now);
  unstored_tick_ = game.play().timestep ? now : std::min(now, anchor + (now - ended_at));
}

std::optional<Timestamp> WorldModel::tick_due(const Game& game) const {
  if (!is_ticking(game)) return std::nullopt;
  const Timestamp due = next_tick(game);
  return due <= ticks_end_ ? std::optional(due) : std::nullopt;
}

Timestamp WorldModel::next_tick(const Game& game) const {
  if (const auto& timestep = game.play().timestep) {
    return static_cast<Timestamp>(std::ceil(pace(*timestep).due));
  }
  const std::optional<Timestamp> anchor = tick_anchor();
  // The members joined before the game had `on_tick`.
  if (!anchor) return step_time(0);
  return *anchor + static_cast<Timestamp>(millis_per_second / game.manifest().tick_rate);
}

void WorldModel::run_ticks(const Game& game, Transaction& transaction, Timestamp time,
                           Outcome& outcome) {
  const std::optional<Timestamp> due = tick_due(game);
  if (!due || *due > time) return;
  if (game.play().timestep) return run_fixed_ticks(game, transaction, time, outcome);
  const double dt = static_cast<double>(time - tick_anchor().value_or(*due)) / millis_per_second;
  const auto rules = [&](World& world) { return game.on_tick(world, dt); };
  note_failure(Host::hook(transaction, time, "on_tick", rules), outcome);
  Referee(game, transaction, time, outcome).judge();
  unstored_tick_ = time;
}

void WorldModel::run_fixed_ticks(const Game& game, Transaction& transaction, Timestamp time,
                                 Outcome& outcome) {
  const Timestep& timestep = *game.play().timestep;
  Pace& next = live_->pace.emplace(pace(timestep));
  const std::int64_t frame = next.ticks / timestep.ticks_per_patch();
  const auto now = static_cast<double>(time);
  outcome.ticks_due = 1 + static_cast<std::size_t>((now - next.due) / timestep.step_ms);
  for (std::size_t run = 0; run < timestep.catch_up && next.due <= now && is_ticking(game); ++run) {
    next = {next.ticks + 1, next.due + timestep.step_ms};
    live_->is_ticking = true;
    const Status ran = Host::hook(transaction, time, "on_tick",
                                  [&](World& world) { return tick_once(game, world); });
    live_->is_ticking = false;
    note_failure(ran, outcome);
    Referee(game, transaction, time, outcome).judge();
    if (!ran || transaction.spent_bytes() > limits_.step_bytes) break;
  }
  if (next.due <= now) next.due = now + timestep.step_ms;

  // Also after a tick that failed: an input that makes it fail must not be taken again and again.
  for (const auto& [user, buffer] : live_->inputs) {
    const InputAck& ack = buffer.ack();
    if (ack == stored_ack(tree(), user) || !is_member(user)) continue;
    Map stored{{"consumed", ack.consumed}, {"seq", ack.seq}};
    if (ack.cleared) stored.emplace("cleared", true);
    transaction.force(PatchOp::Kind::add, {"inputs", user}, std::move(stored));
  }
  outcome.ends_frame = next.ticks / timestep.ticks_per_patch() != frame;
  if (const auto& rewind = game.play().rewind; rewind && outcome.ends_frame) {
    const double interval = timestep.step_ms * static_cast<double>(timestep.ticks_per_patch());
    live_->rewind.record(*rewind, Millis(std::lround(interval)), tree()["state"], time);
  }
}

void WorldModel::store_ticks(Transaction& transaction) {
  if (const auto anchor = unstored_tick_ ? tick_anchor() : std::nullopt) {
    transaction.force(PatchOp::Kind::add, {"clock", "tick"}, *anchor);
    unstored_tick_.reset();
  }
  if (live_ && live_->pace) {
    transaction.force(PatchOp::Kind::add, {"clock", "pace"},
                      Array{live_->pace->ticks, live_->pace->due});
    live_->pace.reset();
  }
}

Result<Outcome> WorldModel::add_inputs(const Game& game, const UserId& user,
                                       std::vector<InputFrame> frames) {
  if (const Status status = check_game(game); !status) return status.error();
  if (!is_member(user)) return not_member(user);
  if (!game.play().inputs) {
    return Error{Code::bad_request,
                 "the game " + quote(game_id()) + " takes no inputs; send it commands"};
  }
  const InputRules& rules = *game.play().inputs;
  InputBuffer& buffer = policy_of(game).live->buffer_of(tree(), user);
  Outcome outcome;
  for (InputFrame& frame : frames) {
    if (!buffer.accepts(frame)) continue;
    frame.input = repair_input(rules.fields, std::move(frame.input));
    if (rules.sanitize) {
      Result<Value> clean = ask(
          game, "sanitize", [&](World& world) { return rules.sanitize(world, user, frame.input); });
      if (clean && (clean->kind() != Value::Kind::map || weight_of(*clean) > max_input_bytes)) {
        clean = Error{Code::script_error, "inputs.sanitize must return a table of at most 1 KiB"};
      }
      if (!clean) outcome.hook_error = clean.error();
      frame.input = clean ? *std::move(clean) : repair_input(rules.fields, {});
    }
    buffer.push(std::move(frame), rules.buffer);
    // It may have used up the time limit, and so may each of the others.
    if (outcome.hook_error && outcome.hook_error->code == Code::script_limit) break;
  }
  return outcome;
}

void WorldModel::drop_inputs(std::string_view user) {
  if (!live_) return;
  if (const auto held = live_->inputs.find(user); held != live_->inputs.end()) held->second.drop();
}

}  // namespace tenure::game
