// admin.export_user and admin.delete_user: each searches all shards for the user, and then asks the
// actors that it has found.
#pragma once

#include "actors/node/flows/flow.hpp"

namespace tenure::actors {

void export_user_flow(const FlowPtr& flow);
void delete_user_flow(const FlowPtr& flow);

}  // namespace tenure::actors
