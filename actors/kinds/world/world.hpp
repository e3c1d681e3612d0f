// The world actor. Its operations and letters are rows in world.cpp, served by the parts of
// parts.hpp under the rules of game/world/model.hpp.
#pragma once

#include "actors/protocol/kind_table.hpp"

namespace tenure::actors {

const KindSpec* world_kind();

}  // namespace tenure::actors
