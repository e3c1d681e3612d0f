#include "actors/durable/rows/recent_writes.hpp"

#include <algorithm>
#include <utility>

#include "actors/durable/rows/rows.hpp"

namespace tenure::actors {

void RecentWrites::add(std::uint64_t commit, const std::vector<storage::Write>& writes) {
  using Kind = storage::Write::Kind;
  if (std::exchange(last_commit_, commit) != commit) last_writes_ = 0;
  for (; last_writes_ < writes.size(); ++last_writes_) {
    const storage::Write& write = writes[last_writes_];
    if (write.row.front() == static_cast<char>(Table::log)) continue;
    if (write.kind == Kind::put) rows_[write.row] = {write.value, commit};
    if (write.kind == Kind::erase) rows_[write.row] = {std::nullopt, commit};
    if (write.kind != Kind::erase_range) continue;
    rows_.erase(rows_.lower_bound(write.row), rows_.lower_bound(write.value));
    erased_.push_back({write.row, write.value, commit});
  }
}

void RecentWrites::forget_up_to(std::uint64_t commit) {
  if (std::exchange(forgotten_, commit) == commit) return;
  std::erase_if(rows_, [&](const auto& row) { return row.second.commit <= commit; });
  std::erase_if(erased_, [&](const ErasedRange& range) { return range.commit <= commit; });
}

bool RecentWrites::hides(std::string_view row) const {
  return rows_.contains(row) || std::ranges::any_of(erased_, [&](const ErasedRange& range) {
           return range.first <= row && row < range.end;
         });
}

}  // namespace tenure::actors
