// Loads games written in Lua 5.4. The only header of this folder that others include.
#pragma once

#include "game/code/catalog.hpp"

namespace tenure::game::lua {

// Gets each line that a script prints, on the thread that runs the script. `source` is "file:line".
// `text` has no control characters, and a call prints at most 32 lines of 1 KiB.
using Log = std::function<void(std::string_view source, std::string_view text)>;

// `limits` bound the run of a file's top level. A call runs under the limits of its world.
ScriptLoader loader(const Limits& limits, Log log);
BundleLoader bundle_loader(const Limits& limits, Log log);

}  // namespace tenure::game::lua
