// Reads one tree. It is for one thread, blocks, and may throw DiskFailure.
#pragma once

#include <functional>

#include "storage/state/pages.hpp"

namespace tenure::storage {

// Each returns whether to go on.
using RowVisitor = std::function<bool(std::string_view row, std::string_view value)>;
using LossVisitor = std::function<bool(const KeyRange&)>;

// A page that has passed its check.
struct Page {
  // Throws Damage.
  Page(const PageSource& source, const std::string& tree_key, const PageRef& ref);
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;

  std::uint64_t id;
  std::string bytes;
  // One of these, by its height.
  std::vector<PageRow> rows;
  std::vector<PageRef> children;
};

class TreeReader {
 public:
  // `source` and `tree` must outlive it.
  TreeReader(const PageSource& source, std::string tree_key, const Tree& tree)
      : source_(&source), key_(std::move(tree_key)), tree_(&tree) {}

  // Throws Damage if it cannot tell. Keys that are near each other share their reads.
  std::optional<std::string> get(std::string_view key);
  // Visits, in order, the rows in `range` and the parts of it that are lost or unreadable. Returns
  // false if a visitor did.
  bool walk(const KeyRange& range, const RowVisitor& visit, const LossVisitor& visit_loss) const;

 private:
  const PageSource* source_;
  std::string key_;
  const Tree* tree_;
  // By height, the page that `get` read last.
  std::vector<std::unique_ptr<const Page>> path_;
};

// The keys that a page may hold.
inline KeyRange range_of(const PageRef& ref) {
  return {ref.first, ref.last + '\0'};
}

}  // namespace tenure::storage
