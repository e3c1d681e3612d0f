// Broadcast: turns changes to a lane's listed rows into frames for its viewers. It does no I/O,
// reads no clock, belongs to one thread at a time, and cannot fail. docs/services/presence.md has
// the frames.
#pragma once

#include <memory>

#include "game/services/presence/lane.hpp"
#include "game/services/presence/packed_moves.hpp"

namespace tenure::game {

class Broadcast {
 public:
  using ViewerId = std::uint64_t;

  struct Frame {
    std::vector<ViewerId> to;
    // A viewer's first: {rows}. A later one has those of {left, rows, moved or packed} that are not
    // empty.
    bool is_snapshot = false;
    // It says who is there, and not only where.
    bool changes_roster = false;
    Map body;
  };

  // With a radius, a viewer that has a row sees only the rows within that distance of it.
  explicit Broadcast(std::optional<double> radius) : radius_(radius) {}

  void add_viewer(ViewerId id, UserId user, bool wants_packed = false);
  void remove_viewer(ViewerId id) { viewers_.erase(id); }

  // The user's listed row as it is now, or null. O(log rows).
  void update(const UserId& user, const PresenceRow* row);
  // Makes these the only rows.
  void update_all(const std::vector<const PresenceRow*>& rows);

  bool has_news() const { return has_news_; }
  // What has changed since the last call: at most one frame for a viewer, and one frame for all
  // who get the same. A viewer costs the rows near it, and only if one of those has changed.
  std::vector<Frame> take_frames();

 private:
  // A row's place in `shown_`, and its id in frames.
  using Id = std::uint32_t;
  // Sorted.
  using Ids = std::vector<Id>;
  using Visible = std::shared_ptr<const Ids>;
  using Cell = std::pair<std::int64_t, std::int64_t>;

  struct Shown {
    PresenceRow row;
    bool moved = false;
    // Its label, appearance or kind has changed.
    bool dressed = false;
    // Its pose in the last frames, and the move from there that the next ones carry.
    PoseSteps told{};
    PackedMove move;
  };

  struct Viewer {
    UserId user;
    bool wants_packed = false;
    // Null until its first frame.
    Visible visible;
    // Of its own row when `visible` was culled around it.
    std::optional<Id> centre;
  };

  struct Delta {
    bool is_snapshot = false;
    bool is_packed = false;
    Ids left;
    Ids rows;
    Ids moved;

    bool operator<(const Delta& other) const;
  };

  void arrive(const PresenceRow& row);
  void depart(Id id);
  void enter_cell(Id id);
  void leave_cell(Id id);
  Cell cell_of(const Pose& pose) const;
  bool is_stirred_near(const Pose& centre) const;
  Visible near(const Pose& centre) const;
  Visible everyone() const;
  Delta delta(const Viewer& viewer, const Ids& after) const;
  void pack_moves();
  Value moves_of(const Delta& delta) const;
  Map body_of(const Delta& delta) const;
  void forget_changes();

  std::optional<double> radius_;
  std::map<ViewerId, Viewer> viewers_;
  std::vector<Shown> shown_;
  TextMap<Id> ids_;
  // An id is used again only after the frames that told of its departure.
  std::vector<Id> departed_;
  std::set<Id> free_;
  // Only with a radius: the rows by square of the ground, and the squares where one has changed.
  std::map<Cell, Ids> grid_;
  std::set<Cell> stirred_;
  bool has_news_ = false;
};

}  // namespace tenure::game
