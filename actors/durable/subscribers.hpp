// The subscriptions to one activation. They are not stored: after a failover each gateway
// subscribes again, from the last cursor that it passed on.
#pragma once

#include <map>

#include "actors/durable/kind.hpp"
#include "actors/protocol/shares.hpp"

namespace tenure::actors {

class Subscribers {
 public:
  bool has_room(Holder holder) const { return shares_.has_room(holder, most); }
  std::size_t size() const { return entries_.size(); }
  SubscriberId next_id() { return last_id_ = last_id_.next(); }
  void add(SubscriberId id, const Origin& gateway, std::uint64_t number, Holder holder, Millis now);
  // By the gateway's number for it.
  std::optional<SubscriberId> find(const Origin& gateway, std::uint64_t number) const;
  // Serves `keep_op`. `drop` must remove the subscriber.
  Array keep(const Origin& gateway, const Value& request, Millis now,
             const std::function<void(SubscriberId)>& drop);
  // Returns whether it was there.
  bool remove(SubscriberId id);

  // Those that their gateways have stopped keeping: the gateway is gone, or out of reach.
  std::vector<SubscriberId> stale(Millis now) const;
  std::vector<SubscriberId> all() const;
  // Those of that node's gateway.
  std::vector<SubscriberId> at(const NodeName& node) const;

  // Adds one push for each gateway that has any of the notice's subscribers.
  void address(const Notice& notice, std::vector<Reply>& out) const;

 private:
  static constexpr std::size_t most = 32768;
  static constexpr Shares::Rule subscriber_shares{.parts = 16};

  struct Entry {
    Origin gateway;
    std::uint64_t number = 0;
    Millis kept_at{0};
    Holder holder = privileged;
  };

  SubscriberId last_id_;
  Shares shares_{subscriber_shares};
  std::map<SubscriberId, Entry> entries_;
  // By the gateway's run, which is random, and its number.
  std::map<std::pair<std::uint64_t, std::uint64_t>, SubscriberId> ids_;
};

}  // namespace tenure::actors
