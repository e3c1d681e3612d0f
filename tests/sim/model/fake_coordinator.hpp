// A linearizable store of records whose calls can be lost, land late, or go unanswered.
#pragma once

#include <optional>

#include "storage/replication/lease_record.hpp"
#include "tests/sim/model/timeline.hpp"

namespace tenure::sim {

using namespace replication;

class FakeCoordinator {
 public:
  FakeCoordinator(Timeline& timeline, const Weather& weather, std::size_t shards);

  const std::vector<Lease>& leases() const { return leases_; }
  // Calls `answer` once, with the record or with nothing.
  void propose(const Proposal& proposal, const std::function<void(std::optional<Lease>)>& answer);

  bool down = false;
  std::function<void(const Lease&)> on_change;

 private:
  const Lease& land(const Proposal& proposal);

  Timeline* timeline_;
  const Weather* weather_;
  std::vector<Lease> leases_;
  Revision revision_;
};

}  // namespace tenure::sim
