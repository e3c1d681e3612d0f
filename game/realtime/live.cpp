#include "game/realtime/live.hpp"

namespace tenure::game {

InputAck stored_ack(const Value& tree, std::string_view user) {
  const Value& ack = tree["inputs"][user];
  if (ack.is_null()) return {};
  return {ack["consumed"].as<std::int64_t>(), ack["seq"].as<std::int64_t>(),
          !ack["cleared"].is_null()};
}

Pace stored_pace(const Value& tree) {
  const Value& pace = tree["clock"]["pace"];
  if (pace.is_null()) return {};
  return {pace[std::size_t{0}].as<std::int64_t>(), pace[1].as<double>()};
}

Value describe(const Timestep& timestep) {
  return Map{{"step_ms", timestep.step_ms},
             {"sub_steps", timestep.sub_steps},
             {"patch_ms", timestep.step_ms * static_cast<double>(timestep.ticks_per_patch())}};
}

InputBuffer& Live::buffer_of(const Value& tree, std::string_view user) {
  const auto held = inputs.find(user);
  if (held != inputs.end()) return held->second;
  return inputs.emplace(user, stored_ack(tree, user)).first->second;
}

}  // namespace tenure::game
