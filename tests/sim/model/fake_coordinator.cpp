#include "tests/sim/model/fake_coordinator.hpp"

namespace tenure::sim {

FakeCoordinator::FakeCoordinator(Timeline& timeline, const Weather& weather, std::size_t shards)
    : timeline_(&timeline), weather_(&weather) {
  for (std::size_t shard = 0; shard < shards; ++shard) {
    leases_.push_back({ShardId{static_cast<std::uint16_t>(shard)}});
  }
}

void FakeCoordinator::propose(const Proposal& proposal,
                              const std::function<void(std::optional<Lease>)>& answer) {
  const bool lost = down || timeline_->chance(weather_->lose_proposal);
  const bool late = timeline_->chance(weather_->delay_proposal);
  const bool answered = !lost && !late && !timeline_->chance(weather_->lose_proposal_reply);
  if (!answered) timeline_->after(Millis{250}, [answer] { answer(std::nullopt); });
  if (lost) return;
  timeline_->after(timeline_->up_to(late ? 3000 : 5), [=, this] {
    const Lease outcome = land(proposal);
    if (answered) timeline_->after(timeline_->up_to(5), [answer, outcome] { answer(outcome); });
  });
}

const Lease& FakeCoordinator::land(const Proposal& proposal) {
  Lease& lease = leases_.at(proposal.shard.value);
  if (lease.revision != proposal.compared) return lease;
  lease.revision = revision_ = revision_.next();
  lease.record = proposal.record;
  timeline_->tell([&] {
    std::string line = "shard " + std::to_string(lease.shard.value) + ": epoch " +
                       std::to_string(lease.record.epoch.value) + ", owner " + lease.record.owner +
                       ", in sync";
    for (const Member& member : lease.record.in_sync) line += " " + member.node;
    return line;
  });
  on_change(lease);
  return lease;
}

}  // namespace tenure::sim
