// The table that a node runs by: every kind of actor, and the operations about nodes.
#pragma once

#include "actors/protocol/kind_table.hpp"

namespace tenure::actors {

const KindTable& all_kinds();

}  // namespace tenure::actors
