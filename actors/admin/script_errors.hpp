// What becomes of each failure of a game's rules in this process: it is counted, logged at a
// bounded rate, and the last of each hook is kept for the console. Safe from any thread.
#pragma once

#include "wire/value.hpp"

namespace tenure::actors {

void watch_script_errors();
// {game, hook, count, world, code, error, traceback, at} for each hook that has failed.
Array last_script_errors();

}  // namespace tenure::actors
