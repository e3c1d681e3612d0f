#include "actors/kinds/world/history/value_trail.hpp"

#include <algorithm>
#include <charconv>

#include "game/limits.hpp"
#include "game/world/excerpt.hpp"

namespace tenure::actors {

namespace {

constexpr std::size_t most_trail_changes = 20;

bool lies_within(std::string_view inner, std::string_view outer) {
  return inner.starts_with(outer) && (inner.size() == outer.size() || inner[outer.size()] == '/');
}

// Of the first part of a pointer. Past any array's end if that is no number.
std::size_t first_index_of(std::string_view pointer) {
  std::size_t index = SIZE_MAX;
  std::from_chars(pointer.data() + 1, pointer.data() + pointer.size(), index);
  return index;
}

Value value_at_pointer(const Value& root, std::string_view pointer) {
  if (pointer.empty()) return root;
  const std::string_view part = pointer.substr(0, pointer.find('/', 1));
  const std::string_view rest = pointer.substr(part.size());
  if (const auto* map = root.get_if<Map>()) {
    for (const auto& [key, item] : *map) {
      std::string escaped;
      append_to_pointer(escaped, key);
      if (escaped == part) return value_at_pointer(item, rest);
    }
  }
  return value_at_pointer(root[first_index_of(pointer)], rest);
}

// An insertion or a removal moves the later items of its array.
bool shifts(const PatchOp& op, std::string_view pointer) {
  const auto* index = op.path.empty() ? nullptr : std::get_if<std::size_t>(&op.path.back());
  if (index == nullptr || op.kind == PatchOp::Kind::replace) return false;
  const std::string array = to_pointer(std::span(op.path).first(op.path.size() - 1));
  if (pointer.size() <= array.size() || !lies_within(pointer, array)) return false;
  const std::size_t own = first_index_of(pointer.substr(array.size()));
  return *index < own || (*index == own && op.kind == PatchOp::Kind::remove);
}

}  // namespace

Map show_patch_op(const PatchOp& op) {
  constexpr std::array op_names{"add", "replace", "remove"};
  Map shown{{"op", op_names.at(static_cast<std::size_t>(op.kind))}, {"path", to_pointer(op.path)}};
  if (op.kind != PatchOp::Kind::remove) shown.emplace("value", op.value);
  return shown;
}

bool ValueTrail::needs_start(const game::Step& step) const {
  if (known_) return false;
  return (step.drops_chunks && chunk()) || std::ranges::any_of(step.patch, [&](const PatchOp& op) {
           if (op.kind == PatchOp::Kind::add) return false;
           const std::string written = to_pointer(op.path);
           return written != pointer_ && lies_within(pointer_, written);
         });
}

void ValueTrail::start_from(const Value& tree) {
  if (!tree.is_null()) known_ = value_at_pointer(tree, pointer_);
}

std::optional<std::string> ValueTrail::chunk() const {
  constexpr std::string_view prefix = "/chunks/";
  if (!pointer_.starts_with(prefix)) return std::nullopt;
  return pointer_.substr(prefix.size(), pointer_.find('/', prefix.size()) - prefix.size());
}

bool ValueTrail::is_in_player(const UserId& user) const {
  return lies_within(pointer_, to_pointer(Path{"players", user}));
}

Array ValueTrail::changes_by(const game::Step& step) {
  Array changes;
  for (const PatchOp& op : step.patch) add_change_of(op, changes);
  if (step.drops_chunks && lies_within(pointer_, "/chunks")) add_new_value({}, changes);
  if (changes.size() > most_trail_changes) changes.resize(most_trail_changes);
  for (Value& change : changes) {
    if (!change["value"].is_null()) change.as<Map>()["value"] = game::excerpt_of(change["value"]);
  }
  return changes;
}

void ValueTrail::add_change_of(const PatchOp& op, Array& changes) {
  const std::string written = to_pointer(op.path);
  if (shifts(op, pointer_) || (written != pointer_ && lies_within(written, pointer_))) {
    known_.reset();
    changes.emplace_back(show_patch_op(op));
  } else if (lies_within(pointer_, written)) {
    const Value value =
        value_at_pointer(op.value, std::string_view(pointer_).substr(written.size()));
    // A step adds only what was not there.
    if (!known_ && op.kind == PatchOp::Kind::add) known_.emplace();
    add_new_value(op.kind == PatchOp::Kind::remove ? Value() : value, changes);
  }
}

void ValueTrail::add_new_value(const Value& value, Array& changes) {
  if (known_ && *known_ == value) return;
  const bool was_absent = known_ && known_->is_null();
  known_ = value;
  Map change{{"op", "remove"}, {"path", pointer_}};
  if (!value.is_null()) {
    change["op"] = was_absent ? "add" : "replace";
    change.emplace("value", value);
  }
  changes.emplace_back(std::move(change));
}

}  // namespace tenure::actors
