#include "actors/node/router.hpp"

#include <spdlog/spdlog.h>

#include "support/metrics/metrics.hpp"

namespace tenure::actors {
namespace {

constexpr Millis rest_after{1000};
// For an actor that has taken no step, and for any when the node is near its limit.
constexpr Millis brief_stay{1000};

metrics::Counter& activations_counter =
    metrics::counter("tenure_activations_total", "Actors loaded.");
metrics::Counter& takeovers_counter =
    metrics::counter("tenure_takeovers_total", "Leases that this node has gained.");
metrics::Gauge& actors_gauge = metrics::gauge("tenure_actors", "Actors in memory.");
metrics::Gauge& mailboxes_gauge =
    metrics::gauge("tenure_mailbox_requests", "Requests that actors have not answered.");
metrics::Gauge& deepest_mailbox_gauge =
    metrics::gauge("tenure_mailbox_deepest", "The most unanswered requests at one actor.");
metrics::Gauge& gate_wait_gauge = metrics::gauge(
    "tenure_replication_lag_seconds", "How long the oldest output at the gate has waited.");

}  // namespace

Router::Router(const config::Config& config, storage::ShardSet& shards, PendingBytes pending,
               Spawn spawn, std::function<void(Reply)> release,
               std::function<void(PostedBundle)> dispatch)
    : config_(&config),
      shards_(&shards),
      pending_(std::move(pending)),
      spawn_(std::move(spawn)),
      release_(std::move(release)),
      dispatch_(std::move(dispatch)),
      own_(shards.size()) {}

Router::~Router() {
  for (auto& [id, cell] : cells_) cell.post({Order::Kind::stop});
}

void Router::admit(Request request) {
  const ShardId shard = shard_of(request.call->actor.partition, shards_->size());
  if (!follow_lease(shard) || own_[shard.value].epoch != request.epoch ||
      !shards_->replica(shard).admitting()) {
    return release_(reply_to(request, Bounce::retry));
  }
  const config::Limits& limits = config_->limits;
  const std::size_t taken = pending_.used() + undelivered_bytes_;
  const Holder holder = holder_of(*request.call);
  Shares& requests = own_[shard.value].requests;
  const bool has_room = taken < room_for(holder, limits.pending_bytes);
  if (!has_room) note_lack_of_room("limits.pending_bytes");
  const auto found = has_room && requests.has_share(holder, limits.mailbox)
                         ? cell_for(request.call->actor, shard, request.epoch, holder)
                         : cells_.end();
  // One actor's requests take no more than they leave free, so a hot one leaves room for the rest.
  if (found == cells_.end() || found->second.in_flight >= room_for(holder, limits.mailbox) ||
      taken + found->second.in_flight_bytes >= limits.pending_bytes) {
    return release_(reply_to(request, Bounce::busy));
  }
  Cell& cell = found->second;
  if (cell.state == Cell::State::failed) return release_(reply_to(request, Bounce::retry));
  cell.state = Cell::State::active;
  cell.used_at = shards_->env().now;
  if (std::exchange(cell.rests, false)) review_by(*found, cell.used_at + rest_after);
  if (!std::exchange(cell.is_busy, true)) busy_.push_back(found->first);
  ++cell.in_flight;
  requests.take(holder);
  cell.in_flight_bytes += request.call->weight;
  undelivered_bytes_ += request.call->weight;
  if (cell.inbox.empty()) with_mail_.push_back(found->first);
  cell.inbox.push_back(std::move(request));
}

Router::Cells::iterator Router::cell_for(const ActorId& actor, ShardId shard, Epoch epoch,
                                         Holder holder) {
  storage::ActorKey key = actor.key();
  if (const auto id = ids_.find(key); id != ids_.end()) return cells_.find(id->second);
  if (!actors_.has_room(holder, config_->limits.active_actors)) {
    wanting_.insert(holder);
    return cells_.end();
  }
  actors_.take(holder);
  activations_counter.add();
  ++last_id_;
  Post<Order> post = spawn_(ActivationId{last_id_}, {actor, shard, epoch});
  reviews_.emplace(Millis{0}, last_id_);
  const auto cell =
      cells_.emplace(last_id_, Cell{std::move(key), shard, std::move(post), holder}).first;
  ids_.emplace(cell->second.key, last_id_);
  cell->second.is_counted = std::ranges::count(uncounted_kinds_, actor.kind) == 0;
  if (!cell->second.is_counted) ++uncounted_;
  return cell;
}

void Router::deliver() {
  for (const std::uint64_t id : with_mail_) {
    const auto found = cells_.find(id);
    if (found == cells_.end()) continue;
    Cell& cell = found->second;
    std::size_t bytes = 0;
    for (const Request& request : cell.inbox) bytes += request.call->weight;
    cell.post({Order::Kind::serve, std::exchange(cell.inbox, {}), pending_.take(bytes)});
  }
  with_mail_.clear();
  undelivered_bytes_ = 0;
}

void Router::receive(Turn turn) {
  auto found = cells_.find(turn.activation.value);
  if (found == cells_.end()) return;
  follow_lease(found->second.shard);
  found = cells_.find(turn.activation.value);
  if (found == cells_.end()) return;

  Cell& cell = found->second;
  const replication::Barrier barrier = log_turn(cell, turn);
  cell.exists = turn.exists;
  cell.alarm = turn.alarm;
  if (turn.failed) cell.state = Cell::State::failed;
  if (turn.awaits_store || cell.state == Cell::State::failed) shards_->touch(cell.shard).hurry();
  if (turn.retired && cell.state == Cell::State::retiring) {
    cell.state = *turn.retired ? Cell::State::retired : Cell::State::active;
    cell.used_at = shards_->env().now;
    cell.rests = false;
  }
  if (cell.state != Cell::State::active || !cell.exists) review_by(*found, Millis{0});
  own_[cell.shard.value].gate.hold(barrier, std::move(turn));
}

void Router::receive(Receipt receipt) {
  const auto found = cells_.find(receipt.sender.value);
  if (found != cells_.end())
    found->second.post({.kind = Order::Kind::receipt, .receipt = std::move(receipt)});
}

void Router::link_down(const NodeName& node) {
  // What came over that link goes first.
  deliver();
  for (auto& [id, cell] : cells_) cell.post({.kind = Order::Kind::link_down, .node = node});
}

replication::Barrier Router::log_turn(Cell& cell, Turn& turn) {
  replication::Replica& replica = shards_->touch(cell.shard);
  // The turn may have met damage. If a whole copy is about to take over, it answers instead.
  shards_->heed_findings();
  if (replica.steps_aside()) cell.state = Cell::State::failed;
  if (turn.commit && cell.state != Cell::State::failed) {
    const Result<replication::Barrier> barrier = shards_->commit(cell.shard, *turn.commit);
    if (barrier) {
      cell.last_commit = barrier->index;
      for (const auto& notify : turn.on_logged) notify();
      own_[cell.shard.value].gate.keep_until_readable(barrier->index, turn);
      // The acknowledgements that commit the entry confirm the lease too.
      return *barrier;
    }
    spdlog::error("{}; the actor will be loaded again", barrier.error().message);
    cell.state = Cell::State::failed;
  }
  // After a refused commit the actor's memory is ahead of the store, and none of it may be shown.
  if (cell.state == Cell::State::failed) withdraw_outputs(turn);
  return turn.needs_confirmation ? replica.confirm() : replica.behind_log();
}

// Returns whether the shard is served here. What was held under an earlier lease is dropped: each
// gateway sends its requests again when it learns of the new epoch.
bool Router::follow_lease(ShardId shard) {
  Shard& own = own_[shard.value];
  const std::optional<Epoch> epoch = shards_->replica(shard).serving();
  if (own.epoch && own.epoch != epoch) {
    for (auto cell = cells_.begin(); cell != cells_.end();) {
      cell = cell->second.shard == shard ? remove(cell) : std::next(cell);
    }
    own = {};
  }
  if (epoch && !own.epoch) takeovers_counter.add();
  own.epoch = epoch;
  return epoch.has_value();
}

void Router::shard_changed(ShardId shard) {
  if (!follow_lease(shard)) return;
  const replication::Replica& replica = shards_->replica(shard);
  Shard& own = own_[shard.value];
  own.gate.open([&](const replication::Barrier& barrier) { return replica.passed(barrier); },
                [&](Turn& turn) { pass(turn, own); });
  own.gate.store_shows(replica.log().readable());
}

void Router::pass(Turn& turn, Shard& own) {
  const auto cell = cells_.find(turn.activation.value);
  for (Reply& reply : turn.replies) {
    if (auto* push = std::get_if<Push>(&reply.response)) {
      push->epoch = *own.epoch;
    } else {
      own.requests.give_back(reply.holder);
      invariant(cell != cells_.end() && cell->second.in_flight > 0,
                "an actor stays until each of its requests has been answered once");
      Cell& answerer = cell->second;
      answerer.in_flight_bytes -= answerer.in_flight_bytes / answerer.in_flight--;
    }
    release_(std::move(reply));
  }
  for (const auto& notify : turn.on_durable) notify();
  for (Call& call : turn.bundles) dispatch_({turn.activation, std::move(call)});
}

void Router::ring_alarms(Timestamp now) {
  for (ShardId shard; shard.value < own_.size(); shard = shard.next()) {
    if (!follow_lease(shard)) continue;
    Shard& own = own_[shard.value];
    own.alarms.advance(shards_->database(), shard, now, [&](std::string_view actor) {
      if (ids_.contains(actor)) return true;
      const auto cell = cell_for(ActorId::from_key(actor), shard, *own.epoch);
      if (cell == cells_.end()) return false;
      cell->second.used_at = shards_->env().now;
      cell->second.post({Order::Kind::timer});
      return true;
    });
  }
}

void Router::nudge(const ActorId& actor) {
  if (actor.partition.empty()) {
    for (auto& [id, cell] : cells_) {
      if (cell.key.front() == static_cast<char>(actor.kind) && cell.state == Cell::State::active) {
        cell.post({Order::Kind::timer});
      }
    }
    return;
  }
  const ShardId shard = shard_of(actor.partition, shards_->size());
  if (!follow_lease(shard) || !shards_->replica(shard).admitting()) return;
  const auto cell = cell_for(actor, shard, *own_[shard.value].epoch);
  if (cell == cells_.end() || cell->second.state != Cell::State::active) return;
  cell->second.used_at = shards_->env().now;
  cell->second.post({Order::Kind::timer});
}

void Router::review_by(Cells::value_type& cell, Millis time) {
  Millis& review_at = cell.second.review_at;
  if (review_at <= time) return;
  reviews_.erase({std::exchange(review_at, time), cell.first});
  reviews_.emplace(time, cell.first);
}

void Router::evict_idle() {
  const Millis now = shards_->env().now;
  // Near the limit, whatever was not used since the last sweep makes room. So does what a user has
  // activated, once they have reached their share.
  const bool crowded = cells_.size() >= config_->limits.active_actors / 10 * 8;
  const std::set<Holder> wanting = std::exchange(wanting_, {});
  std::vector<std::uint64_t> due;
  while (!reviews_.empty() && (crowded || !wanting.empty() || reviews_.begin()->first <= now)) {
    due.push_back(reviews_.extract(reviews_.begin()).value().second);
  }
  for (const std::uint64_t id : due) {
    const auto cell = cells_.find(id);
    review(cell, now, crowded || wanting.contains(cell->second.holder));
  }
}

// An actor goes only once the store shows all its commits, since the next activation reads them.
void Router::review(Cells::iterator at, Millis now, bool crowded) {
  Cell& cell = at->second;
  const bool finished = cell.state == Cell::State::retired || cell.state == Cell::State::failed;
  if (cell.in_flight == 0 && finished &&
      shards_->replica(cell.shard).log().readable() >= cell.last_commit) {
    // What a failed actor has in the index is unknown.
    if (cell.state == Cell::State::failed) cell.alarm = 0;
    if (cell.alarm) own_[cell.shard.value].alarms.expect(*cell.alarm);
    remove(at);
    return;
  }
  const Millis usual = config_->timing.evict_after;
  const Millis stay = cell.exists && !crowded ? usual : std::min(usual, brief_stay);
  if (cell.in_flight == 0 && cell.state == Cell::State::active) {
    if (now - cell.used_at >= stay) {
      cell.state = Cell::State::retiring;
      cell.post({Order::Kind::retire});
    } else if (now - cell.used_at >= rest_after && !std::exchange(cell.rests, true)) {
      cell.post({Order::Kind::rest});
    }
  }
  const Millis next = cell.used_at + (cell.rests ? stay : std::min(stay, rest_after));
  cell.review_at = cell.state == Cell::State::active ? next : now;
  reviews_.emplace(cell.review_at, at->first);
}

void Router::report() {
  std::size_t requests = 0;
  std::size_t deepest = 0;
  std::erase_if(busy_, [&](std::uint64_t id) {
    const auto found = cells_.find(id);
    if (found == cells_.end()) return true;
    Cell& cell = found->second;
    requests += cell.in_flight;
    deepest = std::max(deepest, cell.in_flight);
    cell.is_busy = cell.in_flight > 0;
    return !cell.is_busy;
  });
  const auto now = metrics::Clock::now();
  auto oldest = now;
  for (const Shard& own : own_) oldest = std::min(oldest, own.gate.waiting_since().value_or(now));
  actors_gauge.set(cells_.size());
  mailboxes_gauge.set(requests);
  deepest_mailbox_gauge.set(deepest);
  gate_wait_gauge.set(std::chrono::duration<double>(now - oldest).count());
}

Router::Cells::iterator Router::remove(Cells::iterator cell) {
  cell->second.post({Order::Kind::stop});
  shards_->forget(cell->second.shard, cell->second.key);
  ids_.erase(cell->second.key);
  if (!cell->second.is_counted) --uncounted_;
  actors_.give_back(cell->second.holder);
  reviews_.erase({cell->second.review_at, cell->first});
  return cells_.erase(cell);
}

}  // namespace tenure::actors
