#include "storage/replication/owner.hpp"

#include "wire/error.hpp"

namespace tenure::replication {
namespace {

Record passed_to(Record record, NodeName node) {
  record.epoch = record.epoch.next();
  record.owner = std::move(node);
  return record;
}

}  // namespace

Owner::Owner(ShardLog& log, bool& current, const Record& record) : log_(&log), current_(&current) {
  // Before the first epoch nothing was committed, so there is nothing to be behind.
  if (current || record.epoch == Epoch{1}) {
    open_epoch(record);
  } else {
    inquiry_.emplace(log, record);
  }
}

void Owner::open_epoch(const Record& record) {
  inquiry_.reset();
  *current_ = true;
  marker_ = append(nullptr);
  const auto add_feed = [&](const NodeName& node) {
    if (node != log_->env().self.node && feed_of(node) == nullptr) {
      feeds_.emplace_back(*log_, node, marker_);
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

void Owner::advance(const Record& record, const Record* proposed) {
  if (inquiry_) {
    inquiry_->advance();
    if (!inquiry_->passed()) return;
    open_epoch(record);
  }
  for (; !writes_.empty() && writes_.front().ticket <= log_->env().done; writes_.pop_front()) {
    synced_ = writes_.front().last;
  }
  round_ = round_wanted_;
  choose_joiners(record);
  count_acknowledgements(record, proposed);
  for (Feed& feed : feeds_) feed.advance(round_);
  if (handover_ || proposed == nullptr) plan_handover(record);
}

void Owner::choose_joiners(const Record& record) {
  joiners_.clear();
  for (const Feed& feed : feeds_) {
    if (!record.lists(feed.member()) && feed.keeps_up() && feed.matched() >= marker_ &&
        std::ranges::count(record.wanted, feed.member().node) > 0) {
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
      const Feed* feed = feed_of(member.node);
      const bool counts = feed != nullptr && feed->member() == member;
      everywhere = std::min(everywhere, counts ? feed->matched() : 0);
      confirmed = std::min(confirmed, counts ? feed->round() : 0);
    }
  };
  wait_for(record.in_sync);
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

// A draining owner passes the shard to the first fit copy. Any other returns it to the preferred
// owner once that node has been back for a while.
void Owner::plan_handover(const Record& record) {
  const Environment& env = log_->env();
  if (handover_ && env.now - handover_->since >= 4 * env.settings.retry_after) {
    no_handover_until_ = env.now + 6 * env.settings.rebalance_after;
  }
  const auto can_take = [&](const NodeName& node) {
    const Feed* feed = feed_of(node);
    if (feed == nullptr || !record.lists(feed->member()) || !feed->keeps_up()) return false;
    if (!env.fit_to_own(node)) return false;
    return env.draining || (node == record.wanted.front() && env.now >= no_handover_until_ &&
                            env.now - env.peer(node).linked_at >= env.settings.rebalance_after);
  };
  const auto heir = std::ranges::find_if(record.wanted, can_take);
  if (heir == record.wanted.end() || !serving()) {
    handover_.reset();
  } else if (!handover_ || handover_->to != *heir) {
    handover_ = Handover{*heir, env.now};
  }
}

std::optional<Record> Owner::wish(const Record& record) const {
  if (inquiry_) {
    if (!inquiry_->ahead()) return std::nullopt;
    return passed_to(record, *inquiry_->ahead());
  }
  if (auto smaller = shrunk(record)) return smaller;
  if (auto larger = grown(record)) return larger;
  // Timers go on committing, so the log may never be empty. The heir has it all the same.
  const Environment& env = log_->env();
  if (handover_ && (log_->commit() == log_->last().index ||
                    env.now - handover_->since >= env.settings.retry_after / 4)) {
    return passed_to(record, handover_->to);
  }
  return std::nullopt;
}

std::optional<Record> Owner::shrunk(const Record& record) const {
  const Environment& env = log_->env();
  const auto is_dropped = [&](const Member& member) {
    const Feed* feed = feed_of(member.node);
    return member != env.self && (env.lost(member) || feed == nullptr || feed->is_slow());
  };
  const auto size = static_cast<std::ptrdiff_t>(record.in_sync.size());
  const std::ptrdiff_t reached = std::ranges::count_if(record.in_sync, [&](const Member& member) {
    return member == env.self || env.peer(member.node).linked;
  });
  if (record.in_sync.size() <= env.settings.min_copies || 2 * reached < size) return std::nullopt;

  // Of a lost copy and a slow one, the lost one goes first.
  auto dropped = std::ranges::find_if(record.in_sync, [&](const Member& m) { return env.lost(m); });
  if (dropped == record.in_sync.end()) dropped = std::ranges::find_if(record.in_sync, is_dropped);
  if (dropped == record.in_sync.end()) return std::nullopt;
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
