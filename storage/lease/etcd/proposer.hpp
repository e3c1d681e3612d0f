// Sends proposals as batches of nested transactions, each batch on its own connection and with its
// own deadline. Runs on the loop's thread.
#pragma once

#include "storage/lease/etcd/endpoints.hpp"

namespace tenure::lease {

class Proposer {
 public:
  Proposer(EtcdLoop& loop, Mirror& mirror, Endpoints& endpoints)
      : loop_(&loop), mirror_(&mirror), endpoints_(&endpoints) {}

  void propose(std::vector<replication::Proposal> proposals);
  // etcd works: gives up on the batches that have failed, or that went to a leader since replaced,
  // so that the caller's next try need not wait for their deadlines.
  void on_healthy();

 private:
  struct Batch {
    std::vector<replication::Proposal> proposals;
    Millis patience{};
    EtcdLoop::Id deadline = 0;
    // 0 once the call has failed. The batch is then held until etcd works or the deadline passes,
    // which paces a caller that tries again at once.
    EtcdLoop::Id call = 0;
    std::size_t member = 0;
    std::size_t members_tried = 0;
    std::uint64_t term = 0;
  };
  using BatchId = std::uint64_t;

  void launch_waiting();
  void send(BatchId id);
  void on_reply(BatchId id, const HttpReply& reply);
  void on_deadline(BatchId id);
  void settle(std::vector<replication::Proposal> proposals, const Value& response);
  void fail(Batch& batch, const std::string& cause);
  std::vector<replication::Proposal> end(BatchId id);
  Value transaction(const std::vector<replication::Proposal>& proposals) const;

  EtcdLoop* loop_;
  Mirror* mirror_;
  Endpoints* endpoints_;
  // At most one for each shard, by rule 7.
  std::vector<replication::Proposal> waiting_;
  EtcdLoop::Id launch_timer_ = 0;
  std::map<BatchId, Batch> batches_;
  BatchId last_id_ = 0;
  Millis patience_ = least_patience;
  std::size_t failures_ = 0;
};

}  // namespace tenure::lease
