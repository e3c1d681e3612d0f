#include "game/services/presence/broadcast.hpp"

#include <random>

#include "tests/support/printing.hpp"
#include "wire/msgpack.hpp"

namespace tenure::game {
namespace {

// A broadcast, the rows that it was given, and what each viewer makes of its frames.
struct WatchedLane {
  explicit WatchedLane(std::optional<double> radius = {}) : broadcast(radius) {}

  Broadcast broadcast;
  std::map<UserId, PresenceRow> rows;
  std::map<Broadcast::ViewerId, std::map<std::int64_t, Value>> mirrors;

  void put(const UserId& user, Pose pose, const std::string& session = "") {
    broadcast.update(user, &(rows[user] = {.user = user, .session = session, .pose = pose}));
  }
  void drop(const UserId& user) {
    rows.erase(user);
    broadcast.update(user, nullptr);
  }

  std::vector<Broadcast::Frame> tick() {
    std::vector<Broadcast::Frame> frames = broadcast.take_frames();
    std::set<Broadcast::ViewerId> served;
    for (const Broadcast::Frame& frame : frames) {
      for (const Broadcast::ViewerId viewer : frame.to) {
        REQUIRE(served.insert(viewer).second);
        apply(frame, mirrors[viewer]);
      }
    }
    return frames;
  }
  std::string only_frame() {
    const std::vector<Broadcast::Frame> frames = tick();
    REQUIRE(frames.size() == 1);
    return to_json(frames[0].body);
  }

  static void apply(const Broadcast::Frame& frame, std::map<std::int64_t, Value>& mirror) {
    const auto list = [&](const char* key) {
      return frame.body.contains(key) ? frame.body.at(key).as<Array>() : Array();
    };
    if (frame.is_snapshot) mirror.clear();
    for (const Value& id : list("left")) REQUIRE(mirror.erase(id.as<std::int64_t>()) == 1);
    for (const Value& row : list("rows")) mirror[row["id"].as<std::int64_t>()] = row;
    for (const Value& move : list("moved")) {
      const auto part = [&](std::size_t at) { return *move.as<Array>().at(at).number(); };
      *mirror.at(move.as<Array>()[0].as<std::int64_t>()).find("pose") =
          Pose{part(1), part(2), part(3), part(4), part(5)}.to_value();
    }
  }

  Map seen_by(Broadcast::ViewerId viewer) {
    Map seen;
    for (auto [id, row] : mirrors[viewer]) {
      row.as<Map>().erase("id");
      REQUIRE(seen.emplace(row["user"].as<std::string>(), row).second);
    }
    return seen;
  }

  // By comparing all pairs.
  Map in_range_of(const UserId& viewer, std::optional<double> radius) const {
    Map seen;
    for (const auto& [user, row] : rows) {
      const Pose& a = row.pose;
      const Pose& b = rows.contains(viewer) ? rows.at(viewer).pose : a;
      const double squared =
          ((a.x - b.x) * (a.x - b.x)) + ((a.y - b.y) * (a.y - b.y)) + ((a.z - b.z) * (a.z - b.z));
      if (!radius || squared <= *radius * *radius) seen.emplace(user, row.listed());
    }
    return seen;
  }
};

}  // namespace

TEST_CASE("viewers who see the same share one frame of only what changed") {
  WatchedLane lane(GENERATE(std::optional<double>(), std::optional(50.0)));
  for (const char* user : {"ada", "bob", "eve"}) lane.put(user, {});
  lane.broadcast.add_viewer(1, "ada");
  lane.broadcast.add_viewer(2, "bob");
  lane.broadcast.add_viewer(3, "nobody");
  std::vector<Broadcast::Frame> frames = lane.tick();
  REQUIRE(frames.size() == 1);
  CHECK(frames[0].is_snapshot);
  CHECK(lane.seen_by(3).size() == 3);

  lane.put("bob", {.x = 1});
  lane.put("bob", {.x = 2.5, .z = -3});
  frames = lane.tick();
  REQUIRE(frames.size() == 1);
  CHECK(frames[0].to.size() == 3);
  CHECK_FALSE(frames[0].changes_roster);
  CHECK(to_json(frames[0].body) == R"({"moved":[[1,2.5,0,-3,0,0]]})");
  CHECK(to_msgpack(frames[0].body.at("moved").as<Array>()[0]).size() == 15);

  lane.put("bob", {.x = 2.5, .z = -3});
  CHECK_FALSE(lane.broadcast.has_news());
  lane.drop("eve");
  CHECK(lane.only_frame() == R"({"left":[2]})");
}

TEST_CASE("a displaced session departs and a new label sends the row again") {
  WatchedLane lane;
  lane.put("ada", {}, "first");
  lane.broadcast.add_viewer(1, "bob");
  lane.tick();
  lane.put("ada", {}, "second");
  Value frame = json(lane.only_frame());
  CHECK(frame["left"] == json("[0]"));
  CHECK(frame["rows"][0]["session"] == "second");

  lane.rows["ada"].label = "Ada";
  lane.broadcast.update_all({&lane.rows["ada"]});
  frame = json(lane.only_frame());
  CHECK(frame["left"].is_null());
  CHECK(frame["rows"][0]["label"] == "Ada");
  lane.broadcast.update_all({});
  CHECK(lane.only_frame() == R"({"left":[1]})");
}

TEST_CASE("interest is an inclusive distance in three dimensions") {
  WatchedLane lane(13);
  lane.put("ada", {});
  lane.put("bob", {.x = -3, .y = 4, .z = 12});
  lane.put("eve", {.x = 100});
  lane.broadcast.add_viewer(1, "ada");
  lane.tick();
  CHECK(lane.seen_by(1).size() == 2);
  lane.put("eve", {.x = 14});
  CHECK(lane.tick().empty());
  lane.put("bob", {.x = -3, .y = 4.001, .z = 12});
  CHECK(lane.only_frame() == R"({"left":[1]})");
}

TEST_CASE("frames keep every viewer equal to a comparison of all pairs") {
  const auto radius = GENERATE(std::optional<double>(), std::optional(0.0), std::optional(7.0));
  std::mt19937 random(GENERATE(1U, 2U));
  const auto any = [&](int count) { return static_cast<int>(random() % count); };
  WatchedLane lane(radius);
  std::map<Broadcast::ViewerId, UserId> viewers;
  for (int tick = 0; tick < 150; ++tick) {
    for (int changes = any(6); changes > 0; --changes) {
      const int number = any(12);
      const UserId user = "u" + std::to_string(number);
      if (any(6) == 0) {
        lane.drop(user);
      } else if (any(6) == 0) {
        lane.broadcast.add_viewer(number, viewers[number] = user);
      } else {
        lane.put(user, {any(30) - 15.0, any(3) * 1.0, any(30) - 15.5}, any(9) == 0 ? "other" : "");
      }
    }
    if (lane.broadcast.has_news()) lane.tick();
    for (const auto& [id, user] : viewers) {
      REQUIRE(Value(lane.seen_by(id)) == Value(lane.in_range_of(user, radius)));
    }
  }
}

}  // namespace tenure::game
