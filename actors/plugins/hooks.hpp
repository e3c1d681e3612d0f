// Which of the seven hooks a step calls for.
#pragma once

#include <bitset>

#include "game/plugin.hpp"
#include "game/state/step.hpp"

namespace tenure::actors {

// By the number of the game::Hook.
using HookSet = std::bitset<game::hook_names.size()>;

HookSet hook_set(const std::vector<game::Hook>& hooks);
HookSet hooks_of(const game::Step& step);

// Of the step `seq`, which has made `tree`. It has no state.
game::HookContext hook_context(const Value& tree, const game::Step& step, Seq seq);

}  // namespace tenure::actors
