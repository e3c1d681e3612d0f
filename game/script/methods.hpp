// The methods of `world` and of a player's inputs, for every language. A host binds each row by its
// name. A method reports a misuse by throwing Fault, which the host raises at the script's line.
#pragma once

#include <span>

#include "game/world.hpp"

namespace tenure::game::script {

// One call of a method, as its host sees it. Arguments count from 0, and the object is not one.
class MethodCall {
 public:
  enum class Type { absent, text, number, other };

  virtual ~MethodCall() = default;

  virtual int count() const = 0;
  virtual Type type(int index) const = 0;
  // Nothing unless it is a number with an integer's value.
  virtual std::optional<std::int64_t> exact_integer(int index) const = 0;
  // These convert as the language does, or raise its own error. The text lasts for the call.
  virtual std::string_view text(int index) = 0;
  virtual double number(int index) = 0;
  virtual std::int64_t integer(int index) = 0;
  // A copy. Null if it is absent.
  virtual Value value(int index) = 0;

  // Each adds a result.
  virtual void give(const Value& result) = 0;
  // The same as `give`, without the cost of a Value.
  virtual void give_text(std::string_view text) = 0;
  // An object that has `input_methods` for this user.
  virtual void give_inputs(std::string_view user) = 0;
};

template <class Object>
struct Method {
  const char* name;
  void (*run)(Object& object, MethodCall& call);
};

std::span<const Method<World>> world_methods();
std::span<const Method<PlayerInputs>> input_methods();

// `random` and `next`, on which a host builds its language's own randomness and iteration.
void world_random(World& world, MethodCall& call);
void inputs_next(PlayerInputs& inputs, MethodCall& call);

}  // namespace tenure::game::script
