#include "game/services/queue/queues.hpp"

#include <random>

#include "tests/support/printing.hpp"

namespace tenure::game {
namespace {

// One queue, "q", whose users are all subscribed, with its stored rows.
struct Queueing {
  Queueing() { rules.client_rank = true; }

  Status ask(const UserId& user, const Map& fields, const Value& stats = Map{},
             bool admin = false) {
    Status status = queues.join(game, {user, admin, fields, stats}, now);
    queues.set_subscribed(user, true);
    return status;
  }
  void add(const UserId& user, int rank, Map fields = {}) {
    fields.emplace("rank", rank);
    must(ask(user, fields));
  }

  // Each launch as its teams' users: "ab/cd", with a space between launches.
  std::string cycles(int count = 1) {
    std::string launched;
    for (int i = 0; i < count; ++i) {
      queues.run_cycles(game, now += 1000, [this] { return "w" + std::to_string(++worlds); });
      last = queues.take_changes();
      for (const auto& [user, bytes] : last.rows) rows[user] = bytes;
      for (const Launch& launch : last.launches) {
        if (!launched.empty()) launched += ' ';
        launched += teams_of(launch);
      }
    }
    return launched;
  }

  static std::string teams_of(const Launch& launch) {
    std::map<double, std::set<std::string>> teams;
    for (const Value& player : launch.config["queue"]["players"].as<Array>()) {
      teams[player["team"].number().value_or(0)].insert(player["user"].as<std::string>());
    }
    std::string text;
    for (const auto& [number, users] : teams) {
      if (!text.empty()) text += '/';
      for (const std::string& user : users) text += user;
    }
    return text;
  }

  void restart() {
    queues = {};
    for (const auto& [user, bytes] : rows) {
      if (bytes) must(queues.restore(*bytes));
    }
  }

