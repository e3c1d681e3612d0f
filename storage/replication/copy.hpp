// A replica's part while another node owns the shard: it matches the owner's log (rule 4) or takes
// its snapshot (rule 6). Each epoch has a new Copy, so nothing matched earlier is acknowledged.
#pragma once

#include "storage/replication/shard_log.hpp"

namespace tenure::replication {

class Copy {
 public:
  // `current` is the replica's own flag: its directory is known not to be an old one (rule 11).
  Copy(ShardLog& log, bool& current) : log_(&log), current_(&current) {}

  // For messages at the epoch of the fence.
  void receive(const NodeName& owner, Append append);
  void receive(const NodeName& owner, const SnapshotPiece& piece);
  void receive(const NodeName& owner, Probe probe);

  // Sends the answers whose writes are done, and reminds the owner of damage.
  void advance();

  // The owner counts on this copy for as long as its records mention it, from this revision on.
  Revision wanted_at() const { return wanted_at_; }

 private:
  struct Answer {
    Ticket after = 0;
    Message::Body body;
  };
  struct Transfer {
    Attempt attempt = 0;
    std::uint64_t next_piece = 0;
    std::uint64_t checksum = 0;
  };

  void adopt(std::vector<Entry> entries);
  void acknowledge();
  bool may_erase_for(const SnapshotPiece& piece, bool has_position) const;
  void answer(Ticket after, Message::Body body);

  ShardLog* log_;
  bool* current_;
  NodeName owner_;
  Index matched_ = 0;
  Round round_ = 0;
  Revision wanted_at_;
  // The highest that the owner has used.
  Attempt attempt_ = 0;
  // When this copy last acknowledged anything, if it has.
  std::optional<Millis> acknowledged_at_;
  // Matching up to here shows that this copy is current.
  std::optional<Index> proof_;
  std::optional<Transfer> transfer_;
  std::deque<Answer> answers_;
};

}  // namespace tenure::replication
