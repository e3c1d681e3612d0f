// Takes the managed etcd member of a removed node out of etcd, so that it no longer counts towards
// the majority. Every node tries, until the node's entry says that it is done. Runs on the loop's
// thread.
#pragma once

#include "storage/lease/etcd/registrar.hpp"

namespace tenure::lease {

class Retirement {
 public:
  Retirement(EtcdLoop& loop, const Mirror& mirror, const Endpoints& endpoints, Registrar& registrar)
      : loop_(&loop), mirror_(&mirror), endpoints_(&endpoints), registrar_(&registrar) {}

  void start() { rest(); }

 private:
  void rest();
  void look();
  void retire(const NodeName& node, const Array& members);

  EtcdLoop* loop_;
  const Mirror* mirror_;
  const Endpoints* endpoints_;
  Registrar* registrar_;
};

}  // namespace tenure::lease