  ConnectionRules game;
  QueueRules& rules = game.queues["q"];
  Queues queues;
  Queues::Changes last;
  std::map<UserId, std::optional<std::string>> rows;
  Timestamp now = 0;
  int worlds = 0;
};

}  // namespace

TEST_CASE("the defaults of queues and of the relay") {
  const QueueRules queue;
  CHECK(queue.cycle == Millis(1000));
  CHECK(queue.size == 4);
  CHECK(queue.priority_after == 10);
  CHECK(queue.max_wait == 15);
  CHECK(queue.hold == Millis(15000));
  CHECK(!queue.allow_incomplete);
  const ConnectionRules relay = checked_connections({.relay = RelayRules()}, 2, false);
  CHECK(relay.sessions.value().reconnect == Millis(0));
}

TEST_CASE_METHOD(Queueing,
                 "a queue groups by ascending rank and tells waiters their group's size") {
  add("a", 1000);
  add("b", 1010);
  add("x", 5000);
  CHECK(cycles().empty());
  CHECK(queues.show("a")["group"] == json(R"({"size": 2, "needed": 4})"));
  CHECK(cycles().empty());
  CHECK(last.told.empty());
  add("c", 990);
  add("d", 1005);
  CHECK(cycles() == "abcd");
  CHECK(last.told == std::set<UserId>{"a", "b", "c", "d"});
  CHECK(cycles(30).empty());
}

TEST_CASE_METHOD(Queueing, "the rank window widens with waiting") {
  rules.size = 2;
  add("a", 0);
  add("b", 50);
  CHECK(cycles(3).empty());
  // Joining again keeps the time waited.
  add("a", 0);
  add("b", 50);
  CHECK(cycles() == "ab");
}

TEST_CASE_METHOD(Queueing, "a waiter with priority goes first and takes the nearest") {
  rules.size = 2;
  add("z", 9000);
  CHECK(cycles(9).empty());
  add("a", 0);
  add("b", 5);
  CHECK(cycles() == "bz");
}

TEST_CASE_METHOD(Queueing, "an incomplete group launches only if allowed and all have waited") {
  rules.allow_incomplete = GENERATE(false, true);
  add("a", 0);
  CHECK(cycles(14).empty());
  add("b", 0);
  CHECK(cycles().empty());
  CHECK(cycles() == (rules.allow_incomplete ? "ab" : ""));
}

TEST_CASE_METHOD(Queueing, "players with no party make even teams") {
  rules.team_size = 2;
  for (const char name : {'a', 'b', 'c', 'd'}) add({name}, name);
  CHECK(cycles() == "ad/bc");
}

TEST_CASE_METHOD(Queueing, "a party waits for its members and stays in one team") {
  rules.size = 6;
  rules.team_size = 3;
  add("a", 1);
  add("b", 2);
  add("p", 3, {{"party", "ps"}, {"party_size", 2}});
  add("x", 5, {{"party", "xs"}});
  add("y", 5, {{"party", "xs"}});
  add("z", 900);
  CHECK(cycles().empty());
  CHECK(queues.show("p")["group"]["size"] == 1);
  add("q", 3, {{"party", "ps"}});
  CHECK(cycles() == "axy/bpq");
}

TEST_CASE_METHOD(Queueing, "every ticket is matched once and no team overflows or parts a party") {
  rules.size = 6;
  rules.team_size = 3;
  rules.allow_incomplete = true;
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  std::map<UserId, std::string> parties;
  std::map<std::string, std::set<std::string>> places;
  for (int round = 0; round < 70; ++round) {
    for (int i = 0; round < 30 && i < 4; ++i) {
      const std::string party = std::to_string(parties.size());
      for (auto left = 1 + (random() % 3); left > 0; --left) {
        const UserId user = "u" + std::to_string(parties.size());
        add(user, static_cast<int>(random() % 500), {{"party", parties[user] = party}});
      }
    }
    cycles();
    for (const Launch& launch : last.launches) {
      REQUIRE(launch.config["queue"]["teams"].as<Array>().size() <= 2);
      for (const Value& team : launch.config["queue"]["teams"].as<Array>()) {
        REQUIRE(team.as<Array>().size() <= 3);
        for (const Value& user : team.as<Array>()) {
          std::string& party = parties.at(user.as<std::string>());
          REQUIRE(!party.empty());
          places[std::exchange(party, {})].insert(to_json(team));
        }
      }
    }
  }
  for (const auto& [user, party] : parties) CHECK(party.empty());
  for (const auto& [party, teams] : places) CHECK(teams.size() == 1);
}

TEST_CASE_METHOD(Queueing, "a rank is the server's unless the game or an admin gives it") {
  rules = {.rank_stat = "elo", .base_rank = 1000};
  CHECK(error_of(ask("a", {{"rank", 1}})).code == Code::forbidden);
  CHECK(error_of(ask("a", {{"queue", "other"}})).code == Code::bad_request);
  CHECK(error_of(ask("a", {{"party", "p"}})).code == Code::bad_request);
  CHECK(error_of(queues.read("a", now)).code == Code::not_member);
  must(ask("a", {}, Map{{"elo", -30}}));
  CHECK(queues.show("a")["rank"] == 970.0);
  must(ask("a", {{"rank", 1}}, Map{}, true));
  CHECK(queues.show("a")["rank"] == 1.0);
}

TEST_CASE_METHOD(Queueing, "after a restart only those who are back are matched") {
  rules.size = 2;
  add("a", 0);
  add("gone", 900);
  cycles();
  restart();
  add("b", 0);
  CHECK(cycles().empty());
  queues.set_subscribed("a", true);
  CHECK(cycles() == "ab");
  cycles(14);
  CHECK(last.ended == std::map<UserId, Code>{{"gone", Code::session_expired}});

  restart();
  add("a", 0);
  add("b", 0);
  CHECK(cycles().empty());
}

TEST_CASE_METHOD(Queueing, "a matched ticket ends with its seat or with a failed launch") {
  rules.size = 2;
  for (const char* user : {"a", "b", "c", "d"}) add(user, 0);
  CHECK(cycles() == "ab cd");
  queues.launched("w1", {"a", "b"}, 3000, {});
  queues.launched("w2", {"c", "d"}, 3000, Code::refused);
  CHECK(queues.show("a")["seat"] == json(R"({"world": "w1", "team": null, "expires_at": 3000})"));
  queues.seated("a", "w1");
  queues.seated("b", "another");
  cycles();
  using Ended = std::map<UserId, Code>;
  CHECK(last.ended == Ended{{"a", Code::not_member}, {"c", Code::refused}, {"d", Code::refused}});
  cycles();
  CHECK(last.ended == Ended{{"b", Code::session_expired}});
  CHECK(!queues.next_cycle());
}

TEST_CASE_METHOD(Queueing, "a game's queues hold a bounded number of tickets") {
  for (std::size_t i = 0; i < max_tickets; ++i) add(std::to_string(i), 0);
  CHECK(error_of(ask("more", {})).code == Code::overloaded);
  CHECK(ask("0", {}).ok());
}

}  // namespace tenure::game
