#include "actors/failures/world_failures.hpp"

#include <array>
#include <charconv>

#include "actors/addresses.hpp"
#include "metrics/metrics.hpp"
#include "storage/layout.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

using FailureKind = game::Failure::Kind;

constexpr std::size_t failure_page_bytes = std::size_t{1} << 20;
// Above every number that is counted, and exact as a float.
constexpr std::uint64_t first_leave_number = std::uint64_t{1} << 52;

metrics::Counter& failures_counter = metrics::counter(
    "tenure_failures_total", "Messages, wakes, leaves and posts that were put in admin.failures.");

Map show_failure(const FailureId& id, const WorldFailures::Entry& entry) {
  constexpr std::array kinds{"message", "wake", "leave", "player", "post"};
  const game::Failure& failure = entry.failure;
  Map shown{{"id", id.text()},
            {"world", id.world},
            {"game", entry.game.empty() ? Value() : entry.game},
            {"kind", kinds.at(static_cast<std::size_t>(failure.kind))},
            {"name", failure.name},
            {"code", info(failure.error.code).name},
            {"error", failure.error.message},
            {"traceback", failure.traceback},
            {"times", entry.times},
            {"at", entry.at}};
  shown.emplace("data", failure.data);
  if (failure.kind == FailureKind::message) shown.emplace("to", failure.to);
  return shown;
}

}  // namespace

std::optional<FailureId> FailureId::parse(std::string_view text) {
  const std::size_t slash = text.rfind('/');
  if (slash == 0 || slash == std::string_view::npos) return std::nullopt;
  FailureId id{std::string(text.substr(0, slash))};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + slash + 1, end, id.number);
  return error == std::errc() && stop == end ? std::optional(id) : std::nullopt;
}

Status WorldFailures::load() {
  const Result<std::optional<std::string>> row = rows_->get(Table::failures, "");
  if (!row || !*row) return row ? Status() : row.error();
  const Result<Totals> totals = unpack<Totals>(**row);
  if (!totals) return totals.error();
  totals_ = *totals;
  return {};
}

std::uint64_t& WorldFailures::bytes_for(const Entry& entry) {
  return entry.failure.kind == FailureKind::post ? totals_.post_bytes : totals_.bytes;
}

void WorldFailures::save_totals(Effects& effects) {
  effects.rows.set(Table::failures, "", pack(totals_));
  const bool any = totals_.count > 0;
  if (std::exchange(is_indexed_, any) && any) return;
  effects.letters.push_back(
      {failures_actor(), std::string(letters::has_failures), Map{{"any", any}}});
  effects.await_letters = true;
}

// A player can leave as often as they like, so all their failed leaves are one entry.
void WorldFailures::add(game::Failure failure, const std::string& game, Effects& effects) {
  Entry entry{std::move(failure), game, effects.now};
  std::uint64_t number = 0;
  if (entry.failure.kind == FailureKind::leave) {
    number = first_leave_number + (hash_of(entry.failure.name) % first_leave_number);
    const Result<Entry> earlier = find(number);
    if (earlier && earlier->failure.name == entry.failure.name) {
      entry.times += earlier->times;
      --totals_.count;
      totals_.bytes -= pack(*earlier).size();
    } else if (earlier) {
      number = 0;
    }
  }
  if (number == 0) number = ++totals_.last;
  std::string row = pack(entry);
  ++totals_.count;
  bytes_for(entry) += row.size();
  effects.rows.set(Table::failures, numbered(number), std::move(row));
  save_totals(effects);
  failures_counter.add();
}

Result<WorldFailures::Entry> WorldFailures::find(std::uint64_t number) const {
  const Result<std::optional<std::string>> row = rows_->get(Table::failures, numbered(number));
  if (!row) return row.error();
  if (*row) return unpack<Entry>(**row);
  return Error{Code::bad_request, "there is no failure " +
                                      quote(FailureId{*world_, number}.text()) +
                                      "; it may have been retried or discarded"};
}

void WorldFailures::remove(std::uint64_t number, const Entry& entry, Effects& effects) {
  --totals_.count;
  bytes_for(entry) -= pack(entry).size();
  effects.rows.set(Table::failures, numbered(number), std::nullopt);
  save_totals(effects);
}

Result<Value> WorldFailures::list(const Value& request) const {
  const auto from = static_cast<std::uint64_t>(request["from"].as<std::int64_t>());
  Map page{{"failures", Array{}}};
  auto& failures = page["failures"].as<Array>();
  std::size_t bytes = 0;
  Status status;
  rows_->scan(Table::failures, numbered(from), [&](auto name, auto row) {
    const FailureId id{*world_, storage::read_number(name)};
    if (bytes >= failure_page_bytes ||
        std::ssize(failures) == request["limit"].as<std::int64_t>()) {
      page.emplace("next", id.number);
      return false;
    }
    const Result<Entry> entry = unpack<Entry>(row.value_or(""));
    if (!entry) {
      status = Error{Code::corrupt, "the failure " + quote(id.text()) + " is damaged"};
      return false;
    }
    bytes += row->size();
    failures.emplace_back(show_failure(id, *entry));
    return true;
  });
  if (!status) return status.error();
  return page;
}

std::map<std::uint64_t, WorldFailures::Entry> WorldFailures::entries_of(const UserId& user,
                                                                        const Value& game) const {
  std::map<std::uint64_t, Entry> entries;
  rows_->scan(Table::failures, numbered(0), [&](auto name, auto row) {
    Result<Entry> entry = unpack<Entry>(row.value_or(""));
    if (!entry) throw storage::Damage("one of its failures is damaged");
    const game::Failure& failure = entry->failure;
    if ((failure.kind == FailureKind::leave || failure.kind == FailureKind::player) &&
        failure.name == user && (game.is_null() || game == Value(entry->game))) {
      entries.emplace(storage::read_number(name), *std::move(entry));
    }
    return true;
  });
  return entries;
}

Array WorldFailures::list_of(const UserId& user, const Value& game) const {
  Array shown;
  for (const auto& [number, entry] : entries_of(user, game)) {
    shown.emplace_back(show_failure({*world_, number}, entry));
  }
  return shown;
}

void WorldFailures::forget(const UserId& user, const Value& game, Effects& effects) {
  for (const auto& [number, entry] : entries_of(user, game)) remove(number, entry, effects);
}

}  // namespace tenure::actors
