// The letters that an actor has committed and their receivers have not acknowledged. Each receiver
// has one bundle in flight at a time, which starts at its oldest letter, so none overtakes another.
#pragma once

#include <list>
#include <map>
#include <set>

#include "actors/durable/kind.hpp"

namespace tenure::actors {

struct NumberedLetter {
  // Rises over all of the sender's letters, and all its activations.
  std::uint64_t number = 0;
  Letter letter;

  static auto fields(auto& self) { return std::tie(self.number, self.letter); }
};

// Packed, it is the input of a `deliver_op` call.
struct Bundle {
  ActorId sender;
  // Each is a packed NumberedLetter.
  std::vector<std::string> letters;

  static auto fields(auto& self) { return std::tie(self.sender, self.letters); }
};

class Outbox {
 public:
  // Past this, the actor takes no more writes from clients until some letters are delivered.
  static constexpr std::size_t max_bytes = std::size_t{16} << 20;

  Status load(const Rows& rows);
  void add(std::uint64_t number, Letter letter, RowWrites& rows);

  // The calls that are due. They must pass the gate before they are sent.
  std::vector<Call> take_calls(const ActorId& sender, Millis now);
  void settle(const storage::ActorKey& receiver, bool delivered, Millis now);
  // When a failed bundle is next tried.
  std::optional<Millis> retry_at() const;
  // A delivered letter's row goes with whatever commit comes next: sending it again is harmless.
  void erase_delivered(RowWrites& rows);

  bool empty() const { return undelivered_.empty(); }
  bool is_full() const { return bytes_ >= max_bytes; }
  // Of the letters from `first` up to, but not including, `end`.
  bool has_delivered(std::uint64_t first, std::uint64_t end) const;

 private:
  struct Queue {
    // Numbers, and packed letters.
    std::list<std::pair<std::uint64_t, std::string>> letters;
    std::size_t in_flight = 0;
  };

  void enqueue(std::uint64_t number, const ActorId& receiver, std::string packed);

  std::map<storage::ActorKey, Queue> queues_;
  // The queues that have no bundle in flight, by when they may send.
  std::multimap<Millis, storage::ActorKey> waiting_;
  std::set<std::uint64_t> undelivered_;
  std::vector<std::uint64_t> delivered_;
  std::size_t bytes_ = 0;
};

}  // namespace tenure::actors
