#include "storage/replication/recovery.hpp"

#include <algorithm>
#include <utility>

#include "storage/replication/mutation.hpp"

namespace tenure::replication {

Remains remains_of(Member member, const StoredShard& stored) {
  return {std::move(member), stored.fence, stored.last(), stored.partial};
}

std::optional<Recovery> plan_recovery(const std::vector<Remains>& stores,
                                      std::vector<NodeName> wanted, std::size_t min_copies,
                                      Epoch least_epoch) {
  Recovery plan;
  plan.record.epoch = least_epoch;
  for (const Remains& store : stores) {
    plan.record.epoch = std::max(plan.record.epoch, store.fence.next());
    const bool is_ahead = mutated(Mutation::recover_longest_log)
                              ? store.last.index > plan.last.index
                              : store.last > plan.last;
    if (!store.partial && is_ahead) plan.last = store.last;
  }
  if (stores.empty() || (plan.last == Position{} && std::ranges::any_of(stores, &Remains::partial)))
    return std::nullopt;

  // The wanted stores first, in their order, so that the preferred owner gets the shard if it can.
  const auto rank = [&](const Remains& store) {
    return std::pair(std::ranges::find(wanted, store.member.node) - wanted.begin(),
                     store.member.node);
  };
  std::vector<Remains> ranked = stores;
  std::ranges::sort(ranked, {}, rank);
  std::vector<Member>& in_sync = plan.record.in_sync;
  // A store that is not listed erases its copy, perhaps before a wanted one has any. So all that
  // are level are listed, unless there is nothing to keep, and the owner drops the spare ones.
  const bool has_data = plan.last != Position{};
  for (const Remains& store : ranked) {
    const bool is_wanted = rank(store).first < std::ssize(wanted);
    if (store.partial || store.last != plan.last) {
      if (is_wanted) plan.behind.push_back(store.member);
    } else if (has_data || is_wanted || in_sync.empty() || in_sync.size() < min_copies) {
      in_sync.push_back(store.member);
    }
  }
  plan.source = in_sync.front();
  plan.record.owner = plan.source.node;
  plan.record.wanted = std::move(wanted);
  return plan;
}

}  // namespace tenure::replication
