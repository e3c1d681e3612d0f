#include "storage/state/tree_editor.hpp"

#include "wire/record.hpp"
#include "wire/text.hpp"

namespace tenure::storage {
namespace {

// A page that is no larger takes the rows that follow it. A larger one gets a neighbour.
constexpr std::size_t small_page_bytes = 1024;
// The top of a tree lists at most this many pages of one height, and a page three times as many.
constexpr std::size_t fan_out = 8;
constexpr std::size_t row_overhead = 6;

void forget_losses(Tree& tree, const KeyRange& erased) {
  for (KeyRange& lost : std::exchange(tree.lost, {})) {
    if (lost.first < erased.first)
      tree.lost.push_back({lost.first, std::min(lost.end, erased.first)});
    if (lost.end > erased.end) tree.lost.push_back({std::max(lost.first, erased.end), lost.end});
  }
}

}  // namespace

void mark_lost(Tree& tree, KeyRange range) {
  std::erase_if(tree.lost, [&](const KeyRange& other) {
    if (other.end < range.first || range.end < other.first) return false;
    range = {std::min(range.first, other.first), std::max(range.end, other.end)};
    return true;
  });
  tree.lost.insert(std::ranges::lower_bound(tree.lost, range.first, {}, &KeyRange::first), range);
}

void RowChanges::erase_range(std::string_view first, std::string_view end) {
  if (first >= end) return;
  const KeyRange& range = erased_.emplace_back(KeyRange{std::string(first), std::string(end)});
  std::erase_if(rows_, [&](const Change& change) { return range.holds(change.first); });
}

// Most rows are steps, which come in order. So they are put by table first, and seldom sorted more.
RowChanges::Sorted RowChanges::sorted() {
  // The addresses keep the changes of one row in the order in which they came.
  std::vector<const Change*> order(rows_.size());
  std::ranges::transform(rows_, order.begin(), [](const Change& change) { return &change; });
  const auto table = [](const Change* change) {
    return static_cast<std::uint8_t>(change->first.front());
  };
  const auto by_table = [&](const Change* change) { return std::pair(table(change), change); };
  const auto by_row = [](const Change* change) { return std::pair(change->first, change); };
  std::ranges::sort(order, {}, by_table);
  for (auto first = order.begin(), end = first; first != order.end(); first = end) {
    while (end != order.end() && table(*end) == table(*first)) ++end;
    if (!std::ranges::is_sorted(first, end, {}, by_row)) std::ranges::sort(first, end, {}, by_row);
  }
  std::vector<Change> latest;
  latest.reserve(order.size());
  for (const Change* change : order) {
    if (!latest.empty() && latest.back().first == change->first) latest.pop_back();
    latest.push_back(*change);
  }
  rows_ = std::move(latest);
  return rows_;
}

bool TreeEditor::edit(Tree& tree, std::span<const KeyRange> erased, Changed rows) {
  erased_ = erased;
  Refs& refs = tree.pages;
  // Rows after the last page go down to it only if it is a leaf.
  auto appended = rows.begin();
  if (!refs.empty() && refs.back().height == 0) appended = rows.end();
  while (appended != rows.end() && !refs.empty() && appended->first <= refs.back().last) ++appended;
  refs = edit_all(std::move(refs), {rows.begin(), appended});
  write_rows({}, {appended, rows.end()}, sizes_.appended, refs);
  group(refs);

  Tree newly;
  for (KeyRange& range : unreadable_) mark_lost(newly, std::move(range));
  for (const KeyRange& range : erased) {
    forget_losses(tree, range);
    forget_losses(newly, range);
  }
  for (const KeyRange& range : newly.lost) mark_lost(tree, range);
  // The pages under an unreadable one cannot be named.
  if (tree.empty() && !unreadable_.empty()) sink_->erase_range(key_, page_keys::end_of(key_));
  for (const std::uint64_t id : std::exchange(free_, {})) sink_->erase(page_keys::page(key_, id));
  unreadable_.clear();
  return newly.lost.empty();
}

// A row belongs to the last page that does not start after it, or else to the first.
TreeEditor::Refs TreeEditor::edit_all(Refs refs, Changed rows) {
  Refs out;
  out.reserve(refs.size() + 1);
  auto next = rows.begin();
  for (std::size_t i = 0; i < refs.size(); ++i) {
    const auto first = next;
    if (i + 1 == refs.size()) next = rows.end();
    while (next != rows.end() && next->first < refs[i + 1].first) ++next;
    edit_page(std::move(refs[i]), {first, next}, out);
  }
  return out;
}

void TreeEditor::edit_page(PageRef ref, Changed rows, Refs& out) {
  if (rows.empty() && !meets_erased(ref)) return out.push_back(std::move(ref));
  if (rows.empty() && is_erased(ref.first, ref.last)) return drop(ref);
  if (ref.height == 0) return edit_leaf(ref, rows, out);
  Refs children;
  if (const std::unique_ptr<const Page> page = take(ref)) {
    children = edit_all(page->children, rows);
  } else {
    write_rows({}, rows, sizes_.rewritten, children);
    while (!children.empty() && children.front().height + 1 < ref.height) {
      write_parents(std::exchange(children, {}), children);
    }
  }
  write_parents(children, out);
}

void TreeEditor::edit_leaf(const PageRef& ref, Changed rows, Refs& out) {
  const bool follow = !rows.empty() && rows.begin()->first > ref.last;
  const std::size_t size = follow ? sizes_.appended : sizes_.rewritten;
  if (is_erased(ref.first, ref.last)) {
    drop(ref);
    return write_rows({}, rows, size, out);
  }
  if (follow && ref.size > small_page_bytes && !meets_erased(ref)) {
    out.push_back(ref);
    return write_rows({}, rows, size, out);
  }
  const std::unique_ptr<const Page> page = take(ref);
  write_rows(page ? page->rows : std::span<const PageRow>(), rows, size, out);
}

void TreeEditor::drop(const PageRef& ref) {
  if (ref.height == 0) return free_.push_back(ref.id);
  if (const std::unique_ptr<const Page> page = take(ref)) {
    for (const PageRef& child : page->children) drop(child);
  }
}

// Reads a page that is to be replaced. Null if it is unreadable.
std::unique_ptr<const Page> TreeEditor::take(const PageRef& ref) {
  free_.push_back(ref.id);
  try {
    return std::make_unique<const Page>(*source_, key_, ref);
  } catch (const Damage&) {
    unreadable_.push_back(range_of(ref));
    return nullptr;
  }
}

void TreeEditor::write_rows(std::span<const PageRow> kept, Changed rows, std::size_t size,
                            Refs& out) {
  std::vector<PageRow> all;
  all.reserve(kept.size() + rows.size());
  std::size_t left = 0;
  const auto weight = [](PageRow row) { return row.key.size() + row.value.size() + row_overhead; };
  const auto keep_before = [&](const std::string_view* end) {
    for (; !kept.empty() && (end == nullptr || kept.front().key <= *end); kept = kept.subspan(1)) {
      const PageRow row = kept.front();
      if ((end != nullptr && row.key == *end) || is_erased(row.key, row.key)) continue;
      left += weight(all.emplace_back(row));
    }
  };
  for (const auto& [key, value] : rows) {
    keep_before(&key);
    if (value) left += weight(all.emplace_back(PageRow{key, *value}));
  }
  keep_before(nullptr);

  // Pages of equal size, so that none is left with a few rows.
  std::string bytes;
  for (auto row = all.begin(); row != all.end();) {
    const std::size_t share = left / (left / size + 1);
    const auto first = row;
    std::size_t taken = 0;
    while (row != all.end() && taken < share) taken += weight(*row++);
    left -= taken;
    bytes.clear();
    bytes.reserve(taken + row_overhead);
    pack_onto(bytes, std::span<const PageRow>(first, row));
    write_page(bytes, {std::string(first->key), std::string(std::prev(row)->key)}, out);
  }
}

void TreeEditor::write_parents(std::span<const PageRef> children, Refs& out) {
  while (!children.empty()) {
    const auto own = children.first(children.size() > 3 * fan_out ? 2 * fan_out : children.size());
    children = children.subspan(own.size());
    write_page(pack(own), {own.front().first, own.back().last, 0, 0, 0, own.front().height + 1},
               out);
  }
}

void TreeEditor::write_page(std::string_view bytes, PageRef ref, Refs& out) {
  ref.id = free_.empty() ? (*next_page_)++ : free_.back();
  if (!free_.empty()) free_.pop_back();
  ref.hash = hash_of(bytes);
  ref.size = bytes.size();
  sink_->put(page_keys::page(key_, ref.id), bytes);
  out.push_back(std::move(ref));
}

// The newest pages of each height stay at the top, where they change at no cost to a parent.
void TreeEditor::group(Refs& refs) {
  for (std::uint64_t height = 0; !refs.empty() && height <= refs.front().height; ++height) {
    const auto run = std::ranges::equal_range(refs, height, std::greater(), &PageRef::height);
    if (run.size() <= fan_out) continue;
    const auto grouped =
        run.begin() + static_cast<std::ptrdiff_t>((run.size() - 1) / fan_out * fan_out);
    Refs parents;
    write_parents({run.begin(), grouped}, parents);
    refs.insert(refs.erase(run.begin(), grouped), parents.begin(), parents.end());
  }
}

bool TreeEditor::is_erased(std::string_view first, std::string_view last) const {
  return std::ranges::any_of(
      erased_, [&](const KeyRange& range) { return range.first <= first && last < range.end; });
}

bool TreeEditor::meets_erased(const PageRef& ref) const {
  return std::ranges::any_of(erased_, [&](const KeyRange& range) {
    return range.first <= ref.last && ref.first < range.end;
  });
}

}  // namespace tenure::storage
