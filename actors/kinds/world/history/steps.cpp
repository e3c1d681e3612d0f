#include "actors/kinds/world/history/steps.hpp"

#include <algorithm>
#include <array>

#include "wire/fields.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

constexpr std::int64_t usual_history_page = 100;
constexpr std::int64_t largest_history_page = 1000;
constexpr std::uint64_t most_steps_searched = 4096;
constexpr std::size_t history_page_bytes = std::size_t{1} << 20;
constexpr std::size_t log_stride_bytes = std::size_t{64} << 10;

Error unreadable_step(Seq seq, const char* cause) {
  return {Code::corrupt, "the stored step " + std::to_string(seq.value) + " is " + cause};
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
  constexpr std::array op_names{"add", "replace", "remove"};
  Array patch;
  for (const PatchOp& op : step.patch) {
    Map shown{{"op", op_names.at(static_cast<std::size_t>(op.kind))},
              {"path", to_pointer(op.path)}};
    if (op.kind != PatchOp::Kind::remove) shown.emplace("value", op.value);
    patch.emplace_back(std::move(shown));
  }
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

Result<Value> list_steps(OwnRows& rows, const Value& request, std::size_t id_bytes) {
  Fields fields(request);
  const auto from = fields.optional_integer("from", 0, std::numeric_limits<std::int64_t>::max());
  const std::int64_t limit =
      fields.optional_integer("limit", 1, largest_history_page).value_or(usual_history_page);
  const std::optional<UserId> user = fields.optional_id("user", id_bytes);
  if (const Status read = fields.status(); !read) return read.error();

  const LogExtent log = rows.extent();
  Seq next = std::clamp(Seq{static_cast<std::uint64_t>(from.value_or(0))}, log.first, log.next);
  const Seq end = std::min(log.next, Seq{next.value + most_steps_searched});
  Array steps;
  std::size_t weight = 0;
  const Status read =
      visit_steps(rows, next, end, [&](Seq seq, const game::Step& step, std::size_t bytes) {
        if (!user || step.user == *user) steps.emplace_back(show_step(seq, step));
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
