// What the replicas of one shard say to each other. A message may be lost, repeated or late.
#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "storage/replication/lease_record.hpp"

namespace tenure::replication {

// An entry's place in its shard's log, from 1.
using Index = std::uint64_t;
// Numbers an owner's requests to have its epoch confirmed (rule 9).
using Round = std::uint64_t;
// Random, and new at each start of a node.
using Boot = Strong<struct BootTag, std::uint64_t>;
// Rises each time an owner starts over with a copy, so that answers to earlier tries are ignored.
using Attempt = std::uint64_t;
// Bytes that replication carries and never looks into.
using Payload = std::shared_ptr<const std::string>;

// Ordered by epoch first: the higher of two last positions belongs to the log that is ahead.
struct Position {
  Epoch epoch;
  Index index = 0;

  auto operator<=>(const Position&) const = default;
  static auto fields(auto& self) { return std::tie(self.epoch, self.index); }
};

struct Entry {
  static constexpr std::size_t overhead = 32;

  Position position;
  // Null in the marker that opens an epoch.
  Payload payload;

  // Roughly what it takes on a disk or a link. Never 0, so that byte limits also limit counts.
  std::size_t weight() const { return overhead + (payload ? payload->size() : 0); }
  static auto fields(auto& self) { return std::tie(self.position, self.payload); }
};

// With no entries it asks where the copy stands.
struct Append {
  Attempt attempt = 0;
  Position previous;
  std::vector<Entry> entries;
  Index commit = 0;
  Round round = 0;
  // The boot that the owner last heard from, and the end of the owner's log since hearing it. A
  // copy of that boot that matches up to `last` has all that any earlier boot acknowledged.
  Boot boot;
  Index last = 0;
  // Of the record that made the owner start to send to this copy. No earlier record may erase it.
  Revision wanted_at;

  static auto fields(auto& self) {
    return std::tie(self.attempt, self.previous, self.entries, self.commit, self.round, self.boot,
                    self.last, self.wanted_at);
  }
};

struct Ack {
  StoreId store;
  Boot boot;
  // Equal to the owner's log up to here, and synced.
  Index matched = 0;
  Round round = 0;
  // Whether the copy has shown, since it started, that its directory is not an old one.
  bool current = false;
  // The highest in any Append. What a copy acknowledged under a lower one, it may have erased.
  Revision wanted_at;
  // The highest that the copy has seen. It erases nothing for an earlier one.
  Attempt attempt = 0;
  // Some of its state is unreadable (rule 13).
  bool damaged = false;

  static auto fields(auto& self) {
    return std::tie(self.store, self.boot, self.matched, self.round, self.current, self.wanted_at,
                    self.attempt, self.damaged);
  }
};

// The copy does not have the entry at `rejected`. The owner should try after `hint`.
struct Reject {
  Attempt attempt = 0;
  Index rejected = 0;
  Index hint = 0;
  // The copy has nothing that a snapshot would erase.
  bool empty = false;

  static auto fields(auto& self) {
    return std::tie(self.attempt, self.rejected, self.hint, self.empty);
  }
};

// A part of the state that results from applying the log up to `position`.
struct SnapshotPiece {
  Attempt attempt = 0;
  Position position;
  std::uint64_t number = 0;
  Payload rows;
  bool last = false;
  // As in Append.
  Revision wanted_at;
  // The sender has just read its whole state, and found no damage (rule 13).
  bool checked = false;
  // The boot of a damaged copy, which is to take the snapshot even though it has `position`.
  std::optional<Boot> replaces;
  // Of the rows of this piece and of all before it, by `chained_hash`.
  std::uint64_t checksum = 0;

  static auto fields(auto& self) {
    return std::tie(self.attempt, self.position, self.number, self.rows, self.last, self.wanted_at,
                    self.checked, self.replaces, self.checksum);
  }
};

struct SnapshotAck {
  Attempt attempt = 0;
  std::uint64_t number = 0;
  // The copy has the snapshot's last entry, and needs no more pieces.
  bool complete = false;

  static auto fields(auto& self) { return std::tie(self.attempt, self.number, self.complete); }
};

// From a new owner that may have an old directory (rule 11).
struct Probe {
  static auto fields(auto& /*self*/) { return std::tie(); }
};

struct ProbeReply {
  StoreId store;
  Position last;

  static auto fields(auto& self) { return std::tie(self.store, self.last); }
};

// The answer to a message from a lower epoch (rule 2).
struct Fenced {
  static auto fields(auto& /*self*/) { return std::tie(); }
};

// Passes on a change of owner, in case the receiver's own watch is slow.
struct Announce {
  Lease lease;

  static auto fields(auto& self) { return std::tie(self.lease); }
};

struct Message {
  using Body = std::variant<Append, Ack, Reject, SnapshotPiece, SnapshotAck, Probe, ProbeReply,
                            Fenced, Announce>;

  ShardId shard;
  // The sender's fence.
  Epoch epoch;
  Body body;

  static auto fields(auto& self) { return std::tie(self.shard, self.epoch, self.body); }
};

}  // namespace tenure::replication
