#include "actors/kinds/search/user_traces.hpp"

#include "actors/durable/rows/journal.hpp"
#include "actors/kinds/addresses.hpp"
#include "actors/kinds/world/history/archive_rows.hpp"
#include "game/services/players/leaderboard.hpp"
#include "game/state/step.hpp"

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

bool UserTraces::is_in_steps(std::string_view log_row) const {
  const auto is_theirs = [&](const PatchOp& op) {
    return op.path.size() >= 2 && op.path[0] == PathPart("players") &&
           op.path[1] == PathPart(user_);
  };
  const Result<std::vector<std::string_view>> events = Journal::events_in(log_row);
  return !events || std::ranges::any_of(*events, [&](std::string_view event) {
    const Result<game::Step> step = unpack<game::Step>(event);
    return !step || step->user == user_ || std::ranges::any_of(step->patch, is_theirs);
  });
}

bool UserTraces::has_visited(const Rows& world) {
  if (has_row(world, Table::members, user_) || has_row(world, Table::snapshot, "player/" + user_) ||
      mentions(world, Table::log, std::bind_front(&UserTraces::is_in_steps, this))) {
    return true;
  }
  const std::string versions = archive_rows::versions_of("player/" + user_);
  bool is_kept = false;
  world.scan_sealed(Table::history, versions,
                    [&](std::string_view row, std::string_view /*value*/) {
                      is_kept = row.substr(1).starts_with(versions);
                      return false;
                    });
  return is_kept;
}

Trace UserTraces::in(const ActorId& actor, const Rows& rows) try {
  const auto any = [&](std::initializer_list<Table> tables) {
    const auto has_id = [&](Table table) { return mentions(rows, table); };
    return std::ranges::any_of(tables, has_id) ? Trace::mention : Trace::none;
  };
  switch (actor.kind) {
    case ActorKind::world:
      if (has_visited(rows)) return Trace::visit;
      return any({Table::snapshot, Table::log, Table::chunks, Table::history, Table::failures,
                  Table::keys, client_streams_table});
    case ActorKind::chat:
    case ActorKind::feed:
      return any({Table::log, Table::keys, client_streams_table});
    case ActorKind::presence:
      return any({Table::snapshot, Table::keys, client_streams_table});
    case ActorKind::profile:
      return actor.partition == user_ && is_wanted(actor.name) ? Trace::mention : Trace::none;
    case ActorKind::leaderboard: {
      const std::string total = std::string(game::total_row_prefix) + user_;
      const bool has_total =
          is_wanted(BoardName(actor).game) && has_row(rows, Table::snapshot, total);
      return has_total ? Trace::mention : Trace::none;
    }
    default:
      return any({Table::keys, client_streams_table});
  }
} catch (const storage::Damage&) {
  return Trace::mention;
}

}  // namespace tenure::actors
