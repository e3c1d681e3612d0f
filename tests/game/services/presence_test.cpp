#include "game/services/presence/lane.hpp"

#include <cmath>
#include <random>

#include "tests/support/printing.hpp"
#include "wire/record.hpp"

namespace tenure::game {
namespace {

// A lane with the clock, roster and store that its actor would give it.
struct HostedLane {
  Lane lane{PresenceSettings{}};
  Timestamp now = 10'000'000;
  std::map<UserId, Seq> members;
  std::map<std::string, std::string> store;

  Lane::JoinedAt roster() const {
    return [this](const UserId& user) {
      return members.contains(user) ? std::optional(members.at(user)) : std::nullopt;
    };
  }
  Lane::Synced sync(const UserId& user, std::string_view request = "{}") {
    const Seq joined = members.try_emplace(user, Seq{1}).first->second;
    return lane.sync(user, joined, must(parse_sync(json(request))), {}, now);
  }
  // Runs along x as far as the lane allows.
  double run(const UserId& user) {
    return sync(user, R"({"pose": {"x": 1000, "z": 0}})").reply["pose"]["x"].as<double>();
  }
  Array rows() const { return lane.list(now, roster())["rows"].as<Array>(); }
  Lane::Reaped reap() { return lane.reap(now, roster()); }

