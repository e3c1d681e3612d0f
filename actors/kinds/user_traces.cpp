#include "actors/kinds/user_traces.hpp"

#include "actors/durable/once/client_streams.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

// About what a read costs besides its bytes.
constexpr std::size_t read_overhead = 4096;

}  // namespace

UserTraces::UserTraces(UserId user, Value game)
    : user_(std::move(user)), packed_ids_{pack(user_), to_msgpack(user_)}, game_(std::move(game)) {}

bool UserTraces::has_row(const Rows& rows, Table table, std::string_view name) {
  bytes_ += read_overhead;
  const Result<std::optional<std::string>> row = rows.get(row_in(table, name));
  return !row || *row;
}

bool UserTraces::mentions(const Rows& rows, Table table,
                          const std::function<bool(std::string_view value)>& test) {
  bool found = false;
  bytes_ += read_overhead;
  rows.scan_sealed(table, "", [&](std::string_view row, std::string_view sealed) {
    bytes_ += sealed.size();
    const auto is_absent = [&](const std::string& id) {
      return sealed.find(id) == std::string_view::npos;
    };
    if (std::ranges::all_of(packed_ids_, is_absent)) return true;
    const Result<std::string_view> value = unseal(row, sealed);
    found = !value || !test || test(*value);
    return !found;
  });
  return found;
}

Trace UserTraces::in_tables(const Rows& rows, std::initializer_list<Table> tables) {
  const auto has_id = [&](Table table) { return mentions(rows, table); };
  const bool found =
      std::ranges::any_of(tables, has_id) || has_id(Table::keys) || has_id(client_streams_table);
  return found ? Trace::mention : Trace::none;
}

Trace UserTraces::in(const KindSpec* kind, const ActorId& actor, const Rows& rows) try {
  if (kind == nullptr || !kind->user_data) return in_tables(rows, {});
  return kind->user_data->find(*this, actor, rows);
} catch (const storage::Damage&) {
  return Trace::mention;
}

}  // namespace tenure::actors
