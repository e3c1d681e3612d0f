#include "storage/replication/owner.hpp"

#include "storage/replication/mutation.hpp"
#include "wire/error.hpp"

namespace tenure::replication {
namespace {

Record passed_to(Record record, NodeName node) {
  record.epoch = record.epoch.next();
  record.owner = std::move(node);
  return record;
}

// Every wanted node has a copy that is in sync, and is not known to have lost it.
bool has_all_wanted(const Environment& env, const Record& record) {
  return std::ranges::all_of(record.wanted, [&](const NodeName& node) {
    const auto member = std::ranges::find(record.in_sync, node, &Member::node);
    return member != record.in_sync.end() && !env.lost(*member);
  });
}

bool has_enough_copies(const Environment& env, const Record& record) {
  const auto is_there = [&](const Member& member) { return !env.lost(member); };
  return std::cmp_greater_equal(std::ranges::count_if(record.in_sync, is_there),
                                env.settings.min_copies);
}

// How long a shard is left alone after a handover that the coordinator left hanging.
Millis short_rest(const Environment& env) {
  return 25 * env.settings.retry_after;
}

}  // namespace

Owner::Owner(ShardLog& log, bool& current, const Lease& lease) : log_(&log), current_(&current) {
  // Before the first epoch nothing was committed, so there is nothing to be behind.
  if (current || lease.record.epoch == Epoch{1} || mutated(Mutation::skip_inquiry)) {
    open_epoch(lease);
  } else {
    inquiry_.emplace(log, lease.record);
  }
}

void Owner::open_epoch(const Lease& lease) {
  inquiry_.reset();
  *current_ = true;
  marker_ = append(nullptr);
  log_->hurry();
  match_replicators(lease, marker_);
}

// A node that the record no longer mentions will erase its copy, so its progress is forgotten.
void Owner::match_replicators(const Lease& lease, Index next) {
  const Record& record = lease.record;
  replicators_at_ = lease.revision;
  const auto is_dropped = [&](const Replicator& replicator) {
    return !record.mentions(replicator.member().node);
  };
  for (Replicator& replicator : replicators_) {
    if (!is_dropped(replicator)) continue;
    replicator.close_snapshot();
    fresh_attempt_ = std::max(fresh_attempt_, replicator.attempt() + 1);
  }
  std::erase_if(replicators_, is_dropped);
  const auto add_replicator = [&](const NodeName& node) {
    if (node != log_->env().self.node && replicator_of(node) == nullptr) {
      replicators_.emplace_back(*log_, node, next, lease.revision, fresh_attempt_);
    }
  };
  for (const Member& member : record.in_sync) add_replicator(member.node);
  for (const NodeName& node : record.wanted) add_replicator(node);
}

void Owner::stop() {
  for (Replicator& replicator : replicators_) replicator.close_snapshot();
}

const Replicator* Owner::replicator_of(const NodeName& node) const {
  const auto found = std::ranges::find_if(
      replicators_, [&](const Replicator& replicator) { return replicator.member().node == node; });
  return found == replicators_.end() ? nullptr : &*found;
}

Index Owner::append(Payload payload) {
  const Index index = log_->last().index + 1;
  log_->append_own(std::move(payload));
  writes_.push_back({log_->ticket(), index});
  return index;
}

void Owner::receive(const NodeName& from, const Message::Body& body) {
  const auto* reply = std::get_if<ProbeReply>(&body);
  if (reply != nullptr && inquiry_) inquiry_->receive(from, *reply);
  for (Replicator& replicator : replicators_) {
    if (replicator.member().node != from) continue;
    std::visit(
        [&](const auto& answer) {
          if constexpr (requires { replicator.receive(answer); }) replicator.receive(answer);
        },
        body);
  }
}

void Owner::receive(DiskRead read) {
  for (Replicator& replicator : replicators_) {
    if (replicator.member().node == read.reader.peer) return replicator.receive(std::move(read));
  }
}

void Owner::advance(const Lease& lease, const Record* proposed) {
  const Record& record = lease.record;
  if (inquiry_) {
    inquiry_->advance();
    if (!inquiry_->passed()) return;
    open_epoch(lease);
  }
  if (replicators_at_ != lease.revision) match_replicators(lease, log_->last().index + 1);
  choose_joiners(record);
  replicate(record, proposed);
  if (handover_ || proposed == nullptr) plan_handover(record);
}

void Owner::replicate(const Record& record, const Record* proposed) {
  for (; !writes_.empty() && writes_.front().ticket <= log_->env().done; writes_.pop_front()) {
    synced_ = writes_.front().last;
  }
  round_ = round_wanted_;
  count_acknowledgements(record, proposed);
  const auto may_be_whole = [&](const Replicator& replicator) {
    const Peer& peer = log_->env().peer(replicator.member().node);
    const bool is_listed = record.lists({replicator.member().node, peer.store});
    return is_listed && peer.alive && !peer.draining && !replicator.is_damaged();
  };
  const bool stays = !log_->is_damaged() || std::ranges::none_of(replicators_, may_be_whole);
  for (Replicator& replicator : replicators_) {
    const Member& member = replicator.member();
    const bool is_needed = record.lists(member) || (proposed != nullptr && proposed->lists(member));
    replicator.advance(
        round_, {stays, !log_->is_damaged() && (!is_needed || mutated(Mutation::refill_in_sync)),
                 stays && log_->is_damaged()});
  }
}

void Owner::choose_joiners(const Record& record) {
  const Environment& env = log_->env();
  joiners_.clear();
  for (const Replicator& replicator : replicators_) {
    if (record.lists(replicator.member())) continue;
    const Peer& peer = env.peer(replicator.member().node);
    // A damaged copy is refilled first, if this one can do that.
    if (peer.draining || (replicator.is_damaged() && !log_->is_damaged())) continue;
    if (peer.slow && has_enough_copies(env, record)) continue;
    if (replicator.keeps_up() && replicator.matched() >= marker_ &&
        record.wants(replicator.member().node)) {
      joiners_.push_back(replicator.member());
    }
  }
}

void Owner::count_acknowledgements(const Record& record, const Record* proposed) {
  if (record.in_sync.size() < log_->env().settings.min_copies) return;
  Index everywhere = synced_;
  Round confirmed = round_;
  const auto wait_for = [&](const std::vector<Member>& members) {
    for (const Member& member : members) {
      if (member == log_->env().self) continue;
      if (mutated(Mutation::commit_without_last_copy) && member == members.back()) continue;
      if (mutated(Mutation::grow_without_waiting) && !record.lists(member)) continue;
      const Replicator* replicator = replicator_of(member.node);
      const bool counts = replicator != nullptr && replicator->member() == member;
      everywhere = std::min(everywhere, counts ? replicator->matched() : 0);
      confirmed = std::min(confirmed, counts ? replicator->round() : 0);
    }
  };
  const bool hasty = mutated(Mutation::shrink_before_confirmed) && proposed != nullptr;
  if (!hasty) wait_for(record.in_sync);
  wait_for(joiners_);
  if (proposed != nullptr) wait_for(proposed->in_sync);
  if (everywhere >= marker_) log_->commit_to(everywhere);
  confirmed_ = std::max(confirmed_, confirmed);
}

Index Owner::needed() const {
  Index needed = log_->last().index;
  for (const Replicator& replicator : replicators_) needed = std::min(needed, replicator.needed());
  return needed;
}

void Owner::plan_handover(const Record& record) {
  const Environment& env = log_->env();
  if (handover_ && env.now - handover_->since >= 4 * env.settings.retry_after) {
    handover_hung_at_ = env.now;
  }
  const NodeName* heir = serving() ? choose_heir(record) : nullptr;
  if (heir == nullptr) {
    handover_.reset();
  } else if (!handover_ || handover_->to != *heir) {
    handover_ = Handover{*heir, env.now};
  }
}

bool Owner::can_take(const Record& record, const NodeName& node) const {
  const Replicator* replicator = replicator_of(node);
  if (replicator == nullptr || !log_->env().fit_to_own(node)) return false;
  if (replicator->is_damaged() && !log_->is_damaged() && !log_->env().draining) return false;
  return (record.lists(replicator->member()) && replicator->keeps_up()) ||
         mutated(Mutation::hand_over_to_any);
}

bool Owner::has_rested(Millis rest) const {
  return !handover_hung_at_ || log_->env().now - *handover_hung_at_ >= rest;
}

// A node that is drained or slow is still better than answering that a world is corrupt.
const NodeName* Owner::whole_heir(const Record& record) const {
  const Environment& env = log_->env();
  if (!log_->is_damaged() || !has_rested(short_rest(env))) return nullptr;
  const NodeName* heir = nullptr;
  for (const Member& member : record.in_sync) {
    const Replicator* replicator = replicator_of(member.node);
    const Peer& peer = env.peer(member.node);
    if (replicator == nullptr || replicator->member() != member || replicator->is_damaged() ||
        !replicator->keeps_up() || !peer.alive || peer.draining) {
      continue;
    }
    if (heir == nullptr || !env.fit_to_own(*heir)) heir = &member.node;
  }
  return heir;
}

// An owner that must go passes the shard to the first fit copy. Any other passes it only to the
// preferred owner: at once if an operator chose that node, and else when it has been up a while.
const NodeName* Owner::choose_heir(const Record& record) const {
  const Environment& env = log_->env();
  if (const NodeName* whole = whole_heir(record)) return whole;
  const bool is_surplus = !record.wants(env.self.node) && has_all_wanted(env, record);
  if (env.draining ||
      (has_rested(short_rest(env)) && (is_surplus || !env.fit_to_own(env.self.node)))) {
    for (const NodeName& node : record.wanted) {
      if (can_take(record, node)) return &node;
    }
    for (const Member& member : record.in_sync) {
      if (env.draining && can_take(record, member.node)) return &member.node;
    }
    return nullptr;
  }
  if (record.wanted.empty() || !can_take(record, record.wanted.front())) return nullptr;
  const NodeName& preferred = record.wanted.front();
  if (env.peer(preferred).lacks_link) return nullptr;
  const bool is_due =
      env.membership && env.membership->pins.contains(log_->shard())
          ? has_rested(short_rest(env))
          : has_rested(6 * env.settings.rebalance_after) &&
                env.now - env.peer(preferred).linked_at >= env.settings.rebalance_after;
  return is_due ? &preferred : nullptr;
}

std::optional<Record> Owner::wish(const Record& record) const {
  if (inquiry_) {
    if (!inquiry_->ahead()) return std::nullopt;
    return passed_to(record, *inquiry_->ahead());
  }
  if (auto smaller = shrunk(record)) return smaller;
  if (auto larger = grown(record)) return larger;
  if (auto moved = replanned(record)) return moved;
  if (auto smaller = without_surplus(record)) return smaller;
  // Timers go on committing, so the log may never be empty. The heir has it all the same.
  const Environment& env = log_->env();
  if (handover_ && (log_->commit() == log_->last().index ||
                    env.now - handover_->since >= env.settings.retry_after / 4)) {
    Record passed = passed_to(record, handover_->to);
    const Member heir{passed.owner, env.peer(passed.owner).store};
    if (mutated(Mutation::hand_over_to_any) && !passed.lists(heir)) passed.in_sync.push_back(heir);
    return passed;
  }
  return std::nullopt;
}

std::optional<Record> Owner::replanned(const Record& record) const {
  const Membership* membership = log_->env().membership.get();
  if (membership == nullptr || membership->revision <= record.planned) return std::nullopt;
  const std::vector<NodeName>& wanted = membership->plan.at(log_->shard().value);
  if (wanted == record.wanted) return std::nullopt;
  Record moved = record;
  moved.wanted = wanted;
  moved.planned = membership->revision;
  return moved;
}

// Grow before shrink: a copy that is no longer wanted stays until all the wanted ones are there.
std::optional<Record> Owner::without_surplus(const Record& record) const {
  const Environment& env = log_->env();
  if (record.in_sync.size() <= std::max(record.wanted.size(), env.settings.min_copies) ||
      !has_all_wanted(env, record) || log_->is_damaged()) {
    return std::nullopt;
  }
  for (const Member& member : record.in_sync) {
    if (member == env.self || record.wants(member.node)) continue;
    Record smaller = record;
    std::erase(smaller.in_sync, member);
    return smaller;
  }
  return std::nullopt;
}

std::optional<Record> Owner::shrunk(const Record& record) const {
  const Environment& env = log_->env();
  const auto is_dropped = [&](const Member& member) {
    const Replicator* replicator = replicator_of(member.node);
    // A node that is about to stop goes while it still answers, so that no commit waits for it.
    const Peer& peer = env.peer(member.node);
    const bool stops = peer.draining && !env.draining;
    return member != env.self && (env.lost(member) || replicator == nullptr ||
                                  replicator->is_slow() || peer.slow || stops);
  };
  const auto is_to_be_refilled = [&](const Member& member) {
    const Replicator* replicator = replicator_of(member.node);
    return replicator != nullptr && replicator->is_damaged() && !log_->is_damaged();
  };
  const auto size = static_cast<std::ptrdiff_t>(record.in_sync.size());
  const std::ptrdiff_t reached = std::ranges::count_if(record.in_sync, [&](const Member& member) {
    return member == env.self || env.peer(member.node).linked;
  });
  if (2 * reached < size) return std::nullopt;

  // A lost copy goes first, then a slow one, and then a damaged one.
  const Settings& settings = env.settings;
  const auto none = record.in_sync.end();
  auto dropped = none;
  const bool has_spare = record.in_sync.size() > settings.min_copies;
  if (has_spare) {
    dropped = std::ranges::find_if(record.in_sync, [&](const Member& m) { return env.lost(m); });
    if (dropped == none) dropped = std::ranges::find_if(record.in_sync, is_dropped);
  }
  // Where there never is a copy to spare, commits wait for the refill.
  const bool is_full = reached == size && record.in_sync.size() >= settings.copies;
  if (dropped == none && (has_spare || is_full)) {
    dropped = std::ranges::find_if(record.in_sync, is_to_be_refilled);
  }
  if (dropped == none) return std::nullopt;
  Record smaller = record;
  std::erase(smaller.in_sync, *dropped);
  return smaller;
}

std::optional<Record> Owner::grown(const Record& record) const {
  for (const Member& joiner : joiners_) {
    if (replicator_of(joiner.node)->matched() < log_->commit()) continue;
    Record larger = record;
    // The node's earlier store, if it is still listed, is gone for good.
    std::erase_if(larger.in_sync, [&](const Member& member) { return member.node == joiner.node; });
    larger.in_sync.push_back(joiner);
    return larger;
  }
  return std::nullopt;
}

}  // namespace tenure::replication
