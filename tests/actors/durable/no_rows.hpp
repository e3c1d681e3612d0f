// The rows of an actor that has none, for a test to override what it needs.
#pragma once

#include "actors/durable/kind.hpp"

namespace tenure::actors {

struct NoRows : OwnRows {
  Result<std::optional<std::string>> get(Table /*table*/, std::string_view /*name*/) override {
    return std::nullopt;
  }
  Result<std::vector<std::pair<Seq, std::string>>> events(Seq /*first*/, Seq /*end*/,
                                                          std::size_t /*max_bytes*/) override {
    return {};
  }
  void scan(Table /*table*/, std::string_view /*first*/, const Visitor& /*visit*/) override {}
  LogExtent extent() const override { return {}; }
  bool is_settled() override { return true; }
  std::vector<storage::ActorKey> neighbours(std::string_view /*prefix*/) const override {
    return {};
  }
};

// Those of an actor that has no log.
struct MemoryTables : NoRows {
  Result<std::optional<std::string>> get(Table table, std::string_view name) override {
    const auto row = rows.find(row_in(table, name));
    if (row == rows.end()) return std::nullopt;
    return std::string(*unseal(row->first, row->second));
  }
  void scan(Table table, std::string_view first, const Visitor& visit) override {
    for (auto row = rows.lower_bound(row_in(table, first));
         row != rows.end() && row->first.starts_with(static_cast<char>(table)); ++row) {
      if (!visit(std::string_view(row->first).substr(1), *unseal(row->first, row->second))) return;
    }
  }
  void commit(const RowWrites& writes) {
    for (const storage::Write& write : writes.writes()) {
      rows.erase(write.row);
      if (write.kind == storage::Write::Kind::put) rows.emplace(write.row, write.value);
    }
  }

  std::map<std::string, std::string> rows;
};

}  // namespace tenure::actors
