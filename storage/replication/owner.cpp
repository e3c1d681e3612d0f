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
  match_feeds(lease, marker_);
}

// A node that the record no longer mentions will erase its copy, so its progress is forgotten.
void Owner::match_feeds(const Lease& lease, Index next) {
  const Record& record = lease.record;
  feeds_at_ = lease.revision;
  const auto is_dropped = [&](const Feed& feed) { return !record.mentions(feed.member().node); };
  for (Feed& feed : feeds_) {
    if (!is_dropped(feed)) continue;
    feed.close_snapshot();
    fresh_attempt_ = std::max(fresh_attempt_, feed.attempt() + 1);
  }
  std::erase_if(feeds_, is_dropped);
  const auto add_feed = [&](const NodeName& node) {
    if (node != log_->env().self.node && feed_of(node) == nullptr) {
      feeds_.emplace_back(*log_, node, next, lease.revision, fresh_attempt_);
    }
  };
  for (const Member& member : record.in_sync) add_feed(member.node);
  for (const NodeName& node : record.wanted) add_feed(node);
}

void Owner::stop() {
  for (Feed& feed : feeds_) feed.close_snapshot();
}

const Feed* Owner::feed_of(const NodeName& node) const {
  const auto found =
      std::ranges::find_if(feeds_, [&](const Feed& feed) { return feed.member().node == node; });
  return found == feeds_.end() ? nullptr : &*found;
}

Index Owner::append(Payload payload) {
  const Index index = log_->last().index + 1;
  log_->append({Entry{{log_->fence(), index}, std::move(payload)}});
  writes_.push_back({log_->ticket(), index});
  return index;
}

void Owner::receive(const NodeName& from, const Message::Body& body) {
  const auto* reply = std::get_if<ProbeReply>(&body);
  if (reply != nullptr && inquiry_) inquiry_->receive(from, *reply);
  for (Feed& feed : feeds_) {
    if (feed.member().node != from) continue;
    std::visit(
        [&](const auto& answer) {
          if constexpr (requires { feed.receive(answer); }) feed.receive(answer);
        },
        body);
  }
}

void Owner::receive(DiskRead read) {
  for (Feed& feed : feeds_) {
    if (feed.member().node == read.reader.peer) return feed.receive(std::move(read));
  }
}

void Owner::advance(const Lease& lease, const Record* proposed) {
  const Record& record = lease.record;
  if (inquiry_) {
    inquiry_->advance();
    if (!inquiry_->passed()) return;
    open_epoch(lease);
  }
  if (feeds_at_ != lease.revision) match_feeds(lease, log_->last().index + 1);
  for (; !writes_.empty() && writes_.front().ticket <= log_->env().done; writes_.pop_front()) {
    synced_ = writes_.front().last;
  }
  round_ = round_wanted_;
  choose_joiners(record);
  count_acknowledgements(record, proposed);
  const auto may_be_whole = [&](const Feed& feed) {
    const Peer& peer = log_->env().peer(feed.member().node);
    const bool is_listed = record.lists({feed.member().node, peer.store});
    return is_listed && peer.alive && !peer.draining && !feed.is_damaged();
  };
  const bool stays = !log_->is_damaged() || std::ranges::none_of(feeds_, may_be_whole);
  for (Feed& feed : feeds_) {
    const Member& member = feed.member();
    const bool is_needed = record.lists(member) || (proposed != nullptr && proposed->lists(member));
    feed.advance(round_,
                 {stays, !log_->is_damaged() && (!is_needed || mutated(Mutation::refill_in_sync)),
                  stays && log_->is_damaged()});
  }
  if (handover_ || proposed == nullptr) plan_handover(record);
}

void Owner::choose_joiners(const Record& record) {
  const Environment& env = log_->env();
  joiners_.clear();
  for (const Feed& feed : feeds_) {
    if (record.lists(feed.member())) continue;
    const Peer& peer = env.peer(feed.member().node);
    // A damaged copy is refilled first, if this one can do that.
    if (peer.draining || (feed.is_damaged() && !log_->is_damaged())) continue;
    if (peer.slow && has_enough_copies(env, record)) continue;
    if (feed.keeps_up() && feed.matched() >= marker_ && record.wants(feed.member().node)) {
      joiners_.push_back(feed.member());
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
      const Feed* feed = feed_of(member.node);
      const bool counts = feed != nullptr && feed->member() == member;
      everywhere = std::min(everywhere, counts ? feed->matched() : 0);
      confirmed = std::min(confirmed, counts ? feed->round() : 0);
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
  for (const Feed& feed : feeds_) needed = std::min(needed, feed.needed());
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
  const Feed* feed = feed_of(node);
  if (feed == nullptr || !log_->env().fit_to_own(node)) return false;
  if (feed->is_damaged() && !log_->is_damaged() && !log_->env().draining) return false;
  return (record.lists(feed->member()) && feed->keeps_up()) || mutated(Mutation::hand_over_to_any);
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
    const Feed* feed = feed_of(member.node);
    const Peer& peer = env.peer(member.node);
    if (feed == nullptr || feed->member() != member || feed->is_damaged() || !feed->keeps_up() ||
        !peer.alive || peer.draining) {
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
    const Feed* feed = feed_of(member.node);
    // A node that is about to stop goes while it still answers, so that no commit waits for it.
    const Peer& peer = env.peer(member.node);
    const bool stops = peer.draining && !env.draining;
    return member != env.self &&
           (env.lost(member) || feed == nullptr || feed->is_slow() || peer.slow || stops);
  };
  const auto is_to_be_refilled = [&](const Member& member) {
    const Feed* feed = feed_of(member.node);
    return feed != nullptr && feed->is_damaged() && !log_->is_damaged();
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
    if (feed_of(joiner.node)->matched() < log_->commit()) continue;
    Record larger = record;
    // The node's earlier store, if it is still listed, is gone for good.
    std::erase_if(larger.in_sync, [&](const Member& member) { return member.node == joiner.node; });
    larger.in_sync.push_back(joiner);
    return larger;
  }
  return std::nullopt;
}

}  // namespace tenure::replication
