// Archive: a world's snapshots as they were at its keyframes. For the world's actor.
//
// A keyframe is the seq of a past snapshot. When a part is first overwritten after a keyframe, its
// old value is kept under that keyframe. A part's value at a keyframe is therefore the first one
// kept at or after it, or else the live row. The live snapshot reads as a keyframe in the same way,
// and an untrimmed log needs none, since it starts from nothing.
//
// Making a keyframe is always safe, so damaged rows never stop a write.
#pragma once

#include <set>
#include <span>

#include "actors/durable/kind.hpp"
#include "actors/kinds/world/history/archive_reader.hpp"
#include "game/world/model.hpp"

namespace tenure::actors {

struct Retention {
  std::uint64_t steps = 0;
  // 0 is no limit.
  Millis age{0};
  // Younger steps outlast `steps`, while they fit in a quarter of `bytes`.
  Millis min_age{0};
  // It comes before all the others.
  std::uint64_t bytes = UINT64_MAX;
};

class Archive {
 public:
  // `rows` must outlive it.
  explicit Archive(OwnRows& rows) : rows_(&rows) {}

  // Before a snapshot overwrites these parts. `now` is the time of the newest step. With no
  // retention, nothing is trimmed. `forgotten` are taken out of all that is kept.
  void before_snapshot(const std::vector<game::Part>& parts,
                       const std::optional<Retention>& retention, Timestamp now,
                       std::span<const UserId> forgotten, RowWrites& out);
  // About what the history weighs.
  std::uint64_t bytes();
  // Before every stored chunk is erased by the step `seq`.
  void before_chunk_drop(Seq seq, RowWrites& out);
  // Whether only a snapshot would let steps go by their age, or by their size.
  bool is_stale(const Retention& retention, Timestamp now);
  // The log before this step is no longer needed.
  Seq kept_from() const { return kept_from_; }

 private:
  struct Keyframe {
    Seq seq;
    Timestamp time = 0;
    // `Weights::written` as of then.
    std::uint64_t written = 0;
  };
  // Of the log and the kept parts: all that was ever written, and how much of that is trimmed.
  struct Weights {
    std::uint64_t written = 0;
    std::uint64_t trimmed = 0;

    static auto fields(auto& self) { return std::tie(self.written, self.trimmed); }
  };

  void load();
  std::optional<Keyframe> keyframe_from(Seq first);

  Timestamp snapshot_time();
  bool is_keyframe_due(const LogExtent& log, const std::optional<Retention>& retention);
  void add_keyframe(Seq seq, RowWrites& out);
  bool is_kept(const std::string& part);
  void keep(const std::string& part, const Result<std::optional<std::string>>& old, RowWrites& out);
  void forget(const UserId& user, RowWrites& out);
  void trim(const Retention& retention, Timestamp now, RowWrites& out);
  void erase_before(Seq floor, RowWrites& out);

  OwnRows* rows_;
  bool loaded_ = false;
  std::optional<Keyframe> newest_;
  // The oldest keyframe after the log's first step: where the next trim would cut.
  std::optional<Keyframe> next_floor_;
  Seq kept_from_;
  Weights weights_;
  Weights stored_weights_;
  std::optional<Timestamp> snapshot_time_;
  // Since the newest keyframe, or since activation: the parts known to be kept, what they weigh,
  // and what the log weighs.
  std::set<std::string> kept_;
  std::size_t kept_bytes_ = 0;
  std::size_t log_bytes_ = 0;
  // The newest keyframe is this activation's, so `kept_` is complete.
  bool knows_all_kept_ = false;
};

}  // namespace tenure::actors
