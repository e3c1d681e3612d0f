#include "actors/runtime/disposal.hpp"

#include "actors/runtime/base_row.hpp"
#include "actors/runtime/outbox.hpp"
#include "wire/record.hpp"

namespace tenure::actors {
namespace {

bool brings_erasure(const Call& call) {
  if (call.op != deliver_op) return false;
  const Result<Bundle> bundle = unpack<Bundle>(call.input.as<Binary>().bytes);
  return bundle && std::ranges::any_of(bundle->letters, [](const std::string& packed) {
           const Result<NumberedLetter> numbered = unpack<NumberedLetter>(packed);
           return numbered && numbered->letter.op == erase_op;
         });
}

}  // namespace

std::optional<storage::Commit> disposal_commit(const Call& call, const Activation& activation,
                                               const Disposal& disposal, Timestamp now) {
  std::optional<RowWrites> rows = disposal ? disposal(call) : std::nullopt;
  if (brings_erasure(call)) rows.emplace();
  if (!rows) return std::nullopt;
  // Due at once, so that the job is finished even if the call never comes again.
  BaseRow base{.indexed_alarm = 0};
  base.skip_letters(now);
  rows->set(Table::base, "", pack(base));
  rows->move_alarm(std::nullopt, base.indexed_alarm);
  storage::Commit commit{.actor = activation.actor.key(), .epoch = activation.epoch};
  commit.writes = rows->take();
  commit.writes.insert(commit.writes.begin(), {storage::Write::Kind::reset});
  return commit;
}

}  // namespace tenure::actors
