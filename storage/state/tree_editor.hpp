// Changes one tree. A page that cannot be read does not stop it: its rows are marked as lost.
#pragma once

#include <span>

#include "storage/state/tree_reader.hpp"

namespace tenure::storage {

// What a run of writes comes to. It points into them.
class RowChanges {
 public:
  // No value erases the row.
  using Change = std::pair<std::string_view, std::optional<std::string_view>>;
  using Sorted = std::span<const Change>;

  void set(std::string_view row, std::optional<std::string_view> value) {
    rows_.emplace_back(row, value);
  }
  void erase_range(std::string_view first, std::string_view end);

  // These come first.
  const std::vector<KeyRange>& erased() const { return erased_; }
  // The last change of each row.
  Sorted sorted();

 private:
  std::vector<KeyRange> erased_;
  std::vector<Change> rows_;
};

class TreeEditor {
 public:
  struct Sizes {
    // Of a page of rows that follow all others, and are likely never to change.
    std::size_t appended = 0;
    // Of any other.
    std::size_t rewritten = 0;
  };

  // `source` must not see what `sink` gets while this works. `next_page` is the next id.
  TreeEditor(const PageSource& source, PageSink& sink, std::string tree_key,
             std::uint64_t& next_page, Sizes sizes)
      : source_(&source),
        sink_(&sink),
        key_(std::move(tree_key)),
        next_page_(&next_page),
        sizes_(sizes) {}

  using Changed = RowChanges::Sorted;
  // Erases the ranges, and then changes the rows. Returns false if more is lost than before.
  bool edit(Tree& tree, std::span<const KeyRange> erased, Changed rows);

 private:
  using Refs = std::vector<PageRef>;

  Refs edit_all(Refs refs, Changed rows);
  void edit_page(PageRef ref, Changed rows, Refs& out);
  void edit_leaf(const PageRef& ref, Changed rows, Refs& out);
  void drop(const PageRef& ref);
  void write_rows(std::span<const PageRow> kept, Changed rows, std::size_t size, Refs& out);
  void write_parents(std::span<const PageRef> children, Refs& out);
  void write_page(std::string_view bytes, PageRef ref, Refs& out);
  void group(Refs& refs);
  std::unique_ptr<const Page> take(const PageRef& ref);
  bool is_erased(std::string_view first, std::string_view last) const;
  bool meets_erased(const PageRef& ref) const;

  const PageSource* source_;
  PageSink* sink_;
  std::string key_;
  std::uint64_t* next_page_;
  Sizes sizes_;
  std::span<const KeyRange> erased_;
  // The ids of pages that have been replaced. New pages take them first.
  std::vector<std::uint64_t> free_;
  std::vector<KeyRange> unreadable_;
};

// Adds the range to the tree's lost ones.
void mark_lost(Tree& tree, KeyRange range);

}  // namespace tenure::storage
