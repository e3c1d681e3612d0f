// A world's side of a queue's launch. For the world's actor.
#pragma once

#include "actors/durable/kind.hpp"
#include "actors/kinds/queue/addresses.hpp"
#include "game/world/model.hpp"

namespace tenure::actors {

// Has `create` make the world that the letter asks for, and tells the queue how that went.
void launch_world(const std::string& world, const Letter& letter, Effects& effects,
                  const std::function<Result<Value>(game::CreateOptions)>& create);

// After each step: tells the queue of a player who has taken a reserved seat.
void confirm_seat(const game::WorldModel& model, const game::Step& step, Effects& effects);

}  // namespace tenure::actors
