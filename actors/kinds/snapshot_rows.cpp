#include "actors/kinds/snapshot_rows.hpp"

namespace tenure::actors {
namespace {

constexpr std::size_t scanned_rows_in_a_get = 8;

}  // namespace

void SnapshotRows::save(Effects& effects) {
  for (auto& [name, bytes] : store_.take_writes()) {
    effects.rows.set(Table::snapshot, name, std::move(bytes));
    effects.despite_error = true;
  }
}

std::optional<std::string> SnapshotRows::get(std::string_view name) {
  reads_ += scanned_rows_in_a_get;
  Result<std::optional<std::string>> row = rows_->get(Table::snapshot, name);
  if (!row) throw storage::Damage(row.error().message);
  return *std::move(row);
}

void SnapshotRows::scan(std::string_view first, const Visitor& visit) {
  std::optional<std::string> damaged;
  rows_->scan(Table::snapshot, first, [&](auto name, auto bytes) {
    ++reads_;
    if (!bytes) damaged = name;
    return bytes && visit(name, *bytes);
  });
  if (damaged) reject(*damaged);
}

void SnapshotRows::reject(std::string_view name) {
  throw storage::Damage("row " + quote(name) + " is damaged");
}

}  // namespace tenure::actors
