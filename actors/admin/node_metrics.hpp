// `admin.metrics`, of the gateway's own node or of another, which is asked over the links.
#pragma once

#include <memory>

#include "actors/node/flows/flow.hpp"
#include "actors/node/node_service.hpp"

namespace tenure::actors {

void ask_for_metrics(const FlowPtr& flow);

// What that node's service answers.
Answer metrics_of(const NodeName& self);

}  // namespace tenure::actors
