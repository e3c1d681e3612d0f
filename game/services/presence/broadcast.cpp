#include "game/services/presence/broadcast.hpp"

#include <algorithm>
#include <cmath>

namespace tenure::game {
namespace {

// In MessagePack a small whole number takes one byte, and a float nine.
Value shortest_number(double number) {
  const bool is_whole = std::abs(number) < 0x1p31 && number == std::trunc(number);
  return is_whole ? Value(static_cast<std::int64_t>(number)) : Value(number);
}

template <class Cell>
std::array<Cell, 9> cells_around(const Cell& middle) {
  std::array<Cell, 9> cells;
  auto cell = cells.begin();
  for (const int dx : {-1, 0, 1}) {
    for (const int dz : {-1, 0, 1}) *cell++ = {middle.first + dx, middle.second + dz};
  }
  return cells;
}

}  // namespace

bool Broadcast::Delta::operator<(const Delta& other) const {
  return std::tie(is_snapshot, is_packed, left, rows, moved) <
         std::tie(other.is_snapshot, other.is_packed, other.left, other.rows, other.moved);
}

void Broadcast::add_viewer(ViewerId id, UserId user, bool wants_packed) {
  viewers_[id] = {std::move(user), wants_packed};
  has_news_ = true;
}

void Broadcast::update(const UserId& user, const PresenceRow* row) {
  const auto found = ids_.find(user);
  if (found == ids_.end()) {
    if (row != nullptr) arrive(*row);
    return;
  }
  const Id id = found->second;
  Shown& shown = shown_[id];
  if (row == nullptr || row->session != shown.row.session || row->joined != shown.row.joined) {
    depart(id);
    if (row != nullptr) arrive(*row);
    return;
  }
  shown.row.last_seen = row->last_seen;
  const bool moved = row->pose != shown.row.pose;
  const bool dressed = row->label != shown.row.label || row->kind != shown.row.kind ||
                       row->appearance != shown.row.appearance;
  if (!moved && !dressed) return;
  const bool keeps_cell = !radius_ || cell_of(row->pose) == cell_of(shown.row.pose);
  if (!keeps_cell) leave_cell(id);
  if (dressed) shown.row = *row;
  shown.row.pose = row->pose;
  shown.moved = shown.moved || moved;
  shown.dressed = shown.dressed || dressed;
  if (!keeps_cell) enter_cell(id);
  if (radius_) stirred_.insert(cell_of(row->pose));
  has_news_ = true;
}

void Broadcast::update_all(const std::vector<const PresenceRow*>& rows) {
  TextMap<Id> absent = ids_;
  for (const PresenceRow* row : rows) {
    absent.erase(row->user);
    update(row->user, row);
  }
  for (const auto& [user, id] : absent) depart(id);
}

void Broadcast::arrive(const PresenceRow& row) {
  if (free_.empty()) {
    free_.insert(static_cast<Id>(shown_.size()));
    shown_.emplace_back();
  }
  const Id id = free_.extract(free_.begin()).value();
  shown_[id] = {.row = row, .told = steps_of(row.pose)};
  ids_.emplace(row.user, id);
  enter_cell(id);
  has_news_ = true;
}

void Broadcast::depart(Id id) {
  leave_cell(id);
  ids_.erase(shown_[id].row.user);
  shown_[id] = {};
  departed_.push_back(id);
  has_news_ = true;
}

// A square is a little wider than the radius, so that rounding never puts a row in range two away.
Broadcast::Cell Broadcast::cell_of(const Pose& pose) const {
  const double side = (radius_.value_or(0) * 1.001) + 0.001;
  const auto index = [&](double at) {
    return static_cast<std::int64_t>(std::clamp(std::floor(at / side), -0x1p40, 0x1p40));
  };
  return {index(pose.x), index(pose.z)};
}

void Broadcast::enter_cell(Id id) {
  if (!radius_) return;
  const Cell cell = cell_of(shown_[id].row.pose);
  grid_[cell].push_back(id);
  stirred_.insert(cell);
}

void Broadcast::leave_cell(Id id) {
  if (!radius_) return;
  const auto cell = grid_.find(cell_of(shown_[id].row.pose));
  stirred_.insert(cell->first);
  std::erase(cell->second, id);
  if (cell->second.empty()) grid_.erase(cell);
}

bool Broadcast::is_stirred_near(const Pose& centre) const {
  return std::ranges::any_of(cells_around(cell_of(centre)),
                             [this](const Cell& cell) { return stirred_.contains(cell); });
}

Broadcast::Visible Broadcast::near(const Pose& centre) const {
  const double radius = radius_.value_or(0);
  constexpr std::size_t usual_sight = 64;
  Ids ids;
  ids.reserve(usual_sight);
  for (const Cell& cell : cells_around(cell_of(centre))) {
    const auto found = grid_.find(cell);
    if (found == grid_.end()) continue;
    std::ranges::copy_if(found->second, std::back_inserter(ids), [&](Id id) {
      const Pose& pose = shown_[id].row.pose;
      const double dx = pose.x - centre.x;
      const double dy = pose.y - centre.y;
      const double dz = pose.z - centre.z;
      return (dx * dx) + (dy * dy) + (dz * dz) <= radius * radius;
    });
  }
  std::ranges::sort(ids);
  return std::make_shared<const Ids>(std::move(ids));
}

Broadcast::Visible Broadcast::everyone() const {
  Ids ids;
  ids.reserve(ids_.size());
  for (const auto& [user, id] : ids_) ids.push_back(id);
  std::ranges::sort(ids);
  return std::make_shared<const Ids>(std::move(ids));
}

Broadcast::Delta Broadcast::delta(const Viewer& viewer, const Ids& after) const {
  const Ids* before = viewer.visible.get();
  if (before == nullptr) return {.is_snapshot = true, .rows = after};
  Delta change{.is_packed = viewer.wants_packed};
  change.moved.reserve(after.size());
  auto known = before->begin();
  std::ranges::set_difference(*before, after, std::back_inserter(change.left));
  for (const Id id : after) {
    while (known != before->end() && *known < id) ++known;
    if (shown_[id].dressed || known == before->end() || *known != id) {
      change.rows.push_back(id);
    } else if (change.is_packed ? !shown_[id].move.is_empty() : shown_[id].moved) {
      change.moved.push_back(id);
    }
  }
  return change;
}

void Broadcast::pack_moves() {
  for (Shown& shown : shown_) {
    const PoseSteps steps = shown.moved ? steps_of(shown.row.pose) : shown.told;
    shown.move = PackedMove(std::exchange(shown.told, steps), steps);
  }
}

Value Broadcast::moves_of(const Delta& delta) const {
  if (delta.is_packed) {
    constexpr std::size_t usual_move_bytes = 10;
    Binary packed;
    packed.bytes.reserve(usual_move_bytes * delta.moved.size());
    Id next = 0;
    for (const Id id : delta.moved) {
      shown_[id].move.append_to(packed.bytes, id - std::exchange(next, id + 1));
    }
    return packed;
  }
  Array moved;
  moved.reserve(delta.moved.size());
  for (const Id id : delta.moved) {
    moved.emplace_back(std::apply([&](auto... part) { return Array{id, shortest_number(part)...}; },
                                  Pose::fields(shown_[id].row.pose)));
  }
  return moved;
}

Map Broadcast::body_of(const Delta& delta) const {
  Array rows;
  for (const Id id : delta.rows) {
    Map row = shown_[id].row.listed();
    row.emplace("id", id);
    rows.emplace_back(std::move(row));
  }
  Map body;
  if (!delta.left.empty()) body.emplace("left", Array(delta.left.begin(), delta.left.end()));
  if (!rows.empty() || delta.is_snapshot) body.emplace("rows", std::move(rows));
  if (!delta.moved.empty()) body.emplace(delta.is_packed ? "packed" : "moved", moves_of(delta));
  return body;
}

std::vector<Broadcast::Frame> Broadcast::take_frames() {
  pack_moves();
  std::map<Delta, std::vector<ViewerId>> audiences;
  // Those who see everyone share one list, so their delta is worked out once.
  Visible all;
  std::map<std::pair<Visible, bool>, std::vector<ViewerId>*> to_all;
  for (auto& [id, viewer] : viewers_) {
    const auto own = radius_ ? ids_.find(viewer.user) : ids_.end();
    if (own == ids_.end()) {
      if (!all) all = everyone();
      std::vector<ViewerId>*& audience = to_all[{viewer.visible, viewer.wants_packed}];
      if (audience == nullptr) audience = &audiences[delta(viewer, *all)];
      audience->push_back(id);
      viewer.visible = all;
      viewer.centre.reset();
      continue;
    }
    const Pose& centre = shown_[own->second].row.pose;
    if (viewer.centre == own->second && !is_stirred_near(centre)) continue;
    Visible visible = near(centre);
    audiences[delta(viewer, *visible)].push_back(id);
    viewer.visible = std::move(visible);
    viewer.centre = own->second;
  }

  std::vector<Frame> frames;
  for (auto& [change, to] : audiences) {
    Map body = body_of(change);
    if (body.empty()) continue;
    const bool changes_roster = change.is_snapshot || !change.left.empty() || !change.rows.empty();
    frames.push_back({std::move(to), change.is_snapshot, changes_roster, std::move(body)});
  }
  forget_changes();
  return frames;
}

void Broadcast::forget_changes() {
  for (Shown& shown : shown_) shown.moved = shown.dressed = false;
  free_.insert(departed_.begin(), departed_.end());
  departed_.clear();
  stirred_.clear();
  has_news_ = false;
}

}  // namespace tenure::game
