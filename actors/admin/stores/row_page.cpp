#include "actors/admin/stores/row_page.hpp"

#include "actors/durable/rows/rows.hpp"
#include "wire/random.hpp"
#include "wire/record.hpp"
#include "wire/text.hpp"

namespace tenure::actors {

std::optional<std::string_view> damaged_by(const storage::StateRow& row) {
  if (row.lost == storage::StateRow::Lost::actors) return storage::alarm_index;
  const auto [actor, name] = storage::split_state_key(row.key).value_or(storage::StateKey{});
  const bool is_sealed = actor != storage::alarm_index && !name.empty();
  if (row.lost == storage::StateRow::Lost::rows || (is_sealed && !unseal(name, row.value)))
    return actor;
  return std::nullopt;
}

std::set<storage::ActorKey> damaged_in(const std::vector<storage::StateRow>& rows) {
  std::set<storage::ActorKey> damaged;
  for (const storage::StateRow& row : rows) {
    if (const std::optional<std::string_view> actor = damaged_by(row)) damaged.emplace(*actor);
  }
  return damaged;
}

Map read_rows(const storage::FrozenShard& shard, std::string_view from) {
  constexpr std::size_t page_bytes = std::size_t{1} << 20;
  Map page;
  std::vector<storage::StateRow> rows;
  std::size_t bytes = 0;
  shard.scan(from, [&](std::string_view key, std::string_view value, storage::StateRow::Lost lost) {
    if (bytes >= page_bytes && key > from) {
      page.emplace("next", Binary{std::string(key)});
      return false;
    }
    rows.push_back({std::string(key), std::string(value), lost});
    bytes += key.size() + value.size();
    return true;
  });
  const std::set<storage::ActorKey> damaged = damaged_in(rows);
  std::string packed = pack(rows);
  page.emplace("count", rows.size());
  page.emplace("damaged", damaged.size());
  if (!damaged.empty()) page.emplace("damaged_actor", Binary{*damaged.begin()});
  page.emplace("checksum", to_hex(hash_of(packed)));
  page.emplace("rows", Binary{std::move(packed)});
  return page;
}

Map digest_rows(const storage::FrozenShard& shard, std::string_view from) {
  Map page = read_rows(shard, from);
  page.erase("rows");
  return page;
}

}  // namespace tenure::actors
