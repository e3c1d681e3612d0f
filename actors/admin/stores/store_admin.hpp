// The admin operations that read the nodes' stores: `admin.worlds`, and the `admin.pin.*` under
// `tenure backup` and `tenure verify`. On the gateway's thread. The gateway keeps nothing between
// two of them.
#pragma once

#include "actors/admin/stores/orders.hpp"
#include "actors/node/flows/flow.hpp"

namespace tenure::actors {

void list_all_worlds(const FlowPtr& flow);
void cut_cluster(const FlowPtr& flow);
void pin_copies(const FlowPtr& flow);

void order_pin(StoreOrder::Kind kind, const FlowPtr& flow);
template <StoreOrder::Kind Order>
void use_pin(const FlowPtr& flow) {
  order_pin(Order, flow);
}

}  // namespace tenure::actors
