#include "actors/gateway/transport/backlogs.hpp"

#include <algorithm>
#include <queue>

namespace tenure::transport {
namespace {

// The total is looked at each time that this part of the limit has been queued.
constexpr std::size_t audits_per_limit = 16;
constexpr std::size_t shares_in_limit = 4;

struct Backlog {
  std::size_t bytes = 0;
  std::vector<std::shared_ptr<Pipe>> pipes;
};

}  // namespace

void Backlogs::set_holder(std::uint64_t connection, std::uint64_t holder) {
  if (const auto entry = entries_.find(connection); entry != entries_.end()) {
    entry->second.holder = holder;
  }
}

bool Backlogs::note(std::size_t bytes) {
  const std::size_t enough = limit_ / audits_per_limit;
  const bool was_due = queued_ >= enough;
  queued_ += bytes;
  return !was_due && queued_ >= enough;
}

std::size_t Backlogs::enforce() {
  queued_ = 0;
  std::size_t total = 0;
  std::unordered_map<std::uint64_t, Backlog> by_holder;
  for (const auto& [connection, entry] : entries_) {
    std::shared_ptr<Pipe> pipe = entry.pipe.lock();
    if (!pipe || pipe->unsent() == 0) continue;
    Backlog& backlog = by_holder[entry.holder];
    total += pipe->unsent();
    backlog.bytes += pipe->unsent();
    backlog.pipes.push_back(std::move(pipe));
  }
  std::priority_queue<std::pair<std::size_t, Backlog*>> largest;
  for (auto& [holder, backlog] : by_holder) {
    std::ranges::sort(backlog.pipes, {}, &Pipe::unsent);
    largest.emplace(backlog.bytes, &backlog);
  }
  std::size_t dropped = 0;
  while (!largest.empty() && (total > limit_ || largest.top().first > limit_ / shares_in_limit)) {
    Backlog& backlog = *largest.top().second;
    largest.pop();
    Pipe& pipe = *backlog.pipes.back();
    total -= pipe.unsent();
    backlog.bytes -= pipe.unsent();
    // A close frame would wait behind the very bytes that must go.
    pipe.abort();
    ++dropped;
    backlog.pipes.pop_back();
    if (!backlog.pipes.empty()) largest.emplace(backlog.bytes, &backlog);
  }
  return dropped;
}

}  // namespace tenure::transport
