#include "game/tree.hpp"

#include <algorithm>
#include <array>

#include "wire/text.hpp"

namespace tenure::game {
namespace {

constexpr std::string_view player_prefix = "player/";
constexpr auto whole_parts = std::to_array<std::string_view>({"state", "clock", "members", "meta"});

bool is_whole_part(std::string_view name) {
  return std::ranges::find(whole_parts, name) != whole_parts.end();
}

std::size_t integer_weight(std::int64_t number) {
  if (number >= -32 && number < 128) return 1;
  if (number >= -32768 && number < 65536) return 3;
  return number == static_cast<std::int32_t>(number) ? 5 : 9;
}

bool is_sound_meta(const Value& meta) {
  using Kind = Value::Kind;
  const auto is_text = [&](std::string_view key) { return meta[key].kind() == Kind::text; };
  return is_text("id") && is_text("game") && is_text("status") && is_text("visibility") &&
         meta["slots"].kind() == Kind::integer;
}

}  // namespace

std::size_t text_weight(std::string_view text) {
  return text.size() + (text.size() < 32 ? 1 : 3);
}

std::size_t weight_of(const Value& value) {
  std::size_t weight = 1;
  switch (value.kind()) {
    case Value::Kind::integer:
      return integer_weight(value.as<std::int64_t>());
    case Value::Kind::big_integer:
    case Value::Kind::real:
      return 9;
    case Value::Kind::text:
      return text_weight(value.as<std::string>());
    case Value::Kind::binary:
      return 1 + text_weight(value.as<Binary>().bytes);
    case Value::Kind::array:
      for (const Value& item : value.as<Array>()) weight += weight_of(item);
      return weight;
    case Value::Kind::map:
      for (const auto& [key, item] : value.as<Map>()) {
        weight += text_weight(key) + weight_of(item);
      }
      return weight;
    default:
      return weight;
  }
}

std::string part_of(const Path& path) {
  const auto* top = path.empty() ? nullptr : std::get_if<std::string>(path.data());
  if (top == nullptr) return {};
  if (is_whole_part(*top)) return *top;
  const auto* user = path.size() < 2 ? nullptr : std::get_if<std::string>(&path[1]);
  if (*top != "players" || user == nullptr) return {};
  return std::string(player_prefix) + *user;
}

Path path_of(std::string_view part) {
  if (is_whole_part(part)) return {std::string(part)};
  if (!part.starts_with(player_prefix) || !is_utf8(part)) return {};
  return {"players", std::string(part.substr(player_prefix.size()))};
}

Tree::Tree()
    : root_(Map{{"meta", nullptr},
                {"members", Array{}},
                {"clock", Map{{"time", 0}, {"random", 0}}},
                {"state", Map{}},
                {"players", Map{}}}) {
  for (const std::string_view part : whole_parts) bytes_.emplace(part, weight_of(root_[part]));
}

std::size_t Tree::part_bytes(std::string_view part) const {
  const auto found = bytes_.find(part);
  return found == bytes_.end() ? 0 : found->second;
}

Result<PatchOp> Tree::apply(const std::string& part, PatchOp op) {
  using Kind = PatchOp::Kind;
  const bool removes = op.kind == Kind::remove;
  std::size_t gained = removes ? 0 : weight_of(op.value);
  Result<PatchOp> undo = apply_op(root_, std::move(op));
  if (!undo) return undo;

  const bool adds = undo->kind == Kind::remove;
  std::size_t lost = adds ? 0 : weight_of(undo->value);
  const auto* key = std::get_if<std::string>(&undo->path.back());
  if (key != nullptr && (adds || removes) && !is_part_root(undo->path)) {
    (adds ? gained : lost) += text_weight(*key);
  }
  const auto entry = bytes_.try_emplace(part).first;
  entry->second = entry->second + gained - lost;
  if (entry->second == 0) bytes_.erase(entry);
  if (part == "members") index_members(*undo);
  return undo;
}

void Tree::index_members(const PatchOp& undo) {
  const auto add = [this](const Value& user) {
    if (const auto* id = user.get_if<std::string>()) members_.insert(*id);
  };
  if (undo.path.size() == 1) {
    members_.clear();
    if (const auto* roster = root_["members"].get_if<Array>()) std::ranges::for_each(*roster, add);
  } else if (undo.path.size() == 2) {
    if (const auto* gone = undo.value.get_if<std::string>()) {
      if (const auto at = members_.find(*gone); at != members_.end()) members_.erase(at);
    }
    if (undo.kind != PatchOp::Kind::add) add(*find(root_, undo.path));
  }
}

void Tree::set_time(Timestamp time) {
  Value& stored = *root_.find("clock")->find("time");
  bytes_.find("clock")->second += integer_weight(time) - weight_of(stored);
  stored = time;
}

bool Tree::is_sound(std::string_view part) const {
  using Kind = Value::Kind;
  const Value* value = find(root_, path_of(part));
  if (value == nullptr) return !is_whole_part(part);
  if (part == "meta") return is_sound_meta(*value);
  if (part == "clock") {
    return (*value)["time"].kind() == Kind::integer && (*value)["random"].kind() == Kind::integer;
  }
  if (part == "members") {
    return value->kind() == Kind::array && value->as<Array>().size() == members_.size() &&
           std::ranges::adjacent_find(members_) == members_.end();
  }
  return value->kind() == Kind::map;
}

bool is_part_root(const Path& path) {
  return path.size() == (std::get<std::string>(path.front()) == "players" ? 2 : 1);
}

}  // namespace tenure::game
