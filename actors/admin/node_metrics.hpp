// `admin.metrics`, of the gateway's own node or of another, which is asked over the links.
#pragma once

#include <memory>

#include "actors/node/node_service.hpp"
#include "actors/node/requester.hpp"

namespace tenure::actors {

// For an admin, on the gateway's thread. `done` is called once.
void ask_for_metrics(const Value& input, Requester& requester, const Requester::Done& done);

// What that node's service answers.
Answer metrics_of(const NodeName& self);

}  // namespace tenure::actors
