#include "actors/admin/moves.hpp"

#include "wire/fields.hpp"
#include "wire/msgpack.hpp"
#include "wire/text.hpp"

namespace tenure::actors {
namespace {

using replication::Membership;
using replication::NodeEntry;

constexpr std::size_t sound_etcd_members = 3;

struct MoveOrder {
  replication::Amendment amendment;
  Map result;
};

// Two members of etcd survive no loss. A dead one cannot be replaced before it is removed.
replication::Amendment removal_of(const NodeName& node, bool is_up) {
  return [node, is_up](Membership& membership) -> Status {
    if (Status left = replication::amendments::leave(node, true)(membership); !left) return left;
    const auto members = std::ranges::count_if(membership.nodes, [](const NodeEntry& entry) {
      return entry.state == NodeEntry::State::active && !entry.etcd.empty();
    });
    if (!is_up || membership.find(node)->etcd.empty() ||
        static_cast<std::size_t>(members) >= sound_etcd_members) {
      return {};
    }
    return Error{Code::bad_request,
                 "node " + quote(node) +
                     " runs a member of the managed etcd, which needs three; first start another "
                     "node with a config in which it has this node's place among the first three"};
  };
}

bool has_slow_disk(const ClusterView& view, const NodeName& node) {
  const auto disk = view.disks.find(node);
  return disk != view.disks.end() && disk->second.slow;
}

// A pin to a node that cannot take the shard would move nothing now, and surprise someone later.
replication::Amendment pin_within_reach(ShardId shard, const NodeName& node,
                                        const ClusterView& view) {
  const char* obstacle = nullptr;
  if (has_slow_disk(view, node))
    obstacle = " has a slow disk, and takes no shard until it keeps up";
  if (!view.is_up(node)) obstacle = " is down; start it first";
  return [shard, node, obstacle](Membership& membership) -> Status {
    Status pinned = replication::amendments::pin(shard, node)(membership);
    if (!pinned || obstacle == nullptr) return pinned;
    return Error{Code::bad_request, "node " + quote(node) + obstacle};
  };
}

Result<MoveOrder> read_shard_order(const Value& input, const config::Limits& limits,
                                   const ClusterView& view) {
  Fields fields(input);
  const bool undo = fields.optional_flag("undo").value_or(false);
  const auto number = fields.optional_integer("shard", 0, std::ssize(view.shards) - 1);
  const std::string world = number ? "" : fields.id("world", limits.id_bytes);
  if (number && fields.has("world")) fields.reject("world", R"(cannot go with "shard")");
  const NodeName node = undo ? "" : fields.id("node", limits.id_bytes);
  if (undo && fields.has("node")) fields.reject("node", R"(cannot go with "undo")");
  if (const Status read = fields.status(); !read) return read.error();

  const ShardId shard =
      number ? ShardId{static_cast<std::uint16_t>(*number)} : shard_of(world, view.shards.size());
  if (undo) {
    return MoveOrder{replication::amendments::pin(shard, ""),
                     {{"shard", shard.value}, {"node", Value()}}};
  }
  return MoveOrder{pin_within_reach(shard, node, view), {{"shard", shard.value}, {"node", node}}};
}

void carry_out(const FlowPtr& flow, Result<MoveOrder> order) {
  if (!order) return flow->done(order.error());
  if (!flow->cluster().membership) {
    return flow->done(Error{Code::bad_request, "node " + quote(flow->node()) +
                                                   " runs alone, so its shards have nowhere to go; "
                                                   "grow it into a cluster first"});
  }
  flow->host.amend(std::move(order->amendment),
                   [flow, result = order->result](const Status& amended) {
                     flow->done(amended ? Answer(to_msgpack(result)) : amended.error());
                   });
}

// `order_for` takes the request's `node` and `undo`.
void change_node(const FlowPtr& flow, const auto& order_for) {
  Fields fields(flow->call.input);
  const bool undo = fields.optional_flag("undo").value_or(false);
  const NodeName node = fields.id("node", flow->host.config.limits.id_bytes);
  if (const Status read = fields.status(); !read) return flow->done(read.error());
  carry_out(flow, order_for(node, undo));
}

}  // namespace

void drain_node(const FlowPtr& flow) {
  change_node(flow, [](const NodeName& node, bool undo) {
    return MoveOrder{replication::amendments::drain(node, !undo),
                     {{"node", node}, {"drained", !undo}}};
  });
}

void move_shard(const FlowPtr& flow) {
  carry_out(flow, read_shard_order(flow->call.input, flow->host.config.limits, flow->cluster()));
}

void remove_node(const FlowPtr& flow) {
  change_node(flow, [&](const NodeName& node, bool undo) {
    return MoveOrder{undo ? replication::amendments::leave(node, false)
                          : removal_of(node, flow->cluster().is_up(node)),
                     {{"node", node}, {"leaving", !undo}}};
  });
}

std::vector<NodeEntry> members_of(const config::Config& config, const ClusterView& view) {
  if (!view.membership) {
    const config::Node& self = config.nodes.front();
    return {{.name = self.name, .zone = self.zone, .gateway = self.gateway.to_string()}};
  }
  std::vector<NodeEntry> members = view.membership->nodes;
  std::erase_if(members, [](const NodeEntry& n) { return n.state == NodeEntry::State::removed; });
  return members;
}

const std::vector<NodeName>& planned_for(const ClusterView& view, std::size_t shard) {
  return view.membership ? view.membership->plan.at(shard) : view.shards.at(shard).record.wanted;
}

Array moves_in_progress(const ClusterView& view) {
  Array moves;
  for (std::size_t shard = 0; view.membership && shard < view.shards.size(); ++shard) {
    const replication::Record& record = view.shards[shard].record;
    // Only its owner moves a shard.
    if (!view.is_up(record.owner)) continue;
    const std::vector<NodeName>& planned = planned_for(view, shard);
    Array adding;
    Array dropping;
    Value heir;
    for (const NodeName& node : planned) {
      if (!view.is_up(node) || has_slow_disk(view, node)) continue;
      if (std::ranges::count(record.in_sync, node, &replication::Member::node) == 0) {
        adding.emplace_back(node);
      }
      if (heir.is_null() && !view.membership->find(node)->drained) heir = node;
    }
    for (const replication::Member& member : record.in_sync) {
      if (std::ranges::count(planned, member.node) == 0) dropping.emplace_back(member.node);
    }
    // An owner that need not go gives the shard to none but the preferred one.
    const NodeEntry* owner = view.membership->find(record.owner);
    const bool stays = owner != nullptr && !owner->drained &&
                       std::ranges::count(planned, record.owner) > 0 &&
                       heir != Value(planned.front());
    if (stays || heir == Value(record.owner)) heir = {};
    if (adding.empty() && dropping.empty() && heir.is_null()) continue;
    moves.emplace_back(Map{{"shard", shard},
                           {"adding", std::move(adding)},
                           {"dropping", std::move(dropping)},
                           {"next_owner", std::move(heir)}});
  }
  return moves;
}

}  // namespace tenure::actors
