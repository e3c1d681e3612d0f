// The patch between two values. Pure.
#pragma once

#include "wire/patch.hpp"

namespace tenure::game {

// Adds to `patch` what turns `before` into `after`, both being at `path`, which is left as it was.
// It holds nothing but parts of `after` and keys of `before`.
void diff_values(const Value& before, const Value& after, Path& path, Patch& patch);

}  // namespace tenure::game
