#include "storage/findings.hpp"

#include <utility>

#include "support/metrics/metrics.hpp"

namespace tenure::storage {
namespace {

constexpr std::size_t most_actors_noted = 1000;
constexpr std::size_t most_events_kept = 100;

metrics::Counter& damage_counter =
    metrics::counter("tenure_damage_found_total", "Damaged actors, indexes and files found.");
metrics::Counter& repairs_counter =
    metrics::counter("tenure_repairs_total", "Damaged shards, indexes and files replaced.");
metrics::Gauge& damaged_shards_gauge =
    metrics::gauge("tenure_shards_damaged", "Shards of which this node's copy is damaged.");

}  // namespace

void Findings::note(const ShardView& view, std::string_view actor, std::string_view what) {
  const std::scoped_lock lock(mutex_);
  if (view.root->erased_at < erased_at_[view.shard]) return;
  Actors& actors = damaged_[view.shard];
  if (actors.size() >= most_actors_noted || !actors.emplace(actor).second) return;
  news_.shards.insert(view.shard);
  damaged_shards_gauge.set(damaged_.size());
  add({true, view.shard, ActorKey(actor), std::string(what)});
}

void Findings::withdraw(ShardId shard, const Actors& actors) {
  const std::scoped_lock lock(mutex_);
  const auto found = damaged_.find(shard);
  if (found == damaged_.end()) return;
  for (const ActorKey& actor : actors) found->second.erase(actor);
  if (found->second.empty()) forget(shard);
}

void Findings::erased(ShardId shard, std::uint64_t change) {
  const std::scoped_lock lock(mutex_);
  erased_at_[shard] = change;
  if (!damaged_.contains(shard)) return;
  forget(shard);
  add({false, shard, {}, "is replaced by a whole copy"});
}

void Findings::forget(ShardId shard) {
  damaged_.erase(shard);
  damaged_shards_gauge.set(damaged_.size());
  news_.shards.insert(shard);
  has_news_ = true;
}

void Findings::tell(Event event) {
  const std::scoped_lock lock(mutex_);
  add(std::move(event));
}

void Findings::add(Event event) {
  (event.is_damage ? damage_counter : repairs_counter).add();
  if (news_.events.size() < most_events_kept) news_.events.push_back(std::move(event));
  has_news_ = true;
}

std::map<ShardId, Findings::Actors> Findings::all() const {
  const std::scoped_lock lock(mutex_);
  return damaged_;
}

bool Findings::is_damaged(ShardId shard) const {
  const std::scoped_lock lock(mutex_);
  return damaged_.contains(shard);
}

Findings::News Findings::take_news() {
  const std::scoped_lock lock(mutex_);
  has_news_ = false;
  return std::exchange(news_, {});
}

}  // namespace tenure::storage
