#include "actors/durable/disposal.hpp"

#include "actors/durable/base_row.hpp"
#include "actors/durable/outbox.hpp"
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

storage::Commit reset_commit(const storage::ActorKey& actor, Effects remains, Timestamp now) {
  // Due at once, so that the job is finished even if no call comes again.
  BaseRow base{.indexed_alarm = 0};
  base.skip_letters(now);
  Outbox outbox;
  for (Letter& letter : remains.letters)
    outbox.add(base.next_letter++, std::move(letter), remains.rows);
  remains.rows.set(Table::base, "", pack(base));
  remains.rows.move_alarm(std::nullopt, base.indexed_alarm);
  storage::Commit commit{.actor = actor, .writes = remains.rows.take()};
  commit.writes.insert(commit.writes.begin(), {storage::Write::Kind::reset});
  return commit;
}

std::optional<storage::Commit> disposal_commit(const Call& call, const Activation& activation,
                                               const Disposal& disposal, Timestamp now) {
  std::optional<Effects> remains = disposal ? disposal(call) : std::nullopt;
  if (brings_erasure(call)) remains.emplace();
  if (!remains) return std::nullopt;
  storage::Commit commit = reset_commit(activation.actor.key(), *std::move(remains), now);
  commit.epoch = activation.epoch;
  return commit;
}

}  // namespace tenure::actors
