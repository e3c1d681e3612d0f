// admin.failures: asks the index for the worlds that have any, and then those worlds.
#pragma once

#include "actors/node/flows/flow.hpp"

namespace tenure::actors {

void list_failures_flow(const FlowPtr& flow);

}  // namespace tenure::actors
