#include "actors/kinds/world/history/visits.hpp"

#include "actors/durable/rows/journal.hpp"
#include "actors/kinds/world/history/archive_rows.hpp"
#include "game/state/step.hpp"
#include "wire/record.hpp"

namespace tenure::actors {

namespace {

bool is_in_steps(const UserId& user, std::string_view log_row) {
  const auto is_theirs = [&](const PatchOp& op) {
    return op.path.size() >= 2 && op.path[0] == PathPart("players") && op.path[1] == PathPart(user);
  };
  const Result<std::vector<std::string_view>> events = Journal::events_in(log_row);
  return !events || std::ranges::any_of(*events, [&](std::string_view event) {
    const Result<game::Step> step = unpack<game::Step>(event);
    return !step || step->user == user || std::ranges::any_of(step->patch, is_theirs);
  });
}

bool has_visited(UserTraces& traces, const Rows& world) {
  const UserId& user = traces.user();
  if (traces.has_row(world, Table::members, user) ||
      traces.has_row(world, Table::snapshot, "player/" + user) ||
      traces.mentions(world, Table::log, std::bind_front(is_in_steps, user))) {
    return true;
  }
  const std::string versions = archive_rows::versions_of("player/" + user);
  bool is_kept = false;
  world.scan_sealed(Table::history, versions,
                    [&](std::string_view row, std::string_view /*value*/) {
                      is_kept = row.substr(1).starts_with(versions);
                      return false;
                    });
  return is_kept;
}

}  // namespace

Trace find_in_world(UserTraces& traces, const ActorId& /*actor*/, const Rows& world) {
  if (has_visited(traces, world)) return Trace::visit;
  return traces.in_tables(
      world, {Table::snapshot, Table::log, Table::chunks, Table::history, Table::failures});
}

}  // namespace tenure::actors
