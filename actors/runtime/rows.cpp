#include "actors/runtime/rows.hpp"

#include <utility>

#include "storage/layout.hpp"
#include "wire/text.hpp"

namespace tenure::actors {
namespace {

constexpr std::size_t checksum_bytes = 8;

std::string row_in(Table table, std::string_view name) {
  return std::string(1, static_cast<char>(table)).append(name);
}

std::optional<std::string_view> verified(std::string_view stored) {
  if (stored.size() < checksum_bytes) return std::nullopt;
  const std::string_view value = stored.substr(0, stored.size() - checksum_bytes);
  if (hash_of(value) != storage::read_number(stored.substr(value.size()))) return std::nullopt;
  return value;
}

}  // namespace

std::string numbered(std::uint64_t number) {
  std::string name;
  storage::append_number(name, number);
  return name;
}

void RowWrites::add(storage::Write write) {
  bytes_ += write.row.size() + write.value.size();
  writes_.push_back(std::move(write));
}

void RowWrites::set(Table table, std::string_view name, std::optional<std::string> value) {
  if (!value) return add({storage::Write::Kind::erase, row_in(table, name)});
  storage::append_number(*value, hash_of(*value));
  add({storage::Write::Kind::put, row_in(table, name), std::move(*value)});
}

void RowWrites::erase_range(Table table, std::uint64_t first, std::uint64_t end) {
  add({storage::Write::Kind::erase_range, row_in(table, numbered(first)),
       row_in(table, numbered(end))});
}

void RowWrites::append(RowWrites other) {
  for (storage::Write& write : other.writes_) add(std::move(write));
}

std::vector<storage::Write> RowWrites::take() {
  bytes_ = 0;
  return std::exchange(writes_, {});
}

Status Rows::scan(Table table, const Visitor& visit, std::string_view first) const {
  Status status;
  const std::string end(1, static_cast<char>(static_cast<char>(table) + 1));
  database_->scan(shard_, actor_, row_in(table, first), end,
                  [&](std::string_view row, std::string_view stored) {
                    if (!status) return;
                    const std::optional<std::string_view> value = verified(stored);
                    status = value ? visit(row.substr(1), *value)
                                   : Error{Code::corrupt, "row " + quote(row) + " is damaged"};
                  });
  return status;
}

}  // namespace tenure::actors
