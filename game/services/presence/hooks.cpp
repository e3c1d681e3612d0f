#include "game/services/presence/hooks.hpp"

#include <cmath>

#include "wire/text.hpp"

namespace tenure::game {
namespace {

void override_limits(MoveLimits& limits, const MoveRules& rules) {
  limits.max_speed = rules.max_speed.value_or(limits.max_speed);
  limits.floor_y = rules.floor_y.value_or(limits.floor_y);
  limits.max_vertical_offset = rules.max_vertical_offset.value_or(limits.max_vertical_offset);
}

// Farther out, the distance to a client's target could overflow.
Status check_hook_pose(std::string_view hook, const Pose& pose) {
  const auto in_range = [](auto... part) { return ((std::abs(part) <= max_distance) && ...); };
  if (std::apply(in_range, Pose::fields(pose))) return {};
  return Error{Code::script_error, quote(hook) + " gave a number outside -1e15 to 1e15"};
}

Status check_residents(const std::vector<Resident>& residents) {
  if (residents.size() > max_residents) {
    return Error{Code::script_limit,
                 R"("presence.residents" gave more than )" + std::to_string(max_residents)};
  }
  std::set<std::string_view> ids;
  for (const Resident& resident : residents) {
    const auto fits = [](const std::string& text) {
      return text.size() <= max_label_bytes && is_utf8(text);
    };
    if (!fits(resident.id) || !fits(resident.owner.value_or("")) ||
        !fits(resident.label.value_or("")) || !ids.insert(resident.id).second) {
      return Error{Code::script_error, "the resident " + quote(resident.id) +
                                           " needs an id of its own, and texts of at most " +
                                           std::to_string(max_label_bytes) + " bytes of UTF-8"};
    }
    if (Status pose = check_hook_pose("presence.residents", resident.pose); !pose) return pose;
  }
  return {};
}

}  // namespace

Status PresenceHooks::decide_kind(const UserId& user, const PresenceRow* row, Timestamp now,
                                  Ruling& ruling) {
  ruling.version = host_.version();
  if (row != nullptr && row->decided_at == ruling.version && row->wanted_kind == ruling.wanted) {
    ruling.kind = row->kind;
    return {};
  }
  const Result<std::string> kind = host_.call(
      "presence.kind", now, [&](World& world) { return rules_->kind(world, user, ruling.wanted); });
  if (!kind) return kind.error();
  if (!kind->empty() && !rules_->kinds.contains(*kind)) {
    return Error{Code::script_error,
                 R"("presence.kind" gave )" + quote(*kind) + ", which is not in presence.kinds"};
  }
  ruling.kind = *kind;
  return {};
}

Result<Ruling> PresenceHooks::rule(const Lane& lane, const UserId& user, Seq joined,
                                   const SyncRequest& request, Timestamp now) {
  const PresenceRow* row = lane.row_for(user, joined, request.session);
  Ruling ruling{.limits = lane.settings().movement};
  override_limits(ruling.limits, rules_->limits);
  if (rules_->kind) {
    ruling.wanted = request.kind.value_or(row != nullptr ? row->wanted_kind : "");
    if (const Status kind = decide_kind(user, row, now, ruling); !kind) return kind.error();
    if (!ruling.kind.empty()) override_limits(ruling.limits, rules_->kinds.at(ruling.kind));
  }

  if (row == nullptr && rules_->spawn) {
    const Result<Pose> spawn = host_.call("presence.spawn", now, [&](World& world) {
      return rules_->spawn(world, user, ruling.kind);
    });
    if (!spawn) return spawn.error();
    if (const Status fit = check_hook_pose("presence.spawn", *spawn); !fit) return fit.error();
    ruling.spawn = *spawn;
  }

  if (rules_->floor && request.pose && request.pose->y) {
    // The floor is that of where the move ends, not of where the client claims to be.
    const Pose end = clamp_move(row != nullptr ? row->pose : ruling.spawn, *request.pose,
                                lane.elapsed(row, now), ruling.limits);
    const Result<std::optional<double>> floor = host_.call(
        "presence.floor", now, [&](World& world) { return rules_->floor(world, end.x, end.z); });
    if (!floor) return floor.error();
    ruling.limits.floor_y = floor->value_or(ruling.limits.floor_y);
    const Status fit = check_hook_pose("presence.floor", {.y = ruling.limits.floor_y});
    if (!fit) return fit.error();
  }
  return ruling;
}

Status PresenceHooks::load_residents(Timestamp now) {
  if (!rules_->residents) return {};
  const std::uint64_t version = host_.version();
  if (version == residents_version_) return {};
  Result<std::vector<Resident>> residents =
      host_.call("presence.residents", now, rules_->residents);
  if (!residents) return residents.error();
  if (Status fit = check_residents(*residents); !fit) return fit;
  residents_ = *std::move(residents);
  residents_version_ = version;
  return {};
}

Result<Value> PresenceHooks::residents(Timestamp now,
                                       const std::function<bool(const UserId&)>& is_online) {
  if (const Status loaded = load_residents(now); !loaded) return loaded.error();
  Array listed;
  for (const Resident& resident : residents_) {
    const bool awake = is_online(resident.id) || (resident.owner && is_online(*resident.owner));
    Map entry{{"id", resident.id}, {"pose", resident.pose.to_value()}, {"dormant", !awake}};
    if (resident.owner) entry.emplace("owner", *resident.owner);
    if (resident.label) entry.emplace("label", *resident.label);
    listed.emplace_back(std::move(entry));
  }
  Map reply;
  reply.emplace("residents", std::move(listed));
  return reply;
}

}  // namespace tenure::game
