// Keeps this node's `alive` key under an etcd lease, and makes both again if they go. Runs on the
// loop's thread.
#pragma once

#include "storage/lease/etcd/endpoints.hpp"

namespace tenure::lease {

class Liveness {
 public:
  Liveness(EtcdLoop& loop, const Mirror& mirror, const Endpoints& endpoints, NodeName self)
      : loop_(&loop), mirror_(&mirror), endpoints_(&endpoints), self_(std::move(self)) {}

  void start() { step(); }
  // Does not wait out a call to a member that has been given up.
  void on_healthy(bool recovered);

 private:
  void step();
  void grant();
  void put_key();
  void renew();
  void call(std::string_view path, Map request, std::function<void(const Value&)> on_answer);
  void step_after(Millis delay);

  EtcdLoop* loop_;
  const Mirror* mirror_;
  const Endpoints* endpoints_;
  NodeName self_;
  std::uint64_t lease_ = 0;
  // Whether the key is known to be under `lease_`.
  bool attached_ = false;
  // The one call or timer that is outstanding.
  EtcdLoop::Id pending_ = 0;
};

}  // namespace tenure::lease
