// The flows of a profile's operations, which must allow for its loan.
#pragma once

#include "actors/node/flows/flow.hpp"

namespace tenure::actors {

// Asks the world that has the profile, if one has.
void read_profile_flow(const FlowPtr& flow);
// Sends the call again while the profile has not come back.
void insist_flow(const FlowPtr& flow);

}  // namespace tenure::actors
