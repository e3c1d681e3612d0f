// Sends an owner's log to one copy, for one epoch: new entries from memory, older ones from the
// disk, or a snapshot when the log no longer reaches back far enough. Data is sent again only after
// the copy has said that it lacks it, so a slow copy is never buried in retries.
#pragma once

#include "storage/replication/shard_log.hpp"

namespace tenure::replication {

class Replicator {
 public:
  // `next` is the first entry to send. `wanted_at` is the revision of the record that calls for
  // this replicator, and `attempt` is above those of any earlier replicator to that node in this
  // epoch.
  Replicator(ShardLog& log, NodeName node, Index next, Revision wanted_at, Attempt attempt);

  void receive(const Ack& ack);
  void receive(const Reject& reject);
  void receive(const SnapshotAck& ack);
  void receive(DiskRead read);

  // What the owner allows, by rule 13.
  struct Leave {
    // No whole copy is about to take the shard over.
    bool snapshot = true;
    // No commit waits for this copy, so a damaged one may be erased.
    bool refill = false;
    // The owner knows of its damage, and no copy in sync could send a whole snapshot in its place.
    bool losses = false;
  };

  // Sends what the copy lacks, and asks it to confirm `round`.
  void advance(Round round, Leave leave);
  // Frees the snapshot that is being read, if any.
  void close_snapshot();

  // The copy whose acknowledgements `matched` and `round` report.
  const Member& member() const { return member_; }
  Attempt attempt() const { return attempt_; }
  Index matched() const { return matched_; }
  Round round() const { return round_acked_; }
  // It is linked, needs nothing from the disk, and has shown that its directory is not old.
  bool keeps_up() const;
  // It owes an answer and has made no progress for `slow_copy_after`.
  bool is_slow() const;
  // It says that some of its state is unreadable.
  bool is_damaged() const { return damaged_; }
  bool reads_log() const { return reading_ && !snapshot_; }
  // The log after this index is still to be sent.
  Index needed() const;

 private:
  struct Snapshot {
    Position position;
    std::uint64_t piece = 0;
    std::uint64_t checksum = 0;
    // The owner's own state is being checked. That comes first, unless the copy is empty.
    bool checking = false;
    bool checked = false;
    std::optional<Boot> replaces;
  };
  struct Sent {
    Index last = 0;
    std::size_t bytes = 0;
  };

  void start_over(Index next);
  void stream();
  void send(std::vector<Entry> entries);
  void begin_snapshot(bool copy_is_empty, std::optional<Boot> replaces);
  void read_piece();
  void send_piece(DiskRead read);
  Reader reader() const { return {member_.node, log_->fence(), attempt_}; }

  ShardLog* log_;
  Member member_;
  Boot boot_;
  bool current_ = false;
  bool damaged_ = false;
  Leave leave_;
  std::uint64_t link_number_ = 0;
  Revision wanted_at_;
  Attempt attempt_;
  // What the copy acknowledged before it saw this attempt, a refill may have erased.
  Attempt least_attempt_;
  Index next_;
  Index matched_ = 0;
  Index commit_sent_ = 0;
  Round round_wanted_ = 0;
  Round round_sent_ = 0;
  Round round_acked_ = 0;
  // Send an Append at once, even an empty one.
  bool ask_ = false;
  bool reading_ = false;
  std::optional<Snapshot> snapshot_;
  std::deque<Sent> in_flight_;
  std::size_t in_flight_bytes_ = 0;
  Millis sent_at_{0};
  // Since when an answer has been owed with no progress.
  std::optional<Millis> owed_since_;
};

}  // namespace tenure::replication
