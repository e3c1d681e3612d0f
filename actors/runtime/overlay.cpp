#include "actors/runtime/overlay.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "storage/layout.hpp"

namespace tenure::actors {

using storage::Write;

void Overlay::add(const std::shared_ptr<const storage::Commit>& commit) {
  forget_applied();
  commits_.push_back(commit);
}

void Overlay::forget_applied() {
  while (!commits_.empty() && commits_.front().expired()) commits_.pop_front();
}

std::size_t Overlay::unapplied_commits() {
  forget_applied();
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
  const auto wants_more = [&] { return status && bytes < max_bytes && first < end; };
  const auto add = [&](std::uint64_t last, const auto& events) {
    Seq seq{last + 1 - events.size()};
    for (const std::string_view event : events) {
      if (wants_more() && seq >= first && seq < end) {
        bytes += found.emplace_back(seq, event).second.size();
        first = seq.next();
      }
      seq = seq.next();
    }
  };
  const auto add_row = [&](std::string_view row, std::string_view value) {
    const std::uint64_t last = storage::read_number(row.substr(1));
    if (!wants_more() || last < first.value) return wants_more();
    const Result<std::vector<std::string_view>> events = Journal::events_in(value);
    events ? add(last, *events) : void(status = events.error());
    return wants_more() && last < end.value;
  };

  const std::vector<Writes> layers = unapplied();
  if (journal_ != nullptr) first = std::max(first, journal_->extent().first);
  if (first >= end) return found;
  const Status read = stored_.scan_while(row_in(Table::log, numbered(first.value)),
                                         row_in(Table::log, numbered(UINT64_MAX)), add_row);
  if (!read) return read.error();
  for (const Writes& writes : layers) {
    for (const Write& write : *writes) {
      if (write.kind == Write::Kind::put && write.row.front() == static_cast<char>(Table::log)) {
        add_row(write.row, *unseal(write.row, write.value));
      }
    }
  }
  if (journal_ != nullptr) add(journal_->next_seq().value - 1, journal_->held_events());
  if (!status) return status.error();
  return found;
}

void Overlay::scan(Table table, std::string_view first, const Visitor& visit) {
  const std::string from = row_in(table, first);
  const std::vector<Writes> layers = unapplied();
  // Null for a row that is erased.
  std::map<std::string_view, const std::string*> changed;
  std::vector<const Write*> erased;
  for (const Writes& writes : layers) {
    for (const Write& write : *writes) {
      if (write.row.front() != from.front()) continue;
      if (write.kind == Write::Kind::erase_range) {
        changed.erase(changed.lower_bound(write.row), changed.lower_bound(write.value));
        erased.push_back(&write);
      } else if (write.row >= from &&
                 (write.kind == Write::Kind::put || write.kind == Write::Kind::erase)) {
        changed[write.row] = write.kind == Write::Kind::put ? &write.value : nullptr;
      }
    }
  }

  bool wants_more = true;
  const auto give = [&](std::string_view row, std::string_view sealed) {
    const Result<std::string_view> value = unseal(row, sealed);
    wants_more = visit(row.substr(1), value ? std::optional(*value) : std::nullopt);
  };
  auto next = changed.begin();
  const auto give_changed = [&](std::optional<std::string_view> up_to) {
    for (; wants_more && next != changed.end() && (!up_to || next->first <= *up_to); ++next) {
      if (next->second != nullptr) give(next->first, *next->second);
    }
  };
  stored_.scan_sealed(table, first, [&](std::string_view row, std::string_view sealed) {
    give_changed(row);
    const auto covers = [&](const Write* range) { return range->row <= row && row < range->value; };
    if (wants_more && !changed.contains(row) && std::ranges::none_of(erased, covers)) {
      give(row, sealed);
    }
    return wants_more;
  });
  give_changed(std::nullopt);
}

bool Overlay::is_settled() {
  const bool is_shown = unapplied_commits() == 0 && !journal_->has_changes();
  is_impatient_ = is_impatient_ || !is_shown;
  return is_shown && outbox_->empty();
}

}  // namespace tenure::actors
