// The operations that are about nodes, and go to no actor.
#pragma once

#include "actors/protocol/operation.hpp"

namespace tenure::actors {

std::vector<Operation> node_operations();

}  // namespace tenure::actors
