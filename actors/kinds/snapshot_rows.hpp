// SnapshotRows: an actor's Table::snapshot as a game::RowStore, for a kind that reads it as needed.
#pragma once

#include "actors/durable/kind.hpp"
#include "game/services/row_store.hpp"

namespace tenure::actors {

class SnapshotRows final : game::RowSource {
 public:
  // `rows` must outlive it.
  explicit SnapshotRows(OwnRows& rows) : rows_(&rows) {}
  SnapshotRows(const SnapshotRows&) = delete;
  SnapshotRows& operator=(const SnapshotRows&) = delete;

  game::RowStore& store() { return store_; }
  // The work of its reads so far, in rows of a scan.
  std::size_t reads() const { return reads_; }
  // Ends each call. What the store has been given is committed even if the call fails.
  void save(Effects& effects);

 private:
  std::optional<std::string> get(std::string_view name) override;
  void scan(std::string_view first, const Visitor& visit) override;
  [[noreturn]] void reject(std::string_view name) override;

  OwnRows* rows_;
  std::size_t reads_ = 0;
  game::RowStore store_{*this};
};

}  // namespace tenure::actors
