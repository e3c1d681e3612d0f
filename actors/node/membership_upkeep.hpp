// The changes of the membership that need no operator: a node has been away for too long, has come
// back, or has finished leaving. Every node looks for them, and they are safe to make twice. For
// the node actor's thread.
#pragma once

#include <atomic>
#include <set>

#include "actors/node/node_messages.hpp"

namespace tenure::actors {

class MembershipUpkeep {
 public:
  MembershipUpkeep(const storage::ShardSet& shards, Millis rebuild_after,
                   std::function<void(Amend)> amend, std::function<void()> removed)
      : shards_(&shards),
        rebuild_after_(rebuild_after),
        amend_(std::move(amend)),
        removed_(std::move(removed)) {}

  // Call it about twice a second. `alive` has the nodes with a liveness key.
  void look(const std::set<NodeName>& alive);

 private:
  bool is_overdue(const replication::NodeEntry& node);
  bool is_mentioned(const NodeName& node) const;
  void ask(replication::Amendment amendment, std::string news);

  const storage::ShardSet* shards_;
  Millis rebuild_after_;
  std::function<void(Amend)> amend_;
  std::function<void()> removed_;
  // Of the members that this node has no link to.
  std::map<NodeName, Millis> away_since_;
  std::optional<Millis> removed_at_;
  // An amendment is under way. The coordinator's thread clears it.
  std::shared_ptr<std::atomic<bool>> asking_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace tenure::actors
