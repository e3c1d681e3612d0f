#include "storage/lease/etcd/proposer.hpp"

#include <spdlog/spdlog.h>

namespace tenure::lease {
namespace {

using replication::Lease;
using replication::Proposal;

// etcd allows 128 operations in a transaction, and counts nested ones against what is left.
constexpr std::size_t batch_size = 100;
constexpr std::size_t most_batches = 128;
constexpr std::size_t failures_to_warn = 20;

Map if_then_else(Map condition, Array then, Map read_otherwise) {
  return {{"compare", Array{std::move(condition)}},
          {"success", std::move(then)},
          {"failure", Array{Map{{"request_range", std::move(read_otherwise)}}}}};
}

bool succeeded(const Value& transaction) {
  return transaction["succeeded"] == Value(true);
}

}  // namespace

void Proposer::propose(std::vector<Proposal> proposals) {
  for (Proposal& proposal : proposals) {
    invariant(proposal.shard.value < mirror_->shards(), "a proposal names no shard");
    waiting_.push_back(std::move(proposal));
  }
  // By timer, so that proposals that arrive together share a batch.
  loop_->cancel(launch_timer_);
  launch_timer_ = loop_->after({}, [this] { launch_waiting(); });
}

void Proposer::on_healthy() {
  std::vector<BatchId> hopeless;
  for (const auto& [id, batch] : batches_) {
    if (batch.call == 0 || batch.term < endpoints_->term()) hopeless.push_back(id);
  }
  for (const BatchId id : hopeless) mirror_->unanswered(end(id));
}

void Proposer::launch_waiting() {
  while (!waiting_.empty() && batches_.size() < most_batches) {
    const BatchId id = ++last_id_;
    Batch& batch = batches_[id];
    // etcd refuses a transaction that writes one key twice.
    std::set<ShardId> shards;
    for (Proposal& proposal : std::exchange(waiting_, {})) {
      const bool fits = shards.size() < batch_size && shards.insert(proposal.shard).second;
      (fits ? batch.proposals : waiting_).push_back(std::move(proposal));
    }
    batch.patience = patience_;
    batch.deadline = loop_->after(patience_, [this, id] { on_deadline(id); });
    if (!mirror_->is_lost()) send(id);
  }
}

void Proposer::send(BatchId id) {
  Batch& batch = batches_.at(id);
  batch.member = endpoints_->current();
  batch.term = endpoints_->term();
  ++batch.members_tried;
  batch.call = loop_->send({.url = endpoints_->url("/v3/kv/txn"),
                            .body = transaction(batch.proposals),
                            .done = [this, id](const HttpReply& reply) { on_reply(id, reply); }});
}

void Proposer::on_reply(BatchId id, const HttpReply& reply) {
  Batch& batch = batches_.at(id);
  const std::size_t expected = succeeded(reply.body) ? batch.proposals.size() : 1;
  if (reply.ok() && items_in(reply.body["responses"]).size() == expected) {
    patience_ = least_patience;
    failures_ = 0;
    endpoints_->note_term(reply.body);
    return settle(end(id), reply.body);
  }
  fail(batch, reply.ok() ? "the answer to a transaction is malformed" : reply.failure);
  if (reply.outcome == HttpReply::Outcome::not_sent && batch.members_tried < endpoints_->size()) {
    send(id);
  }
}

void Proposer::on_deadline(BatchId id) {
  Batch& batch = batches_.at(id);
  if (batch.call != 0) {
    patience_ = std::clamp(2 * batch.patience, patience_, most_patience);
    fail(batch, "no answer to a transaction in " + std::to_string(batch.patience.count()) + " ms");
  }
  mirror_->unanswered(end(id));
}

void Proposer::settle(std::vector<Proposal> proposals, const Value& response) {
  if (!succeeded(response)) {
    mirror_->on_cluster_key(range_in(response), {});
    return mirror_->unanswered(std::move(proposals));
  }
  std::vector<Lease> leases;
  std::vector<Proposal> unsettled;
  for (std::size_t i = 0; i < proposals.size(); ++i) {
    Proposal& proposal = proposals[i];
    const Value& outcome = response["responses"][i]["response_txn"];
    if (succeeded(outcome)) {
      leases.push_back({proposal.shard, revision_of(response), std::move(proposal.record)});
    } else if (std::optional<Lease> winner = mirror_->winner_over(proposal, range_in(outcome))) {
      leases.push_back(std::move(*winner));
    } else {
      unsettled.push_back(std::move(proposal));
    }
  }
  mirror_->confirm(std::move(leases));
  mirror_->unanswered(std::move(unsettled));
}

void Proposer::fail(Batch& batch, const std::string& cause) {
  loop_->cancel(std::exchange(batch.call, 0));
  if (++failures_ == failures_to_warn) spdlog::warn("etcd keeps failing writes: {}", cause);
  endpoints_->failed(batch.member, cause);
}

std::vector<Proposal> Proposer::end(BatchId id) {
  Batch batch = std::move(batches_.extract(id).mapped());
  loop_->cancel(batch.call);
  loop_->cancel(batch.deadline);
  if (!waiting_.empty()) propose({});
  return std::move(batch.proposals);
}

// The outer condition keeps a node from writing records into an etcd that has lost its cluster.
Value Proposer::transaction(const std::vector<Proposal>& proposals) const {
  const Keyspace& keys = mirror_->keys();
  Array swaps;
  for (const Proposal& proposal : proposals) {
    const std::string name = Keyspace::shard(proposal.shard);
    const Map write{{"request_put", keys.put(name, encode(proposal.record))}};
    swaps.emplace_back(Map{{"request_txn", if_then_else(keys.has_revision(name, proposal.compared),
                                                        Array{write}, keys.key(name))}});
  }
  return if_then_else(keys.has_value(Keyspace::cluster, mirror_->identity()), std::move(swaps),
                      keys.key(Keyspace::cluster));
}

}  // namespace tenure::lease
