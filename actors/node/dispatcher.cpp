#include "actors/node/dispatcher.hpp"

#include <spdlog/spdlog.h>

#include "actors/node/gauges.hpp"
#include "wire/batches.hpp"
#include "wire/random.hpp"
#include "wire/record.hpp"

namespace tenure::actors {

Dispatcher::Dispatcher(const config::Config& config, const KindTable& kinds,
                       storage::ShardSet& shards, PendingBytes pending, Outlets outlets,
                       NodeService& service)
    : config_(&config),
      shards_(&shards),
      outlets_(std::move(outlets)),
      service_(&service),
      pending_(std::move(pending)),
      mail_(shards.env(), pending_, outlets_.links),
      router_(
          config, shards, pending_, outlets_.spawn,
          [this](Reply&& reply) { release(std::move(reply)); },
          [this](PostedBundle bundle) { post(std::move(bundle)); }),
      upkeep_(shards, config.timing.rebuild_after, outlets_.amend, outlets_.removed),
      disk_(shards, kinds),
      local_replies_(outlets_.gateways.size()),
      letters_(config, {shards.env().self.node, random_bits()},
               [&shards] { return shards.env().now; }) {
  for (const KindSpec* kind : kinds.kinds()) {
    if (kind->is_always_active) router_.leave_uncounted(kind->letter);
  }
}

void Dispatcher::receive(NodeInput input) {
  if (stopped_) return;
  try {
    std::visit([this](auto& message) { on(std::move(message)); }, input);
  } catch (const storage::DiskFailure& failure) {
    on(failure.error());
  }
}

void Dispatcher::on(const Error& error) {
  stopped_ = true;
  outlets_.fatal(error);
}

void Dispatcher::on(std::vector<Request> requests) {
  const replication::Environment& env = shards_->env();
  for (Request& request : requests) {
    if (request.call->op == node_op) {
      send_to_service(std::move(request));
      continue;
    }
    const ShardId shard = shard_of(request.call->actor.partition, shards_->size());
    const replication::Record& record = shards_->replica(shard).lease().record;
    request.epoch = record.epoch;
    if (record.owner == env.self.node) {
      router_.admit(std::move(request));
    } else if (env.peer(record.owner).linked) {
      mail_.add(record.owner, std::move(request));
    } else {
      release(reply_to(request, Bounce::retry));
    }
  }
}

void Dispatcher::send_to_service(Request request) {
  const NodeName node = request.call->actor.name;
  if (node == shards_->env().self.node) return service_->serve(std::move(request));
  if (shards_->env().peer(node).linked) return mail_.add(node, std::move(request));
  release(reply_to(request, Error{Code::unavailable, "node " + quote(node) + " is out of reach"}));
}

void Dispatcher::post(PostedBundle bundle) {
  Receipt receipt{bundle.sender, bundle.call.actor.key()};
  letters_.submit(std::move(bundle.call), [this, receipt](const Answer& answer) mutable {
    receipt.delivered = answer.ok();
    router_.receive(std::move(receipt));
  });
}

void Dispatcher::on(storage::DiskDone done) {
  if (done.sync_time) disk_.note_sync(*done.sync_time);
  shards_->disk_done(std::move(done));
}

void Dispatcher::on(Tick /*tick*/) {
  ticked_ = true;
  letters_.tick();
  for (AlarmRead& read : router_.look_for_alarms(outlets_.wall_clock()))
    outlets_.read_alarms(std::move(read));
}

void Dispatcher::release(Reply&& reply) {
  if (reply.origin.run == letters_.origin().run && reply.origin == letters_.origin())
    return letters_.receive(reply);
  if (reply.origin.node == shards_->env().self.node) {
    // It may be for an earlier run, which had more loops.
    if (reply.origin.loop >= local_replies_.size()) return;
    return local_replies_[reply.origin.loop].replies.push_back(std::move(reply));
  }
  mail_.add(std::move(reply));
}

void Dispatcher::on(lease::Event event) {
  std::visit([this](auto& news) { on(std::move(news)); }, event);
}

void Dispatcher::on(lease::Confirmed confirmed) {
  for (replication::Lease& lease : confirmed.leases) {
    const ShardId shard = lease.shard;
    shards_->touch(shard).confirmed(std::move(lease));
  }
  view_changed_ = true;
}

void Dispatcher::on(const lease::Unanswered& unanswered) {
  for (const replication::Proposal& proposal : unanswered.proposals) {
    shards_->touch(proposal.shard).unanswered(proposal.compared);
  }
}

void Dispatcher::on(const lease::Alive& alive) {
  alive_.emplace(alive.nodes.begin(), alive.nodes.end());
  judge_peers();
}

void Dispatcher::on(const lease::Members& members) {
  shards_->change_env().follow(members);
  outlets_.links(members);
  judge_peers();
}

void Dispatcher::on(const LinkUp& link) {
  mail_.send();
  replication::Environment& env = shards_->change_env();
  env.peers[link.peer] = {true, link.link_number, env.now, link.store};
  heartbeat_due_ = env.now;
  judge_peers();
}

void Dispatcher::on(const LinkDown& link) {
  mail_.send();
  shards_->change_env().peers[link.peer].linked = false;
  peer_statuses_.erase(link.peer);
  router_.link_down(link.peer);
  judge_peers();
}

void Dispatcher::on(const PeerHeartbeat& heartbeat) {
  Result<NodeStatus> status = unpack<NodeStatus>(heartbeat.status);
  if (!status || peer_statuses_[heartbeat.peer] == *status) return;
  peer_statuses_[heartbeat.peer] = *std::move(status);
  judge_peers();
}

void Dispatcher::judge_peers() {
  replication::Environment& env = shards_->change_env();
  const auto has_key = [&](const NodeName& name) { return !alive_ || alive_->contains(name); };
  env.alive = has_key(env.self.node) && !status_.stalled;
  for (auto& [name, peer] : env.peers) {
    const auto status = peer_statuses_.find(name);
    const bool heard = status != peer_statuses_.end();
    // A node that has only just started may not have written its key yet.
    const bool is_new = env.now - peer.linked_at < env.settings.start_grace;
    peer.alive = (has_key(name) || is_new) && !(heard && status->second.stalled);
    peer.draining = heard && status->second.draining;
    peer.slow = heard && status->second.disk.slow;
    peer.lacks_link = heard && !status->second.out_of_reach.empty();
  }
  view_changed_ = true;
}

void Dispatcher::on(const PeerBatch& batch) {
  Result<Batch> parts = read_batch(batch.bytes, shards_->size());
  if (!parts) {
    spdlog::error("dropped a message from node {}: {}", batch.peer, parts.error().message);
    return;
  }
  for (replication::Message& message : parts->replication) {
    view_changed_ = view_changed_ || std::holds_alternative<replication::Announce>(message.body);
    const auto* piece = std::get_if<replication::SnapshotPiece>(&message.body);
    if (piece != nullptr && piece->last) {
      ++figures_.snapshots_received;
      view_changed_ = true;
    }
    const bool moves_log = std::holds_alternative<replication::Append>(message.body) ||
                           std::holds_alternative<replication::Ack>(message.body);
    replication::Replica& replica =
        moves_log ? shards_->touch_log(message.shard) : shards_->touch(message.shard);
    replica.receive(batch.peer, std::move(message));
  }
  for (Request& request : parts->requests) {
    if (request.call->op == node_op) {
      service_->serve(std::move(request));
    } else {
      router_.admit(std::move(request));
    }
  }
  if (parts->replies.empty()) return;
  for (Reply& reply : parts->replies) release(std::move(reply));
  for (Replies& waiting : local_replies_) {
    if (!waiting.replies.empty()) waiting.credits.push_back(batch.credit);
  }
}

void Dispatcher::on(Drain drain) {
  shards_->change_env().draining = true;
  drained_ = std::move(drain.done);
  apply_until_ = shards_->env().now + 10 * tick_interval;
  view_changed_ = true;
}

// The order of these duties matters.
void Dispatcher::flush(Millis now) {
  if (stopped_) return;
  // 1. The actors get their requests, so that they work while the rest is done.
  router_.deliver();
  // 2. The commits that have been logged go to the disk and to the copies.
  storage::ShardSet::Flushed flushed = shards_->flush(now, ticked_);
  for (replication::Outgoing& out : flushed.messages) mail_.add(out.to, std::move(out.message));
  if (!flushed.proposals.empty()) outlets_.propose(std::move(flushed.proposals));
  // 3. A backup's cut is taken before any gate opens. The gates that its hold skips are looked at
  // again when it is released, or at the next tick.
  for (Reply& reply : service_->flush()) release(std::move(reply));
  if (service_->holds_outputs()) flushed.shards.clear();
  // 4. The gates let out what is durable by now.
  for (const ShardId shard : flushed.shards) router_.shard_changed(shard);
  mail_.send();
  // 5. The gateway hears of a new link before it gets anything that came over that link. A count of
  // actors that is off for a moment does no harm, but 0 must mean none.
  view_changed_ = view_changed_ || (router_.active_actors() == 0) != (figures_.active_actors == 0);
  if (ticked_ || view_changed_) publish();
  send_to_gateways();
  // 6. The letters that the gates have let out, or that a new view has rerouted, set off.
  send_letters();
  if (std::exchange(ticked_, false)) keep_house();
}

void Dispatcher::send_letters() {
  std::vector<Request> requests = letters_.take_requests();
  if (requests.empty()) return;
  on(std::move(requests));
  router_.deliver();
  mail_.send();
}

void Dispatcher::send_to_gateways() {
  for (std::size_t loop = 0; loop < local_replies_.size(); ++loop) {
    auto& [replies, credits] = local_replies_[loop];
    if (replies.empty()) continue;
    std::size_t bytes = 0;
    for (const Reply& reply : replies) bytes += weight_of(reply);
    credits.push_back(pending_.take(bytes));
    outlets_.gateways[loop](Replies{take_with_room(replies), std::exchange(credits, {})});
  }
}

void Dispatcher::publish() {
  const Millis now = shards_->env().now;
  NodeStatus status = status_of(*shards_, disk_.status(), peer_statuses_, alive_);
  status.certificates = certificates_.certificates();
  const bool changed = status != status_;
  status_ = std::move(status);
  if (std::exchange(view_changed_, false) || changed) {
    ClusterView view = view_of(*shards_, status_, peer_statuses_);
    figures_.active_actors = router_.active_actors();
    view.figures = figures_;
    report_view(view, shards_->env());
    letters_.set_view(view);
    for (const Post<GatewayInput>& gateway : outlets_.gateways) gateway(view);
  }
  if (changed || now >= heartbeat_due_) {
    // The tick that comes nearest.
    heartbeat_due_ = now + config_->timing.heartbeat - tick_interval / 2;
    outlets_.links(SendHeartbeat{pack(status_)});
  }
}

void Dispatcher::keep_house() {
  const Millis now = shards_->env().now;
  if (drained_ && !can_hand_over(*shards_) &&
      (now >= apply_until_ || (has_applied_all(*shards_) && letters_.is_idle()))) {
    std::exchange(drained_, {})();
  }
  if (now < sweep_due_) return router_.continue_sweep();
  sweep_due_ = now + std::min(config_->timing.evict_after / 2, Millis{500});
  disk_.look(peer_statuses_);
  certificates_.look(outlets_.wall_clock());
  router_.evict_idle();
  if (alive_) upkeep_.look(*alive_);
  router_.report();
  report_backlog(*shards_, pending_.used());
  // Time alone changes who counts as alive, and the view does not show that.
  const bool stale = view_changed_ || router_.active_actors() != figures_.active_actors;
  judge_peers();
  view_changed_ = stale;
  const std::ptrdiff_t serving =
      std::ssize(status_.serving) - std::ranges::count(status_.serving, Epoch{});
  if (std::exchange(logged_shards_, serving) != serving && !shards_->env().peers.empty()) {
    spdlog::info("serving {} of {} shards", serving, shards_->size());
  }
}

}  // namespace tenure::actors
