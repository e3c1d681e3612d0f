#include "actors/kinds/world/history/steps.hpp"

#include <algorithm>

#include "actors/kinds/declare.hpp"
#include "actors/kinds/world/history/past_world.hpp"
#include "actors/kinds/world/history/value_trail.hpp"
#include "game/state/parts.hpp"
#include "wire/fields.hpp"
#include "wire/record.hpp"
#include "wire/text.hpp"

namespace tenure::actors {
namespace {

constexpr std::int64_t usual_history_page = 100;
constexpr std::int64_t largest_history_page = 1000;
constexpr std::uint64_t most_steps_searched = 4096;
constexpr std::size_t history_page_bytes = std::size_t{1} << 20;
constexpr std::size_t log_stride_bytes = std::size_t{64} << 10;

constexpr std::size_t longest_history_path = 4096;
constexpr int most_replays_in_a_page = 2;

// With no chunk or player but the one that holds the trail's value. Null if it cannot be had.
Value tree_before(OwnRows& rows, const game::Limits& limits, Seq seq, const ValueTrail& trail) {
  if (seq == Seq{}) return {};
  PastWorld past(rows, limits, Seq{seq.value - 1});
  const std::optional<std::string> chunk = trail.chunk();
  if (!past.check_is_kept() || (chunk && !past.check_has_chunks())) return {};
  if (!past.build([&](const std::string& key) { return key == chunk; },
                  [&](const std::string& user) { return trail.is_in_player(user); }))
    return {};
  if (!chunk) return past.model().tree();
  Result<Value> chunks = past.model().chunks({*chunk});
  return chunks ? Value(Map{{"chunks", *std::move(chunks)}}) : Value();
}

Error unreadable_step(Seq seq, const char* cause) {
  return {Code::corrupt, "the stored step " + std::to_string(seq.value) + " is " + cause};
}

Result<Timestamp> time_of_step(OwnRows& rows, Seq seq) {
  Timestamp time = 0;
  const Status read = visit_steps(rows, seq, seq.next(),
                                  [&](Seq /*seq*/, const game::Step& step, std::size_t /*bytes*/) {
                                    time = step.time;
                                    return false;
                                  });
  return read ? Result<Timestamp>(time) : read.error();
}

// Steps' times never fall.
Result<Seq> last_step_up_to(OwnRows& rows, Timestamp time) {
  const LogExtent log = rows.extent();
  Seq low = log.first;
  for (Seq high = log.next; low < high;) {
    const Seq middle{low.value + (high.value - low.value) / 2};
    const Result<Timestamp> then = time_of_step(rows, middle);
    if (!then) return then.error();
    if (*then <= time) {
      low = middle.next();
    } else {
      high = middle;
    }
  }
  if (low > log.first) return Seq{low.value - 1};
  const Result<Timestamp> oldest = time_of_step(rows, log.first);
  return Error{Code::not_retained, "the world's history does not go back to " + iso_time(time) +
                                       (oldest ? "; it starts at " + iso_time(*oldest) : "")};
}

}  // namespace

Status visit_steps(OwnRows& rows, Seq first, Seq end, const StepVisitor& visit) {
  std::size_t stride = log_stride_bytes;
  while (first < end) {
    const auto events = rows.events(first, stride > 1 ? end : first.next(), stride);
    // Step by step from here: the visitor may stop short of the damage.
    if (!events && std::exchange(stride, 1) > 1) continue;
    if (!events) return unreadable_step(first, "damaged");
    if (events->empty()) return unreadable_step(first, "missing");
    for (const auto& [seq, bytes] : *events) {
      if (seq != first) return unreadable_step(first, "missing");
      Result<game::Step> step = unpack<game::Step>(bytes);
      if (!step) return unreadable_step(seq, "damaged");
      if (!visit(seq, *std::move(step), bytes.size())) return {};
      first = seq.next();
    }
  }
  return {};
}

Map show_step(Seq seq, const game::Step& step) {
  return {{"seq", seq.value},
          {"time", step.time},
          {"user", step.user.empty() ? Value() : step.user},
          {"command", step.command},
          {"input", step.input}};
}

Map show_whole_step(Seq seq, const game::Step& step) {
  Array patch;
  for (const PatchOp& op : step.patch) patch.emplace_back(show_patch_op(op));
  if (step.drops_chunks) {
    patch.emplace_back(Map{{"op", "replace"}, {"path", "/chunks"}, {"value", Map{}}});
  }
  Array events;
  for (const game::Event& event : step.events) {
    Map shown{{"name", event.name}, {"data", event.data}};
    if (event.to) shown.emplace("to", Array(event.to->begin(), event.to->end()));
    events.emplace_back(std::move(shown));
  }
  Map whole = show_step(seq, step);
  whole.emplace("patch", std::move(patch));
  whole.emplace("events", std::move(events));
  return whole;
}

Result<std::optional<Seq>> step_named(OwnRows& rows, const Value& request, std::string_view field) {
  // The end of the year 9999.
  constexpr std::int64_t latest_time = 253'402'300'799'999;
  Fields fields(request);
  const auto seq = fields.optional_integer(field, 0, std::numeric_limits<std::int64_t>::max());
  const auto at = fields.optional_integer("at", 0, latest_time);
  if (seq && at) fields.reject("at", "does not go with " + quote(field));
  if (const Status read = fields.status(); !read) return read.error();
  if (seq) return Seq{static_cast<std::uint64_t>(*seq)};
  if (!at) return std::nullopt;
  const Result<Seq> found = last_step_up_to(rows, *at);
  if (!found) return found.error();
  return *found;
}

bool leads_into_world(const std::string& pointer) {
  if (!pointer.starts_with('/')) return false;
  // The second key stands for any one of a kind that has many.
  const Path path{pointer.substr(1, pointer.find('/', 1) - 1), std::string()};
  return game::part_kind_at(path) != game::PartKind::none;
}

Result<Value> list_steps(OwnRows& rows, const Value& request, const config::Config& config) {
  Fields fields(request);
  const std::int64_t limit =
      fields.optional_integer("limit", 1, largest_history_page).value_or(usual_history_page);
  const std::optional<UserId> user = fields.optional_id("user", config.limits.id_bytes);
  std::optional<ValueTrail> trail;
  if (std::optional<std::string> path = fields.optional_text("path", longest_history_path)) {
    if (!leads_into_world(*path))
      fields.reject(
          "path",
          R"(must be a JSON pointer into the world, such as "/state/gold", "/players/ada" or "/chunks/0,0")");
    trail.emplace(*std::move(path));
  }
  if (const Status read = fields.status(); !read) return read.error();
  Result<std::optional<Seq>> from = step_named(rows, request, "from");
  if (!from && from.error().code != Code::not_retained) return from.error();

  const LogExtent log = rows.extent();
  Seq next = std::clamp(from ? from->value_or(Seq{}) : Seq{}, log.first, log.next);
  const Seq end = std::min(log.next, Seq{next.value + most_steps_searched});
  Array steps;
  std::size_t weight = 0;
  int replays = 0;

  const Status read =
      visit_steps(rows, next, end, [&](Seq seq, const game::Step& step, std::size_t bytes) {
        if (trail && trail->needs_start(step)) {
          if (replays++ == most_replays_in_a_page) return false;
          trail->start_from(tree_before(rows, game_limits(config), seq, *trail));
        }
        Array changes = trail ? trail->changes_by(step) : Array{};
        if ((!user || step.user == *user) && (!trail || !changes.empty())) {
          steps.emplace_back(show_step(seq, step));
          if (trail) steps.back().as<Map>().emplace("changes", std::move(changes));
        }
        next = seq.next();
        weight += bytes;
        return std::ssize(steps) < limit && weight < history_page_bytes;
      });
  if (!read) return read.error();
  Map page;
  page.emplace("steps", std::move(steps));
  if (next < log.next) page.emplace("next", next.value);
  return page;
}

}  // namespace tenure::actors
