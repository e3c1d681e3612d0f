// Lists a user's sessions and, if asked to, checks each against its world.
#pragma once

#include "actors/node/flows/flow.hpp"

namespace tenure::actors {

void list_sessions_flow(const FlowPtr& flow);

}  // namespace tenure::actors
