#include "storage/replication/takeover.hpp"

#include "storage/replication/mutation.hpp"

namespace tenure::replication {
namespace {

bool needs_owner(const Environment& env, const Record& record) {
  const auto owner = std::ranges::find(record.in_sync, record.owner, &Member::node);
  if (owner == record.in_sync.end() || *owner == env.self || env.lost(*owner)) return true;
  // An owner that is cut off from the coordinator could not drop a dead copy.
  return env.alive && !env.peer(record.owner).alive;
}

// The first record lists the wanted nodes that are up: an empty log is in sync with an empty log.
std::optional<Claim> first_claim(const Environment& env, ShardId shard) {
  Claim first{{Epoch{1}, env.self.node}};
  first.record.wanted = env.membership ? env.membership->plan.at(shard.value)
                                       : placement(shard, env.nodes, env.settings.copies);
  if (env.membership) first.record.planned = env.membership->revision;
  bool ahead_of_self = true;
  for (const NodeName& node : first.record.wanted) {
    if (node == env.self.node) {
      ahead_of_self = false;
      first.record.in_sync.push_back(env.self);
    } else if (env.peer(node).linked) {
      first.record.in_sync.push_back({node, env.peer(node).store});
    }
    if (ahead_of_self) first.delay += env.settings.start_grace;
  }
  if (ahead_of_self || first.record.in_sync.size() < env.settings.min_copies) return std::nullopt;
  return first;
}

}  // namespace

std::vector<NodeName> placement(ShardId shard, const std::vector<NodeName>& nodes,
                                std::size_t copies) {
  const std::size_t first = shard.value % nodes.size();
  const std::size_t lap = shard.value / nodes.size();
  std::vector<NodeName> wanted{nodes[first]};
  for (std::size_t i = 0; wanted.size() < std::min(copies, nodes.size()); ++i) {
    wanted.push_back(nodes[(first + 1 + (lap + i) % (nodes.size() - 1)) % nodes.size()]);
  }
  return wanted;
}

bool may_own(const Environment& env, const Record& record) {
  if (mutated(Mutation::take_over_out_of_sync)) return true;
  if (mutated(Mutation::ignore_store_id)) {
    return std::ranges::count(record.in_sync, env.self.node, &Member::node) > 0;
  }
  return record.lists(env.self);
}

std::optional<Claim> claim(const Environment& env, const Lease& lease, bool current) {
  const Record& record = lease.record;
  const bool is_first = record.epoch == Epoch{0};
  if (env.draining || (!is_first && (!needs_owner(env, record) || !may_own(env, record)))) {
    return std::nullopt;
  }
  const bool alone = std::ranges::none_of(env.peers, [](const auto& p) { return p.second.linked; });
  if (alone && env.nodes.size() > 1) return std::nullopt;
  if (is_first) return first_claim(env, lease.shard);

  Claim takeover{record};
  takeover.record.epoch = record.epoch.next();
  takeover.record.owner = env.self.node;
  if (record.owner == env.self.node) return takeover;

  // A node that would need an inquiry lets the others go first.
  const Millis step = env.settings.takeover_step;
  if (!current) takeover.delay += 2 * step;
  // A drained or slow node is the last resort.
  if (!env.fit_to_own(env.self.node)) takeover.delay += (2 + std::ssize(record.wanted)) * step;
  for (const NodeName& node : record.wanted) {
    if (node == env.self.node) break;
    if (node != record.owner && env.fit_to_own(node) &&
        record.lists({node, env.peer(node).store})) {
      takeover.delay += step;
    }
  }
  // The same for every shard of this boot, so that their proposals travel together.
  const Millis jitter(static_cast<Millis::rep>(env.boot.value % 1024) * step.count() / 4096);
  if (takeover.delay > Millis{0}) takeover.delay += jitter;
  return takeover;
}

}  // namespace tenure::replication
