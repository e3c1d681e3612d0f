// The keeper of the shards' records: etcd for a cluster, the process itself for a single node.
#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "storage/replication/membership.hpp"
#include "wire/error.hpp"

namespace tenure::lease {

// Records that the coordinator has confirmed: from the watch, from a listing, or as the outcome
// of a proposal, won or lost. They may repeat or come out of order; the revision tells.
struct Confirmed {
  std::vector<replication::Lease> leases;
};

// No answer came for these proposals. Each may have landed, or may still land (rule 7).
struct Unanswered {
  std::vector<replication::Proposal> proposals;
};

// The nodes whose liveness keys exist, sent whenever that set changes.
struct Alive {
  std::vector<NodeName> nodes;
};

// The records are gone or belong to another cluster. The node must stop (rule 12).
struct Lost {
  Error error;
};

// The cluster's nodes and plan, whenever a newer one is seen.
using Members = std::shared_ptr<const replication::Membership>;
// Gets the membership that has the change, or why it was refused. After `unavailable` the change
// may or may not have been made.
using Amended = std::function<void(const Result<Members>&)>;

using Event = std::variant<Confirmed, Unanswered, Alive, Lost, Members>;
// Called on the coordinator's own threads, and never after its destructor returns. Must not block.
using Listener = std::function<void(Event)>;

// What a node knows at its start. The read is linearizable, which rule 11 depends on.
struct Joined {
  std::string cluster_id;
  // One for each shard, in order. A record that was never written has revision 0 and epoch 0.
  std::vector<replication::Lease> leases;
};

class Coordinator {
 public:
  virtual ~Coordinator() = default;

  // Reads the cluster's records, and blocks for a few seconds at most. `cluster_id` is the one in
  // this node's store, or empty for a new store, which alone may found a cluster. `unavailable`
  // means try again; any other error is final.
  virtual Result<Joined> join(const std::string& cluster_id) = 0;

  // Enters this node in the membership, with its config's addresses and zone. Call it between
  // `join` and `start`. It blocks and fails as `join` does. Null for a single node, which has none.
  virtual Result<Members> enrol(replication::StoreId store) = 0;

  // Starts the liveness key and the events. Call once, after `join`.
  virtual void start(Listener listener) = 0;

  // Never blocks. Each proposal is independent of the others, and ends in exactly one of
  // Confirmed (with a revision above the compared one) or Unanswered.
  virtual void propose(std::vector<replication::Proposal> proposals) = 0;

  // Never blocks. `done` is called as a Listener is, within a few seconds.
  virtual void amend(replication::Amendment amendment, Amended done) = 0;
};

}  // namespace tenure::lease
