#include "actors/admin/operations.hpp"

#include "actors/admin/moves.hpp"
#include "actors/admin/node_metrics.hpp"
#include "actors/admin/status.hpp"
#include "actors/admin/stores/store_admin.hpp"

namespace tenure::actors {
namespace {

template <FlowStart Start>
void once_joined(const FlowPtr& flow) {
  if (!flow->cluster().shards.empty()) return Start(flow);
  flow->done(
      Error{Code::unavailable, "node " + flow->node() + " has not yet read the leases from etcd"});
}

}  // namespace

std::vector<Operation> node_operations() {
  using enum Mode;
  constexpr Access admin = Access::admin;
  return {
      {"admin.status", read, admin, once_joined<tell_status>},
      {"admin.locate", read, admin, once_joined<locate_world>},
      {"admin.metrics", read, admin, ask_for_metrics},
      {"admin.drain", write, admin, once_joined<drain_node>},
      {"admin.move", write, admin, once_joined<move_shard>},
      {"admin.remove", write, admin, once_joined<remove_node>},
      {"admin.worlds", read, admin, once_joined<list_all_worlds>},
      {"admin.pin.cluster", read, admin, once_joined<cut_cluster>},
      {"admin.pin.shard", read, admin, once_joined<pin_copies>},
      {"admin.pin.read", read, admin, once_joined<use_pin<StoreOrder::Kind::read>>},
      {"admin.pin.digest", read, admin, once_joined<use_pin<StoreOrder::Kind::digest>>},
      {"admin.pin.keep", read, admin, once_joined<use_pin<StoreOrder::Kind::keep>>},
      {"admin.pin.drop", read, admin, once_joined<use_pin<StoreOrder::Kind::drop>>},
  };
}

}  // namespace tenure::actors
