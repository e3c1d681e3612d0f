#include "actors/durable/once/inbox.hpp"

#include "actors/durable/outbox.hpp"
#include "wire/record.hpp"

namespace tenure::actors {

Status take_letters(const Call& call, OwnRows& rows, RowWrites& writes,
                    const std::function<Status(const Letter&)>& take) {
  const Result<Bundle> bundle = unpack<Bundle>(call.input.as<Binary>().bytes);
  if (!bundle) return bundle.error();
  const storage::ActorKey sender = bundle->sender.key();
  const Result<std::optional<std::string>> row = rows.get(Table::inbox, sender);
  if (!row) return row.error();
  const Result<std::uint64_t> taken_before = *row ? unpack<std::uint64_t>(**row) : 0U;
  if (!taken_before) return taken_before.error();
  std::uint64_t taken = *taken_before;
  Status status;
  for (auto at = bundle->letters.begin(); status && at != bundle->letters.end(); ++at) {
    NumberedLetter next = *unpack<NumberedLetter>(*at);
    if (next.number <= taken) continue;
    next.letter.peer = bundle->sender;
    status = take(next.letter);
    if (status) taken = next.number;
  }
  if (taken != *taken_before) writes.set(Table::inbox, sender, pack(taken));
  return status;
}

}  // namespace tenure::actors
