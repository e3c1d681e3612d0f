// Changes the membership in etcd, one amendment at a time: it reads the key, applies the amendment,
// and writes the result if the key has not changed meanwhile. Runs on the loop's thread.
#pragma once

#include <deque>

#include "storage/lease/etcd/endpoints.hpp"

namespace tenure::lease {

class Registrar {
 public:
  Registrar(EtcdLoop& loop, Mirror& mirror, Endpoints& endpoints)
      : loop_(&loop), mirror_(&mirror), endpoints_(&endpoints) {}

  // What is amended if etcd has no membership, and this node has seen none.
  void set_first(replication::Membership first) { first_ = std::move(first); }
  // As Coordinator::amend.
  void amend(replication::Amendment amendment, Amended done);

 private:
  struct Job {
    replication::Amendment amendment;
    Amended done;
    Clock::time_point deadline;
  };

  void read();
  void write(const std::vector<KeyValue>& found);
  void call(std::string_view path, Map request, std::function<void(const Value&)> on_answer);
  void finish(const Status& outcome);

  EtcdLoop* loop_;
  Mirror* mirror_;
  Endpoints* endpoints_;
  replication::Membership first_;
  // The first one is under way.
  std::deque<Job> jobs_;
};

}  // namespace tenure::lease
