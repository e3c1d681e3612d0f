#include "actors/node/membership_upkeep.hpp"

#include <spdlog/spdlog.h>

namespace tenure::actors {
namespace {

// A removed node answers for this long, so that whoever is watching through it sees the end.
constexpr Millis farewell_time{2000};

}  // namespace

void MembershipUpkeep::look(const std::set<NodeName>& alive) {
  namespace amendments = replication::amendments;
  const replication::Environment& env = shards_->env();
  if (!env.membership) return;
  if (env.membership->find(env.self.node) == nullptr) {
    if (!removed_at_) {
      spdlog::info("this node has been removed from the cluster, and holds no data; it will stop");
      removed_at_ = env.now;
    }
    if (removed_ && env.now - *removed_at_ >= farewell_time) std::exchange(removed_, {})();
    return;
  }
  std::erase_if(away_since_, [&](const auto& away) {
    return env.peer(away.first).linked || env.membership->find(away.first) == nullptr;
  });
  for (const replication::NodeEntry& node : env.membership->nodes) {
    if (node.state == replication::NodeEntry::State::removed) continue;
    const bool has_key = alive.contains(node.name);
    if (node.state == replication::NodeEntry::State::leaving && !is_mentioned(node.name)) {
      ask(amendments::finish_leaving(node.name), "node " + node.name + " has been removed");
    } else if (node.name == env.self.node) {
      if (node.gone && has_key) ask(amendments::mark_gone(node.name, false), "this node is back");
    } else if (is_overdue(node) && !has_key && alive.contains(env.self.node)) {
      ask(amendments::mark_gone(node.name, true),
          "node " + node.name +
              " has been away for timing.rebuild_after; any node with no copy of its shards "
              "takes its place");
    }
  }
}

bool MembershipUpkeep::is_overdue(const replication::NodeEntry& node) {
  const replication::Environment& env = shards_->env();
  if (node.gone || env.peer(node.name).linked) {
    away_since_.erase(node.name);
    return false;
  }
  return env.now - away_since_.try_emplace(node.name, env.now).first->second >= rebuild_after_;
}

bool MembershipUpkeep::is_mentioned(const NodeName& node) const {
  for (ShardId shard; shard.value < shards_->size(); shard = shard.next()) {
    if (shards_->replica(shard).lease().record.mentions(node)) return true;
  }
  return false;
}

void MembershipUpkeep::ask(replication::Amendment amendment, std::string news) {
  if (asking_->exchange(true)) return;
  amend_({std::move(amendment), [asking = asking_, line = std::move(news)](const auto& outcome) {
            if (outcome) spdlog::info("{}", line);
            *asking = false;
          }});
}

}  // namespace tenure::actors
