// Keeps a node's DiskStatus, and tells the log of what its store has found and mended. For the node
// actor's thread.
#pragma once

#include "actors/node/disk/sync_judge.hpp"
#include "actors/node/health.hpp"
#include "actors/protocol/kind_table.hpp"

namespace tenure::actors {

class DiskHealth {
 public:
  DiskHealth(storage::ShardSet& shards, const KindTable& kinds);

  const DiskStatus& status() const { return status_; }
  void note_sync(std::chrono::microseconds took) { judge_.note_sync(took); }
  // Call it a few times a second. It also tells the shards whether the disk is slow.
  void look(const PeerStatuses& peers);

 private:
  void judge_speed(const PeerStatuses& peers);
  void tell(const storage::Findings::Event& event);
  bool is_cluster_whole(const PeerStatuses& peers) const;

  storage::ShardSet* shards_;
  const KindTable* kinds_;
  SyncJudge judge_;
  DiskStatus status_;
};

}  // namespace tenure::actors
