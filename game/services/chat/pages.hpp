// Pages: reads a chat channel or a feed back from its log, where each item is one step. Pure but
// for the `Log` that it is given, whose errors it passes on. One thread uses it at a time.
#pragma once

#include <functional>

#include "wire/error.hpp"
#include "wire/ids.hpp"
#include "wire/value.hpp"

namespace tenure::game {

// A page ends at the item that takes it past this. A full feed is less.
inline constexpr std::size_t max_page_bytes = std::size_t{3} << 19;

struct PageRequest {
  // Both exclusive.
  std::optional<std::uint64_t> since;
  std::optional<std::uint64_t> before;
  std::size_t limit = 1;
  std::size_t max_bytes = max_page_bytes;
};

// From `since`, `before` and `limit`, which is lowered to `most`.
Result<PageRequest> parse_page(const Value& request, std::size_t most);

struct Page {
  // Oldest first.
  Array items;
  // Others are left, in the direction of reading.
  bool more = false;
  // How many items after `since` are no longer kept.
  std::uint64_t missed = 0;
};

class Pages {
 public:
  using Events = std::vector<std::pair<Seq, std::string>>;
  // Those that it still has from `first` up to `end`. It stops early once they weigh `max_bytes`.
  using Log = std::function<Result<Events>(Seq first, Seq end, std::size_t max_bytes)>;
  using Decode = std::function<Result<Value>(std::string_view event)>;

  // Only the newest `retention` items are shown, even if the log has more.
  Pages(Log log, Decode decode, std::uint64_t retention)
      : log_(std::move(log)), decode_(std::move(decode)), retention_(retention) {}

  // With `since`, the oldest that the request allows, and otherwise the newest. Items are numbered
  // from 1 to `last` without a gap.
  Result<Page> read(const PageRequest& request, std::uint64_t last) const;

 private:
  Result<std::uint64_t> oldest_kept(std::uint64_t last) const;
  Result<Events> newest(std::uint64_t first, std::uint64_t end, std::size_t max_bytes) const;

  Log log_;
  Decode decode_;
  std::uint64_t retention_;
};

}  // namespace tenure::game
