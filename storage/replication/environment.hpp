// All that the replicas of one node know of the world outside, and all that they ask of it. The
// host keeps the inputs current and carries out the actions. Nothing in this folder does I/O or
// reads a clock.
#pragma once

#include <map>

#include "storage/replication/disk.hpp"
#include "storage/replication/membership.hpp"
#include "wire/text_map.hpp"

namespace tenure::replication {

// A copy that is catching up holds a log back to this many times its usual size.
inline constexpr std::size_t held_back_factor = 16;

struct Settings {
  std::size_t copies = 3;
  std::size_t min_copies = 2;
  // Of each shard's applied log. More is kept while a copy is catching up from it.
  std::size_t log_bytes = std::size_t{4} << 20;
  // Of one Append or snapshot piece, which is passed by one entry or row at most.
  std::size_t message_bytes = std::size_t{256} << 10;
  // Sent to one copy of one shard and not yet acknowledged.
  std::size_t window_bytes = std::size_t{1} << 20;
  // Committed entries are applied in runs, so that a busy actor costs one write for many steps. A
  // run ends at any of these, which so bound what a takeover must wait for.
  std::size_t run_entries = 512;
  std::size_t run_bytes = std::size_t{256} << 10;
  Millis run_time{1000};
  // News that nothing waits for is sent this much later, in case another message can carry it.
  Millis linger{20};
  Millis retry_after{200};
  Millis slow_copy_after{2000};
  // Between the tries of two candidates for a takeover.
  Millis takeover_step{150};
  Millis rebalance_after{5000};
  // After its start, a node gives its peers this long to link before it suspects them.
  Millis start_grace{1000};
};

// What the links and the coordinator say of another node. It decides only when to act: any of it
// may be wrong without harm to the data.
struct Peer {
  bool linked = false;
  // Rises with each new link; messages on the one before may have been lost.
  std::uint64_t link_number = 0;
  Millis linked_at{0};
  StoreId store;
  // Whether its liveness key exists.
  bool alive = true;
  bool draining = false;
  // Its disk is far slower than the others'.
  bool slow = false;
  // It has no link to some running node, whose players could not reach its shards.
  bool lacks_link = false;
};

struct Outgoing {
  NodeName to;
  Message message;
};

struct Actions {
  std::vector<Outgoing> messages;
  std::vector<DiskTask> disk;
  std::vector<Proposal> proposals;
};

struct Environment {
  Settings settings;
  Member self;
  Boot boot;
  // Every node of the cluster, this one included, in the same order on all of them.
  std::vector<NodeName> nodes;

  // Since this node started.
  Millis now{0};
  TextMap<Peer> peers;
  // The newest that the coordinator has reported. Null on a single node.
  std::shared_ptr<const Membership> membership;
  bool alive = true;
  // This node is about to stop.
  bool draining = false;
  // As in Peer.
  bool slow = false;
  // The disk has done every task up to this one.
  Ticket done = 0;
  // Reads of the state see every Apply up to this one.
  Ticket readable = 0;

  Actions actions;
  Ticket issued = 0;

  // Takes the nodes from a membership. A peer that has left is kept while it is linked.
  void follow(std::shared_ptr<const Membership> newer) {
    membership = std::move(newer);
    nodes.clear();
    std::erase_if(peers, [&](const auto& known) {
      return !known.second.linked && membership->find(known.first) == nullptr;
    });
    for (const NodeEntry& node : membership->nodes) {
      if (node.state == NodeEntry::State::removed) continue;
      nodes.push_back(node.name);
      if (node.name != self.node) peers.try_emplace(node.name);
    }
  }

  Ticket issue(ShardId shard, DiskTask::Work work) {
    actions.disk.push_back({++issued, shard, std::move(work)});
    return issued;
  }

  const Peer& peer(const NodeName& name) const {
    static const Peer unknown;
    const auto found = peers.find(name);
    return found == peers.end() ? unknown : found->second;
  }

  // Whether that copy is out of reach, or is gone with its disk.
  bool lost(const Member& member) const {
    if (member.node == self.node) return member != self;
    const Peer& other = peer(member.node);
    return other.linked ? other.store != member.store
                        : other.link_number > 0 || now >= settings.start_grace;
  }

  bool is_drained(const NodeName& name) const {
    const NodeEntry* entry = membership ? membership->find(name) : nullptr;
    return entry != nullptr && entry->drained;
  }

  // Whether that node could own a shard now, and is willing to.
  bool fit_to_own(const NodeName& name) const {
    if (name == self.node) return !draining && !slow && !is_drained(name);
    const Peer& other = peer(name);
    return other.linked && other.alive && !other.draining && !other.slow && !is_drained(name);
  }
};

}  // namespace tenure::replication
