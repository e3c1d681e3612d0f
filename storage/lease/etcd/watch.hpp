// Follows the cluster's keys on the current member, and resumes on another from the last revision
// that it saw. Runs on the loop's thread.
#pragma once

#include "storage/lease/etcd/endpoints.hpp"

namespace tenure::lease {

class Watch {
 public:
  Watch(EtcdLoop& loop, Mirror& mirror, Endpoints& endpoints)
      : loop_(&loop), mirror_(&mirror), endpoints_(&endpoints) {}

  // Reports every change after `listed`.
  void start(replication::Revision listed);
  // After a doubt the stream is replaced, as one from a frozen member looks the same as a quiet
  // one.
  void on_healthy(bool recovered);

 private:
  void open();
  void list();
  void on_line(const Value& line);
  void fail(const std::string& cause);

  EtcdLoop* loop_;
  Mirror* mirror_;
  Endpoints* endpoints_;
  // Nothing once compaction has removed the changes after it, until the keys are listed again.
  std::optional<replication::Revision> seen_;
  EtcdLoop::Id call_ = 0;
  std::size_t member_ = 0;
};

}  // namespace tenure::lease
