// Where the hosts of a stopped cluster agree on its new records: in the etcd that is to hold them.
// Each posts what its stores have, and all work out the same plan. The `cluster` key is written
// last, so until then no node starts, and a meeting that is broken off can be held again. For one
// thread, and it blocks.
//
//   /tenure/<cluster>/recovery/<node>   that node's Inventory, and the plan that it has agreed to
#pragma once

#include <map>

#include "storage/lease/etcd/etcd_loop.hpp"
#include "storage/lease/etcd/keyspace.hpp"
#include "storage/lease/refounding.hpp"

namespace tenure::lease {

class Meeting {
 public:
  struct Agenda {
    // Every node that takes part, in the same order on all hosts.
    std::vector<NodeName> nodes;
    // Of the nodes on this host.
    std::vector<Inventory> own;
    WantedNodes wanted;
    // Gives this host's stores the plan's cluster id, durably. It may be called more than once.
    std::function<Status(const Refounding&)> adopt;
  };

  // It reaches etcd as the node `self`. `patience` bounds each wait, for etcd and for the other
  // hosts. `say` is told of long ones.
  Meeting(const config::Config& config, const config::Node& self, Millis patience,
          std::function<void(std::string)> say);

  // Waits for etcd. Refuses if that has the cluster, or if a node is running.
  Status open();
  // Returns once etcd has the cluster, and the other hosts have had time to see that.
  Result<Refounding> hold(const Agenda& agenda);
  // In place of those two, for a host that only lends its etcd member to the meeting of `nodes`.
  Status attend(const std::vector<NodeName>& nodes);

 private:
  using Keys = std::map<std::string, KeyValue, std::less<>>;

  Result<Value> call(std::string_view path, Map request);
  Result<Keys> list();
  // Runs `step` until it gives anything but `unavailable`, whose message says what it waits for.
  Status persist(Millis patience, const std::function<Status()>& step);
  Status advance(const Agenda& agenda);
  Status post_own(const Agenda& agenda, const Keys& keys);
  Status write_records(const Agenda& agenda, const Keys& keys);
  void leave(const Agenda& agenda);
  Error has_cluster() const;

  const config::Config* config_;
  Millis patience_;
  std::function<void(std::string)> say_;
  Keyspace keys_;
  EtcdLoop loop_;
  std::size_t endpoint_ = 0;
  // Tells this run's posts from those that an earlier one has left.
  std::uint64_t run_;
  // A hash of the posts that `plan_` was made from, once this host has adopted it.
  std::uint64_t agreed_ = 0;
  Refounding plan_;
};

}  // namespace tenure::lease