  std::size_t save() {
    const std::vector<Lane::Write> writes = lane.take_changes();
    for (const Lane::Write& write : writes) {
      store.erase(write.name);
      if (write.bytes) store.emplace(write.name, *write.bytes);
    }
    return writes.size();
  }
  void fail_over() {
    lane = Lane(PresenceSettings{});
    for (const auto& [name, bytes] : store) must(lane.restore(name, bytes));
  }
};

std::string in_session(std::size_t number) {
  return R"({"session": "s)" + std::to_string(number) + R"("})";
}

std::string in_tab(std::size_t number, bool claim) {
  return to_json(Map{{"session", "s" + std::to_string(number)}, {"claim", claim}});
}

}  // namespace

TEST_CASE_METHOD(HostedLane, "a first sync starts at the origin with its full reach") {
  const Lane::Synced synced = sync("ada", R"({"pose": {"x": 100, "y": 1, "z": 0}})");
  CHECK(synced.change == Lane::Change::roster);
  CHECK(synced.reply == json(R"({"displaced": false, "last_seen_at": 10000000, "pose":
      {"x": 6.0, "y": 1.0, "z": 0.0, "rotation_y": 0.0, "rotation_pitch": 0.0}})"));
  CHECK(rows() ==
        Array{Map{{"user", "ada"}, {"pose", synced.reply["pose"]}, {"last_seen_at", now}}});
}

TEST_CASE_METHOD(HostedLane, "syncing more often goes no faster") {
  sync("ada");
  for (int i = 0; i < 100; ++i) {
    now += 10;
    run("ada");
    run("ada");
  }
  CHECK(run("ada") == Approx(12));
}

TEST_CASE_METHOD(HostedLane,
                 "a keep-alive stamps the row and leaves a pose below the floor alone") {
  lane = Lane({.movement = {.floor_y = 10}});
  const Value pose = sync("ada").reply["pose"];
  now += 1;
  const Lane::Synced synced = sync("ada");
  CHECK(synced.change == Lane::Change::pose);
  CHECK(synced.reply["pose"] == pose);
  CHECK(synced.reply["pose"]["y"] == Value(0.0));
  CHECK(synced.reply["last_seen_at"] == Value(now));
  save();
  CHECK(sync("ada").change == Lane::Change::none);
  CHECK(!lane.has_changes());
}

TEST_CASE_METHOD(HostedLane, "a label or appearance stays until another replaces it") {
  const std::string dressed = R"({"label": "Ada", "appearance": {"hat": true, "size": 2}})";
  sync("ada");
  CHECK(sync("ada", dressed).change == Lane::Change::roster);
  now += 100;
  CHECK(sync("ada", dressed).change == Lane::Change::pose);
  sync("ada");
  CHECK(rows().at(0)["label"] == Value("Ada"));
  CHECK(rows().at(0)["appearance"] == json(dressed)["appearance"]);
  CHECK(sync("ada", R"({"label": ""})").change == Lane::Change::roster);
  CHECK(sync("ada", R"({"appearance": {}})").change == Lane::Change::roster);
  CHECK(rows().at(0)["label"] == Value(""));
  CHECK(rows().at(0)["appearance"] == Value(Map{}));
}

TEST_CASE_METHOD(HostedLane, "a displaced session is told once and takes the lane back") {
  sync("ada", R"({"session": "s1", "pose": {"x": 4, "z": 0}})");
  const Lane::Synced second = sync("ada", in_session(2));
  CHECK(second.change == Lane::Change::roster);
  CHECK(second.reply["displaced"] == Value(false));
  REQUIRE(rows().size() == 1);
  CHECK(rows()[0]["session"] == Value("s2"));

  const Lane::Synced first = sync("ada", in_session(1));
  CHECK(first.change == Lane::Change::roster);
  CHECK(first.reply["displaced"] == Value(true));
  CHECK(first.reply["pose"]["x"] == Value(4.0));
  REQUIRE(rows().size() == 1);
  CHECK(rows()[0]["session"] == Value("s1"));
  CHECK(sync("ada", in_session(1)).reply["displaced"] == Value(false));
}

TEST_CASE_METHOD(HostedLane, "a session that stands by is listed as soon as the newer is stale") {
  sync("ada", in_tab(1, true));
  sync("ada", in_tab(2, true));
  now += 10'000;
  CHECK(sync("ada", in_tab(1, false)).reply["displaced"] == Value(true));
  CHECK(rows().at(0)["session"] == Value("s2"));
  now += 1;
  CHECK(rows().at(0)["session"] == Value("s1"));
  CHECK(sync("ada", in_tab(1, false)).reply["displaced"] == Value(false));
  CHECK(sync("ada", in_tab(2, false)).reply["displaced"] == Value(false));
  CHECK(rows().at(0)["session"] == Value("s2"));
}

TEST_CASE_METHOD(HostedLane, "a user's only session outlasts its connection and is then no heir") {
  sync("ada", in_tab(1, true));
  lane.disconnect("ada", "s1", now);
  CHECK(rows().size() == 1);
  sync("ada", in_tab(2, true));
  lane.leave("ada", "s2");
  CHECK(rows().empty());
}

TEST_CASE_METHOD(HostedLane, "the newest open tab is listed in whatever order tabs come and go") {
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  std::vector<std::size_t> open;
  for (std::size_t step = 0; step < 500; ++step) {
    const unsigned action = random() % 5;
    if (open.empty() || (action < 2 && open.size() < max_sessions_per_user)) {
      sync("ada", in_tab(open.emplace_back(step), true));
    } else if (action == 2) {
      now += 5000;
      std::vector<std::size_t> order = open;
      std::ranges::shuffle(order, random);
      for (const std::size_t tab : order) {
        REQUIRE(sync("ada", in_tab(tab, false)).reply["displaced"] == Value(tab != open.back()));
      }
    } else {
      const auto tab = open.begin() + static_cast<std::ptrdiff_t>(random() % open.size());
      const std::string session = "s" + std::to_string(*tab);
      if (action == 3 || open.size() == 1) {
        lane.leave("ada", session);
      } else {
        lane.disconnect("ada", session, now);
      }
      open.erase(tab);
    }
    save();
    if (random() % 4 == 0) fail_over();
    CAPTURE(step);
    REQUIRE(rows().size() == std::min<std::size_t>(open.size(), 1));
    if (!open.empty()) REQUIRE(rows()[0]["session"] == Value("s" + std::to_string(open.back())));
  }
}

TEST_CASE_METHOD(HostedLane, "a sync without a session takes the live row or else the latest") {
  for (const std::size_t number : {1, 3, 2}) sync("ada", in_session(number));
  now += 1;
  CHECK(sync("ada").reply["displaced"] == Value(false));
  CHECK(rows().at(0)["session"] == Value("s2"));
  lane.leave("ada", std::nullopt);
  CHECK(sync("ada").reply["displaced"] == Value(true));
  CHECK(rows().at(0)["session"] == Value("s2"));
}

TEST_CASE_METHOD(HostedLane, "a session past the bound replaces the oldest") {
  for (std::size_t number = 0; number <= max_sessions_per_user; ++number, ++now) {
    sync("ada", in_session(number));
    save();
  }
  CHECK(store.size() == max_sessions_per_user);
  CHECK(!store.contains(PresenceRow{.user = "ada", .session = "s0"}.name()));
}

TEST_CASE_METHOD(HostedLane, "leaving hides a row and keeps its pose and stamp") {
  sync("ada", R"({"session": "s1", "pose": {"x": 4, "z": 0}})");
  sync("bob");
  CHECK(lane.leave("eve", std::nullopt) == Lane::Change::none);
  CHECK(lane.leave("ada", "s2") == Lane::Change::none);
  CHECK(rows().size() == 2);
  save();

  now += 5000;
  CHECK(lane.leave("ada", "s1") == Lane::Change::roster);
  CHECK(lane.leave("ada", "s1") == Lane::Change::none);
  CHECK(lane.leave("bob", std::nullopt) == Lane::Change::roster);
  CHECK(save() == 2);
  fail_over();
  CHECK(rows().empty());
  CHECK(sync("ada", in_session(1)).reply["pose"]["x"] == Value(4.0));

  now += 55'001;
  reap();
  save();
  CHECK(store.size() == 1);
}

TEST_CASE_METHOD(HostedLane, "a row is listed through the fresh window and kept to the cutoff") {
  sync("ada");
  now += 10'000;
  CHECK(rows().size() == 1);
  now += 1;
  CHECK(rows().empty());
  now += 49'999;
  CHECK(reap().change == Lane::Change::none);
  now += 1;
  CHECK(reap().change == Lane::Change::roster);
  CHECK(lane.empty());
}

TEST_CASE_METHOD(HostedLane, "a sync that brings back a stale row changes who is there") {
  sync("ada");
  now += 10'000;
  CHECK(sync("ada").change == Lane::Change::pose);
  now += 10'001;
  CHECK(sync("ada").change == Lane::Change::roster);
}

TEST_CASE_METHOD(HostedLane, "the reaper takes 256 rows at a time and the oldest first") {
  for (int i = 300; i > 0; --i, ++now) sync(std::to_string(i));
  save();
  now += 100'000;
  CHECK(reap().more);
  CHECK(save() == 256);
  for (int i = 1; i <= 44; ++i)
    CHECK(store.contains(PresenceRow{.user = std::to_string(i)}.name()));
  CHECK(!reap().more);
  save();
  CHECK(store.empty());
}

TEST_CASE_METHOD(HostedLane, "a row ends with its user's stay in the world") {
  for (const char* user : {"ada", "bob", "eve"}) {
    sync(user, R"({"session": "old", "label": "x", "pose": {"x": 4, "z": 0}})");
  }
  save();
  members = {{"ada", Seq{9}}, {"bob", Seq{8}}};
  CHECK(rows().empty());

  const Lane::Synced again = sync("ada");
  CHECK(again.change == Lane::Change::roster);
  CHECK(rows() == Array{Map{{"user", "ada"}, {"pose", Pose{}.to_value()}, {"last_seen_at", now}}});
  CHECK(reap().change == Lane::Change::roster);
  save();
  CHECK(store.size() == 1);
}

TEST_CASE_METHOD(HostedLane, "a clock that goes back neither rewinds a stamp nor stops the lane") {
  const Timestamp start = now;
  sync("ada");
  sync("bob");
  save();
  if (GENERATE(false, true)) fail_over();
  now -= 3'600'000;
  CHECK(run("ada") == 0);
  CHECK(rows().at(0)["last_seen_at"] == Value(start));
  now += 250;
  CHECK(run("ada") == Approx(3));
  CHECK(rows().at(0)["last_seen_at"] == Value(start + 250));
  now += 10'000;
  CHECK(rows().size() == 1);
  now = start + 20'000;
  CHECK(sync("ada").reply["last_seen_at"] == Value(now));
}

TEST_CASE_METHOD(HostedLane, "many poses of a row are one write") {
  sync("ada");
  sync("bob");
  save();
  for (int i = 0; i < 10; ++i, ++now) run("ada");
  CHECK(save() == 1);
  CHECK(save() == 0);
}

TEST_CASE_METHOD(HostedLane, "rows of different users never share a name") {
  sync("a", R"({"session": "bc"})");
  sync("ab", R"({"session": "c"})");
  sync("abc");
  save();
  CHECK(store.size() == 3);
}

TEST_CASE_METHOD(HostedLane, "a damaged row is not restored") {
  PresenceRow row{.user = "ada"};
  CHECK(error_of(lane.restore(row.name(), "junk")).code == Code::corrupt);
  CHECK(error_of(lane.restore("3:bob", pack(row))).code == Code::corrupt);
  row.pose.x = std::nan("");
  CHECK(error_of(lane.restore(row.name(), pack(row))).code == Code::corrupt);
  CHECK(lane.empty());
}

TEST_CASE("a lane restored after every step acts like one that never stopped") {
  std::mt19937_64 random(GENERATE(1U, 2U, 3U));
  HostedLane steady;
  HostedLane restored;
  for (int step = 0; step < 300; ++step) {
    const UserId user = random() % 2 == 0 ? "ada" : "bob";
    const std::uint64_t action = random() % 20;
    const std::size_t session = random() % 12;
    const Timestamp pause = std::array{0, 0, 100, 4000}.at(random() % 4);
    const auto act = [&](HostedLane& host) -> Value {
      host.now += pause;
      if (action == 0) host.members[user] = host.members[user].next();
      if (action == 1) return host.reap().change == Lane::Change::roster;
      if (action == 2) return host.lane.leave(user, std::nullopt) == Lane::Change::roster;
      if (action < 9) return host.run(user);
      return host.sync(user, in_session(session)).reply;
    };
    REQUIRE(act(steady) == act(restored));
    restored.save();
    restored.fail_over();
    REQUIRE(steady.rows() == restored.rows());
  }
  steady.save();
  CHECK(steady.store == restored.store);
}

}  // namespace tenure::game
