#include "actors/durable/outbox.hpp"

#include "wire/record.hpp"

namespace tenure::actors {
namespace {

constexpr std::size_t bundle_bytes = std::size_t{64} << 10;
// What a queued letter takes in memory besides its bytes.
constexpr std::size_t letter_overhead = 128;
constexpr Millis bundle_retry{250};

}  // namespace

Status Outbox::load(const Rows& rows) {
  return rows.scan(Table::outbox, [&](std::string_view /*name*/, std::string_view value) -> Status {
    const Result<NumberedLetter> stored = unpack<NumberedLetter>(value);
    if (!stored) return stored.error();
    enqueue(stored->number, stored->letter.peer, std::string(value));
    return {};
  });
}

void Outbox::add(std::uint64_t number, Letter letter, RowWrites& rows) {
  const NumberedLetter posted{number, std::move(letter)};
  std::string packed = pack(posted);
  rows.set(Table::outbox, numbered(number), packed);
  enqueue(number, posted.letter.peer, std::move(packed));
}

void Outbox::enqueue(std::uint64_t number, const ActorId& receiver, std::string packed) {
  const auto [queue, is_new] = queues_.try_emplace(receiver.key());
  if (is_new) waiting_.emplace(Millis{0}, queue->first);
  bytes_ += packed.size() + letter_overhead;
  undelivered_.insert(number);
  queue->second.letters.emplace_back(number, std::move(packed));
}

std::vector<Call> Outbox::take_calls(const ActorId& sender, Millis now) {
  std::vector<Call> calls;
  for (; !waiting_.empty() && waiting_.begin()->first <= now; waiting_.erase(waiting_.begin())) {
    const storage::ActorKey& receiver = waiting_.begin()->second;
    Queue& queue = queues_.at(receiver);
    Bundle bundle{sender};
    std::size_t bytes = 0;
    for (auto at = queue.letters.begin(); at != queue.letters.end() && bytes < bundle_bytes; ++at) {
      bytes += bundle.letters.emplace_back(at->second).size();
    }
    queue.in_flight = bundle.letters.size();
    calls.push_back({.actor = ActorId::from_key(receiver),
                     .op = std::string(deliver_op),
                     .input = Binary{pack(bundle)},
                     .weight = sizeof(Call) + bytes});
  }
  return calls;
}

void Outbox::settle(const storage::ActorKey& receiver, bool delivered, Millis now) {
  Queue& queue = queues_.at(receiver);
  invariant(queue.in_flight > 0 && queue.in_flight <= queue.letters.size(),
            "a receipt is for a bundle in flight");
  for (; delivered && queue.in_flight > 0; --queue.in_flight) {
    const auto& [number, packed] = queue.letters.front();
    bytes_ -= packed.size() + letter_overhead;
    undelivered_.erase(number);
    delivered_.push_back(number);
    queue.letters.pop_front();
  }
  if (queue.letters.empty()) {
    queues_.erase(receiver);
  } else {
    waiting_.emplace(delivered ? now : now + bundle_retry, receiver);
  }
}

std::optional<Millis> Outbox::retry_at() const {
  return waiting_.empty() ? std::nullopt : std::optional(waiting_.begin()->first);
}

void Outbox::erase_delivered(RowWrites& rows) {
  for (const std::uint64_t number : std::exchange(delivered_, {})) {
    rows.set(Table::outbox, numbered(number), std::nullopt);
  }
}

bool Outbox::has_delivered(std::uint64_t first, std::uint64_t end) const {
  const auto next = undelivered_.lower_bound(first);
  return next == undelivered_.end() || *next >= end;
}

}  // namespace tenure::actors
