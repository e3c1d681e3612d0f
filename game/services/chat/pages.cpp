#include "game/services/chat/pages.hpp"

#include <algorithm>

#include "wire/fields.hpp"

namespace tenure::game {

Result<PageRequest> parse_page(const Value& request, std::size_t most) {
  constexpr std::int64_t any = std::numeric_limits<std::int64_t>::max();
  Fields fields(request);
  const PageRequest page{
      .since = fields.optional_integer("since", 0, any),
      .before = fields.optional_integer("before", 0, any),
      .limit = std::min<std::size_t>(fields.optional_integer("limit", 1, any).value_or(any), most)};
  if (const Status status = fields.status(); !status) return status.error();
  return page;
}

// The log is shorter than the retention if that has been raised.
Result<std::uint64_t> Pages::oldest_kept(std::uint64_t last) const {
  const Result<Events> oldest = log_(Seq{last - std::min(last, retention_) + 1}, Seq{last + 1}, 1);
  if (!oldest) return oldest.error();
  return oldest->empty() ? last + 1 : oldest->front().first.value;
}

// The log reads forwards, so this steps back through it a few items at a time.
Result<Pages::Events> Pages::newest(std::uint64_t first, std::uint64_t end,
                                    std::size_t max_bytes) const {
  constexpr std::uint64_t stride = 32;
  Events events;
  std::size_t bytes = 0;
  while (first < end && bytes < max_bytes) {
    const std::uint64_t from = end - std::min(stride, end - first);
    Result<Events> some = log_(Seq{from}, Seq{end}, std::numeric_limits<std::size_t>::max());
    if (!some) return some;
    for (; !some->empty() && bytes < max_bytes; some->pop_back()) {
      bytes += some->back().second.size();
      events.push_back(std::move(some->back()));
    }
    end = from;
  }
  std::ranges::reverse(events);
  return events;
}

Result<Page> Pages::read(const PageRequest& request, std::uint64_t last) const {
  const std::uint64_t wanted = request.since.value_or(0) + 1;
  const std::uint64_t end = std::min(request.before.value_or(last + 1), last + 1);
  Page page;
  if (wanted >= end) return page;
  const Result<std::uint64_t> oldest = oldest_kept(last);
  if (!oldest) return oldest.error();
  const std::uint64_t first = std::clamp(*oldest, wanted, end);
  if (request.since) page.missed = first - wanted;
  if (first == end) return page;

  const std::uint64_t count = std::min<std::uint64_t>(request.limit, end - first);
  const Result<Events> events = request.since
                                    ? log_(Seq{first}, Seq{first + count}, request.max_bytes)
                                    : newest(end - count, end, request.max_bytes);
  if (!events) return events.error();
  page.more = events->size() < end - first;
  for (const auto& [seq, event] : *events) {
    Result<Value> item = decode_(event);
    if (!item) return item.error();
    page.items.push_back(*std::move(item));
  }
  return page;
}

}  // namespace tenure::game
