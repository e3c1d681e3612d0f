#include "storage/state/tree_reader.hpp"

#include "wire/record.hpp"
#include "wire/text.hpp"

namespace tenure::storage {
namespace {

template <class T>
T unpack_page(std::string_view bytes) {
  Result<T> items = unpack<T>(bytes);
  if (!items || items->empty()) throw Damage("a page is malformed");
  return *std::move(items);
}

// The first that may hold that key or a later one.
auto page_from(const std::vector<PageRef>& pages, std::string_view key) {
  return std::ranges::partition_point(pages, [&](const PageRef& ref) { return ref.last < key; });
}

struct TreeWalk {
  bool pages(const std::vector<PageRef>& refs) {
    for (auto ref = page_from(refs, range.first); ref != refs.end() && ref->first < range.end;
         ++ref) {
      if (!page(*ref)) return false;
    }
    return true;
  }

  bool page(const PageRef& ref) {
    std::optional<Page> read;
    try {
      read.emplace(source, key, ref);
    } catch (const Damage&) {
      return losses_up_to(ref.first) && loss(range_of(ref));
    }
    if (ref.height > 0) return pages(read->children);
    return std::ranges::all_of(read->rows, [&](const PageRow& row) {
      return !range.holds(row.key) || (losses_up_to(row.key) && visit(row.key, row.value));
    });
  }

  bool losses_up_to(std::string_view row) {
    for (; !lost.empty() && lost.front().first <= row; lost = lost.subspan(1)) {
      if (!loss(lost.front())) return false;
    }
    return true;
  }

  bool loss(const KeyRange& whole) const {
    const KeyRange part{std::max(whole.first, range.first), std::min(whole.end, range.end)};
    return part.first >= part.end || visit_loss(part);
  }

  const PageSource& source;
  const std::string& key;
  const KeyRange& range;
  const RowVisitor& visit;
  const LossVisitor& visit_loss;
  std::span<const KeyRange> lost;
};

}  // namespace

Page::Page(const PageSource& source, const std::string& tree_key, const PageRef& ref) : id(ref.id) {
  std::optional<std::string> stored = source.get(page_keys::page(tree_key, id));
  if (!stored) throw Damage("a page is missing");
  bytes = *std::move(stored);
  if (hash_of(bytes) != ref.hash) throw Damage("a page fails its checksum");
  if (ref.height == 0) {
    rows = unpack_page<std::vector<PageRow>>(bytes);
  } else {
    children = unpack_page<std::vector<PageRef>>(bytes);
  }
}

std::optional<std::string> TreeReader::get(std::string_view key) {
  for (const std::vector<PageRef>* refs = &tree_->pages;;) {
    const auto ref = page_from(*refs, key);
    if (ref == refs->end() || key < ref->first) break;
    if (path_.size() <= ref->height) path_.resize(ref->height + 1);
    std::unique_ptr<const Page>& page = path_[ref->height];
    if (!page || page->id != ref->id) page = std::make_unique<const Page>(*source_, key_, *ref);
    const auto row = std::ranges::lower_bound(page->rows, key, {}, &PageRow::key);
    if (row != page->rows.end() && row->key == key) return std::string(row->value);
    refs = &page->children;
  }
  if (std::ranges::any_of(tree_->lost, [&](const KeyRange& range) { return range.holds(key); })) {
    throw Damage("a page was lost");
  }
  return std::nullopt;
}

bool TreeReader::walk(const KeyRange& range, const RowVisitor& visit,
                      const LossVisitor& visit_loss) const {
  TreeWalk walk{*source_, key_, range, visit, visit_loss, tree_->lost};
  return walk.pages(tree_->pages) && walk.losses_up_to(range.end);
}

}  // namespace tenure::storage
