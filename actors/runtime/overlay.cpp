#include "actors/runtime/overlay.hpp"

#include <algorithm>
#include <ranges>

#include "storage/layout.hpp"

namespace tenure::actors {

using storage::Write;

void Overlay::add(const std::shared_ptr<const storage::Commit>& commit) {
  unapplied_commits();
  commits_.push_back(commit);
}

std::size_t Overlay::unapplied_commits() {
  while (!commits_.empty() && commits_.front().expired()) commits_.pop_front();
  return commits_.size();
}

std::vector<Overlay::Writes> Overlay::unapplied() {
  std::vector<Writes> all;
  // Newest first: once one has been applied so have all before it, and they must not hide it.
  for (const auto& weak : std::views::reverse(commits_)) {
    const auto commit = weak.lock();
    if (!commit) break;
    all.emplace_back(commit, &commit->writes);
  }
  std::ranges::reverse(all);
  if (journal_ != nullptr) all.emplace_back(Writes(), &journal_->rows().writes());
  return all;
}

Result<std::optional<std::string>> Overlay::get(Table table, std::string_view name) {
  const std::string row = row_in(table, name);
  const std::vector<Writes> layers = unapplied();
  for (const Writes& writes : std::views::reverse(layers)) {
    for (const Write& write : std::views::reverse(*writes)) {
      if (write.kind == Write::Kind::put && write.row == row) {
        return std::string(*unseal(row, write.value));
      }
      if ((write.kind == Write::Kind::erase && write.row == row) ||
          (write.kind == Write::Kind::erase_range && write.row <= row && row < write.value)) {
        return std::nullopt;
      }
    }
  }
  return stored_.get(row);
}

Result<std::vector<std::pair<Seq, std::string>>> Overlay::events(Seq first, Seq end,
                                                                 std::size_t max_bytes) {
  std::vector<std::pair<Seq, std::string>> found;
  std::size_t bytes = 0;
  Status status;
  const auto add = [&](Seq seq, Result<std::string> event) {
    if (!status || bytes >= max_bytes || seq >= end) return false;
    if (seq < first) return true;
    if (!event) return (status = event.error()).ok();
    bytes += found.emplace_back(seq, *std::move(event)).second.size();
    first = seq.next();
    return true;
  };
  const auto add_row = [&](std::string_view row, std::string_view value) {
    return add(Seq{storage::read_number(row.substr(1))}, Journal::event_in(value));
  };

  const std::vector<Writes> layers = unapplied();
  if (first >= end) return found;
  const Status read = stored_.scan_while(row_in(Table::log, numbered(first.value)),
                                         row_in(Table::log, numbered(end.value)), add_row);
  if (!read) return read.error();
  for (const Writes& writes : layers) {
    for (const Write& write : *writes) {
      if (write.kind == Write::Kind::put && write.row.front() == static_cast<char>(Table::log)) {
        add_row(write.row, *unseal(write.row, write.value));
      }
    }
  }
  if (journal_ != nullptr && journal_->held_event()) {
    add(Seq{journal_->next_seq().value - 1}, *journal_->held_event());
  }
  if (!status) return status.error();
  return found;
}

}  // namespace tenure::actors
