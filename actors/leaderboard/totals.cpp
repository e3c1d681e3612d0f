#include "actors/leaderboard/totals.hpp"

#include "wire/record.hpp"

namespace tenure::actors {

Status StoredTotals::restore(std::string_view part, std::string_view bytes) {
  const Result<std::int64_t> total = unpack<std::int64_t>(bytes);
  if (!total || !part.starts_with(prefix_)) {
    return Error{Code::corrupt, "the total " + quote(part) + " is malformed"};
  }
  board_.add(std::string(part.substr(prefix_.size())), *total);
  return {};
}

void StoredTotals::add(const Letter& letter, std::string_view by, Effects& effects) {
  const auto& name = letter.input[by].as<std::string>();
  const std::int64_t total = board_.add(name, letter.input["amount"].as<std::int64_t>());
  effects.rows.set(Table::snapshot, prefix_ + name, pack(total));
}

bool StoredTotals::remove(const std::string& name, Effects& effects) {
  if (!board_.remove(name)) return false;
  effects.rows.set(Table::snapshot, prefix_ + name, std::nullopt);
  return true;
}

}  // namespace tenure::actors
