// RecentWrites: an index of an actor's writes that the store may not show yet, but for its log.
#pragma once

#include <map>

#include "storage/commit.hpp"

namespace tenure::actors {

class RecentWrites {
 public:
  struct Row {
    // With its checksum. Absent if the row is erased.
    std::optional<std::string> sealed;
    std::uint64_t commit = 0;
  };
  using Rows = std::map<std::string, Row, std::less<>>;

  // Commits count from 1, and come in order. One may come again, with more writes.
  void add(std::uint64_t commit, const std::vector<storage::Write>& writes);
  // The last commit that `add` has had.
  std::uint64_t last_commit() const { return last_commit_; }
  // The store shows that commit, and those before it.
  void forget_up_to(std::uint64_t commit);

  const Rows& rows() const { return rows_; }
  // Whether the store's row is not to be believed.
  bool hides(std::string_view row) const;

 private:
  struct ErasedRange {
    std::string first;
    std::string end;
    std::uint64_t commit = 0;
  };

  Rows rows_;
  std::vector<ErasedRange> erased_;
  std::uint64_t last_commit_ = 0;
  // How many writes of that commit it has.
  std::size_t last_writes_ = 0;
  std::uint64_t forgotten_ = 0;
};

}  // namespace tenure::actors
