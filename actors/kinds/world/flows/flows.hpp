// The flows of a world's operations. With no `world`, a create or a join starts at the lobby.
#pragma once

#include "actors/node/flows/flow.hpp"

namespace tenure::actors {

void create_flow(const FlowPtr& flow);
void join_flow(const FlowPtr& flow);
void quick_match_flow(const FlowPtr& flow);
void export_world_flow(const FlowPtr& flow);
void delete_world_flow(const FlowPtr& flow);

// Joins that world, having first fetched the user's profile to it if it asks for that.
void join_world(const FlowPtr& flow, std::string world, Requester::Done done);

}  // namespace tenure::actors
