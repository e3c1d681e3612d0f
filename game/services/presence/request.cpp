#include "game/services/presence/request.hpp"

#include <algorithm>
#include <cmath>

#include "wire/fields.hpp"
#include "wire/msgpack.hpp"

namespace tenure::game {
namespace {

Result<PoseRequest> parse_move(const Value& pose) {
  Fields fields(pose, "pose.");
  const PoseRequest move{.x = fields.number("x"),
                         .y = fields.optional_number("y"),
                         .z = fields.number("z"),
                         .rotation_y = fields.optional_number("rotation_y"),
                         .rotation_pitch = fields.optional_number("rotation_pitch")};
  if (const Status status = fields.status(); !status) return status.error();
  return move;
}

void check_appearance_entry(Fields& fields, const std::string& name, const Value& value) {
  if (const auto* text = value.get_if<std::string>()) {
    const auto starts_code_point = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
    if (std::cmp_greater(std::ranges::count_if(*text, starts_code_point), max_appearance_text)) {
      fields.reject(name, "is longer than " + std::to_string(max_appearance_text) + " characters",
                    Code::too_large);
    }
    return;
  }
  const std::optional<double> number = value.number();
  if (value.kind() != Value::Kind::boolean && !(number && std::isfinite(*number))) {
    fields.reject(name, "must be a boolean, a finite number or text");
  }
}

void check_appearance(Fields& fields) {
  const Map* entries = fields.optional_map("appearance");
  if (entries == nullptr) return;
  if (entries->size() > max_appearance_entries) {
    fields.reject("appearance",
                  "has more than " + std::to_string(max_appearance_entries) + " entries",
                  Code::too_large);
    return;
  }
  for (const auto& [key, value] : *entries) {
    check_appearance_entry(fields, "appearance." + key, value);
  }
  if (to_msgpack(fields.any("appearance")).size() > max_appearance_bytes) {
    fields.reject("appearance", "is larger than " + std::to_string(max_appearance_bytes) + " bytes",
                  Code::too_large);
  }
}

}  // namespace

Result<SyncRequest> parse_sync(const Value& request) {
  Fields fields(request);
  SyncRequest sync{.session = fields.optional_id("session", max_session_bytes),
                   .label = fields.optional_text("label", max_label_bytes),
                   .kind = fields.optional_text("kind", max_kind_bytes),
                   .quiet = fields.optional_flag("quiet").value_or(false),
                   .claim = fields.optional_flag("claim")};
  const bool has_pose = fields.optional_map("pose") != nullptr;
  check_appearance(fields);
  if (const Status status = fields.status(); !status) return status.error();

  if (has_pose) {
    const Result<PoseRequest> move = parse_move(fields.any("pose"));
    if (!move) return move.error();
    sync.pose = *move;
  }
  sync.appearance = fields.any("appearance");
  return sync;
}

Result<std::optional<std::string>> parse_session(const Value& request) {
  Fields fields(request);
  std::optional<std::string> session = fields.optional_id("session", max_session_bytes);
  if (const Status status = fields.status(); !status) return status.error();
  return session;
}

}  // namespace tenure::game
