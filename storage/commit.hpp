// An actor's conditional write. Packed, it is the payload of one entry in its shard's log.
#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "wire/ids.hpp"

namespace tenure::storage {

// Opaque to the store.
using ActorKey = std::string;

struct Write {
  // The last two change the shard's index of alarms, and their `row` is the due time.
  enum class Kind { put, erase, erase_range, set_alarm, clear_alarm };

  Kind kind = Kind::put;
  // One of the actor's rows. Never empty.
  std::string row;
  // For `erase_range`, the first row after the range.
  std::string value;

  static auto fields(auto& self) { return std::tie(self.kind, self.row, self.value); }
};

struct Commit {
  ActorKey actor;
  // The lease that the actor holds.
  Epoch epoch;
  // The seq that the commit follows; none if the actor has taken no step yet.
  std::optional<Seq> expected;
  // Above `expected` by the number of steps that the commit holds, which may be none.
  std::optional<Seq> seq;
  std::vector<Write> writes;

  static auto fields(auto& self) {
    return std::tie(self.actor, self.epoch, self.expected, self.seq, self.writes);
  }
};

}  // namespace tenure::storage
