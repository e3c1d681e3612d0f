// Makes a Game of a script in any language. `limits` bound the run of a file's top level.
#pragma once

#include "game/code/catalog.hpp"
#include "game/script/vm.hpp"

namespace tenure::game::script {

ScriptLoader loader(Language language, const Limits& limits, Log log);
BundleLoader bundle_loader(Language language, const Limits& limits, Log log);

}  // namespace tenure::game::script
