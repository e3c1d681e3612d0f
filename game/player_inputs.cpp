#include "game/player_inputs.hpp"

#include <limits>

#include "game/realtime/live.hpp"
#include "game/state/game_call.hpp"
#include "game/world.hpp"

namespace tenure::game {

void PlayerInputs::require_tick() const {
  if (world_->call_->transaction.policy().live->is_ticking) return;
  throw Fault(Code::script_error, "inputs can be taken only in on_tick or on_sub_step");
}

Value PlayerInputs::idle_frame(const Value& idle) {
  const Policy& policy = world_->call_->transaction.policy();
  const InputRules& rules = *policy.play->inputs;
  const bool is_wanted = idle.is_null() ? rules.idle || rules.make_idle : idle != Value(false);
  if (!is_wanted || buffer_ == nullptr || rules.buffer == 0) return {};
  Value values = idle.kind() == Value::Kind::map ? idle : rules.idle.value_or(Map{});
  if (idle.kind() != Value::Kind::map && rules.make_idle) {
    // Or the hook could ask for an idle frame in its turn.
    policy.live->is_ticking = false;
    Result<Value> made = rules.make_idle(*world_, user_, buffer_->latest());
    policy.live->is_ticking = true;
    if (!made) throw Fault(made.error().code, made.error().message);
    values = *std::move(made);
  }
  buffer_->mark_idle();
  return repair_input(rules.fields, std::move(values));
}

Array PlayerInputs::take(std::size_t most) {
  require_tick();
  return buffer_ != nullptr ? buffer_->take(most) : Array();
}

Value PlayerInputs::next(const Value& idle) {
  Array taken = take(1);
  return taken.empty() ? idle_frame(idle) : std::move(taken.front());
}

Array PlayerInputs::drain(const Value& idle) {
  Array taken = take(std::numeric_limits<std::size_t>::max());
  if (!taken.empty()) return taken;
  if (Value frame = idle_frame(idle); !frame.is_null()) taken.push_back(std::move(frame));
  return taken;
}

void PlayerInputs::consume(const std::function<bool(const Value& input)>& use, const Value& idle) {
  Value input = next(idle);
  while (!input.is_null() && use(input)) input = next(false);
}

void PlayerInputs::clear() {
  require_tick();
  if (buffer_ != nullptr) buffer_->clear();
}

Array PlayerInputs::peek() const {
  return buffer_ != nullptr ? buffer_->peek() : Array();
}

Value PlayerInputs::at(std::int64_t seq) const {
  return buffer_ != nullptr ? buffer_->at(seq) : Value();
}

Value PlayerInputs::latest() const {
  return buffer_ != nullptr ? buffer_->latest() : Value();
}

std::int64_t PlayerInputs::consumed() const {
  return buffer_ != nullptr ? buffer_->ack().consumed : 0;
}

bool PlayerInputs::was_idle() const {
  return buffer_ != nullptr && buffer_->was_idle();
}

double PlayerInputs::render_time() const {
  return buffer_ != nullptr ? buffer_->render_time() : 0;
}

double PlayerInputs::reckon_time() const {
  const auto now = static_cast<double>(world_->now());
  return buffer_ != nullptr ? buffer_->reckon_time().value_or(now) : now;
}

}  // namespace tenure::game
