#include <cmath>

#include "game/services/presence/lane.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/sandbox.hpp"
#include "wire/record.hpp"

namespace tenure::game {
namespace {

// The reference cases keep position and rotations apart; the protocol has them in one map.
Value flat_pose(const Value& reference) {
  Map pose = reference["position"].as<Map>();
  pose["rotation_y"] = reference["rotation_y"];
  pose["rotation_pitch"] = reference["rotation_pitch"];
  return pose;
}

Pose pose_from(const Value& flat) {
  const auto part = [&](std::string_view name) { return flat[name].number().value_or(0); };
  return {part("x"), part("y"), part("z"), part("rotation_y"), part("rotation_pitch")};
}

MoveLimits reference_limits(const Value& input) {
  const Value& rules = input["rules"];
  return {.max_speed = *rules["max_speed"].number(),
          .floor_y = input["floor_override"].number().value_or(*rules["floor_y"].number()),
          .max_vertical_offset = *rules["max_vertical_offset"].number(),
          .max_elapsed = Millis{std::llround(*rules["max_elapsed_sec"].number() * 1000)}};
}

void check_reference_sync(const Value& input, const Value& expected) {
  const auto now = input["now_ms"].as<std::int64_t>();
  const Value& current = input["current"];
  // A row always has a stamp. The reference takes a missing one as 0, with no time elapsed.
  const auto* stamp = current["last_seen_at_ms"].get_if<std::int64_t>();
  const PresenceRow before{.user = "ada",
                           .pose = pose_from(flat_pose(current)),
                           .last_seen = stamp != nullptr ? *stamp : 0,
                           .appearance = current["appearance"]};
  MoveLimits limits = reference_limits(input);
  if (stamp == nullptr) limits.max_elapsed = Millis{0};
  Lane lane(
      {.movement = limits,
       .keep_alive_refresh = Millis{input["rules"]["keep_alive_refresh_ms"].as<std::int64_t>()}});
  must(lane.restore(before.name(), pack(before)));

  const Value request =
      Map{{"pose", flat_pose(input["incoming"])}, {"appearance", input["incoming"]["appearance"]}};
  const Lane::Synced synced = lane.sync("ada", Seq{}, must(parse_sync(request)), {limits}, now);
  const Value& reply = synced.reply;
  const Value row = lane.list(now, [](const UserId&) { return Seq{}; })["rows"][0];

  const Value wanted = pose_from(flat_pose(expected)).to_value();
  for (const auto& [name, number] : wanted.as<Map>()) {
    CAPTURE(name, reply);
    CHECK(std::abs(reply["pose"][name].as<double>() - number.as<double>()) <= 1e-9);
  }
  CHECK(row["pose"] == reply["pose"]);
  CHECK(row["appearance"] == expected["appearance"]);
  const bool changed =
      pose_from(row["pose"]) != before.pose || row["appearance"] != before.appearance;
  CHECK(changed == expected["changed"].as<bool>());
  CHECK((!changed && synced.change != Lane::Change::none) ==
        expected["refresh_keep_alive"].as<bool>());
  CHECK(row["last_seen_at"] == Value(std::max(now, before.last_seen)));
}

Error sync_error(const Value& request) {
  return error_of(parse_sync(request));
}

Value with_appearance(std::size_t entries, const std::string& text) {
  Map appearance;
  for (std::size_t i = 0; i < entries; ++i) appearance.emplace("k" + std::to_string(i), text);
  return Map{{"appearance", appearance}};
}

}  // namespace

TEST_CASE("a sync gives the poses that JGengine 0.18 gives") {
  const Value rules = json(testing::read_file(testing::source_path("tests/game/rules.json")));
  const auto& cases = rules["decide_pose_sync"]["cases"].as<Array>();
  REQUIRE(!cases.empty());
  for (const Value& item : cases) {
    CAPTURE(item["name"]);
    check_reference_sync(item["input"], item["expected"]);
  }
}

TEST_CASE("a move to the largest numbers leaves the pose finite and within reach") {
  const double most = std::numeric_limits<double>::max();
  const Millis elapsed{GENERATE(-5, 0, 500)};
  const Pose pose = clamp_move({}, {.x = most, .y = most, .z = -most}, elapsed, {});
  CHECK(pose.is_finite());
  CHECK(std::hypot(pose.x, pose.z) <= 6);
  CHECK(pose.y == 3);
}

TEST_CASE("a sync request with a wrong field is refused by name") {
  const auto [request, complaint] = GENERATE(table<std::string, std::string>({
      {R"({"pose": [1, 2]})", R"("pose" must be a map)"},
      {R"({"pose": {"x": 1}})", R"("pose.z" is missing)"},
      {R"({"pose": {"x": 1, "z": 1, "y": "up"}})", R"("pose.y" must be a finite number)"},
      {R"({"session": ""})", R"("session" must not be empty)"},
      {R"({"label": 7})", R"("label" must be)"},
      {R"({"appearance": "red"})", R"("appearance" must be a map)"},
      {R"({"appearance": {"hat": {}}})", R"("appearance.hat" must be a boolean)"},
      {R"({"appearance": {"hat": null}})", R"("appearance.hat" must be a boolean)"},
  }));
  const Error error = sync_error(json(request));
  CHECK(error.code == Code::bad_request);
  CHECK_THAT(error.message, Catch::StartsWith(complaint));
}

TEST_CASE("a sync request with a number that is not finite is refused") {
  const double bad = GENERATE(std::nan(""), HUGE_VAL, -HUGE_VAL);
  for (const char* name : {"x", "y", "z", "rotation_y", "rotation_pitch"}) {
    Map pose{{"x", 0}, {"z", 0}};
    pose[name] = bad;
    CHECK(sync_error(Map{{"pose", pose}}).code == Code::bad_request);
  }
  CHECK(sync_error(Map{{"appearance", Map{{"size", bad}}}}).code == Code::bad_request);
}

TEST_CASE("each part of a sync request is bounded") {
  for (const char* name : {"session", "label"}) {
    CHECK(parse_sync(Map{{name, std::string(256, 'a')}}).ok());
    CHECK(sync_error(Map{{name, std::string(257, 'a')}}).code == Code::too_large);
  }
  CHECK(parse_sync(with_appearance(32, std::string(256, 'a'))).ok());
  CHECK(sync_error(with_appearance(33, "a")).code == Code::too_large);

  std::string wide;
  for (int i = 0; i < 256; ++i) wide += "\U0001F3A9";
  CHECK(parse_sync(with_appearance(1, wide)).ok());
  CHECK(sync_error(with_appearance(1, wide + "a")).code == Code::too_large);
  CHECK(sync_error(with_appearance(32, wide)).code == Code::too_large);
  CHECK(sync_error(Map{{"appearance", Map{{std::string(max_appearance_bytes, 'k'), true}}}}).code ==
        Code::too_large);
}

TEST_CASE("a leave request may name a session") {
  CHECK(!must(parse_session(json("{}"))).has_value());
  CHECK(must(parse_session(json(R"({"session": "tab"})"))).value() == "tab");
  CHECK(error_of(parse_session(json(R"({"session": 1})"))).code == Code::bad_request);
}

}  // namespace tenure::game
