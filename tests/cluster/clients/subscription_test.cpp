// Subscriptions to a world's view, meta and chunks.
#include <list>

#include "tests/cluster/follower.hpp"

namespace tenure::testing {
namespace {

const Map staged{{"world", "w"}};

// Gives the step's seq.
std::int64_t perform(client::Client& client, const std::string& command, Value input = {}) {
  const Map request = lab_command("w", command, std::move(input));
  return must(client.call("world.command", request, patience))["seq"].as<std::int64_t>();
}

// A running cluster whose world "w" has the members "ada" and "bob".
struct Theatre {
  explicit Theatre(ClusterOptions options = {.nodes = 1}) : cluster(std::move(options)) {
    add_stage_game(cluster);
    cluster.start();
    open_world(cluster, "w", {"ada", "bob"}, "stage");
  }

  Follower follow(const UserId& user, const NodeName& via = "a") const {
    return {cluster.connect(via, user), "world.subscribe", staged};
  }

  Value view_of(const UserId& user, const NodeName& via = "a") const {
    Value view = must(cluster.call(via, user, "world.get", staged));
    view.as<Map>().erase("seq");
    return view;
  }

  Cluster cluster;
};

Array counted_by(const Follower& follower) {
  Array numbers;
  for (const Value& frame : follower.frames()) {
    if (frame["name"] == "counted") numbers.push_back(frame["data"]);
  }
  return numbers;
}

Array one_to(int last) {
  Array numbers;
  for (int number = 1; number <= last; ++number) numbers.emplace_back(number);
  return numbers;
}

}  // namespace

TEST_CASE("a subscriber is pushed its own view and nothing else") {
  const Theatre theatre;
  auto ada = theatre.cluster.connect("a", "ada");
  Follower own = theatre.follow("ada");
  Follower other = theatre.follow("bob");

  const auto hidden = perform(ada, "hide", "ada's secret");
  perform(ada, "engine.ping");
  const auto counted = perform(ada, "count");
  const auto shouted = perform(ada, "shout", "hey");
  const auto last = perform(ada, "set", 5);
  own.reach(last);
  other.reach(last);
  REQUIRE(own.view() == theatre.view_of("ada"));
  REQUIRE(other.view() == theatre.view_of("bob"));
  REQUIRE(own.column("patch", "seq") == Array{hidden, counted, last});
  REQUIRE(own.column("event", "name") == Array{"counted", "whisper", "shout"});
  REQUIRE(other.column("patch", "seq") == Array{counted, last});
  REQUIRE(other.column("event", "seq") == Array{counted, shouted});
  REQUIRE_THAT(to_json(other.frames()), !Catch::Contains("secret"));

  auto stranger = theatre.cluster.connect("a", "eve");
  for (const char* op : {"world.subscribe", "world.subscribe_meta", "world.subscribe_chunks",
                         "world.chunks", "world.flush"}) {
    CAPTURE(op);
    REQUIRE(error_of(stranger.call(op, {{"world", "w"}, {"keys", Array{"0,0"}}})).code ==
            Code::not_member);
  }
  REQUIRE(error_of(ada.call("world.subscribe", {{"world", "x"}})).code == Code::world_not_found);
  REQUIRE(error_of(ada.call("world.subscribe", {{"world", "w"}, {"since", -1}})).code ==
          Code::bad_request);

  const auto left = last + 1;
  must(theatre.cluster.call("a", "bob", "world.leave", staged));
  REQUIRE(other.next()["code"] == "not_member");
  own.reach(left);
  REQUIRE(own.view()["members"] == Value(Array{"ada"}));
}

TEST_CASE("a subscription resumes from the log or else starts with a snapshot") {
  Theatre theatre;
  Cluster& cluster = theatre.cluster;
  auto ada = cluster.connect("a", "ada");
  Follower bob = theatre.follow("bob");
  bob.reach(perform(ada, "count"));

  SECTION("across a restart") {
    std::int64_t last = 0;
    for (int i = 0; i < 70; ++i) last = perform(ada, "count");
    cluster.kill("a");
    cluster.start();
    bob.resume(cluster.connect("a", "bob"));
    bob.reach(last);
    bob.resume(cluster.connect("a", "bob"));
    ada = cluster.connect("a", "ada");
    bob.reach(perform(ada, "count"));
    REQUIRE(bob.column("snapshot", "seq").size() == 1);
    REQUIRE(counted_by(bob) == one_to(72));
    REQUIRE_THAT(to_json(bob.frames()), !Catch::Contains("secret"));
  }
  SECTION("not over a time when the user was away") {
    must(cluster.call("a", "bob", "world.leave", staged));
    perform(ada, "shout", "for members");
    must(cluster.call("a", "bob", "world.join", {{"world", "w"}, {"game", "stage"}}));
    bob.resume(cluster.connect("a", "bob"));
    REQUIRE(bob.next()["event"] == "snapshot");
  }
  SECTION("not over too much") {
    for (const char letter : {'a', 'b', 'c', 'd', 'e'})
      perform(ada, "set", std::string(300000, letter));
    bob.resume(cluster.connect("a", "bob"));
    REQUIRE(bob.next()["event"] == "snapshot");
  }
  SECTION("not from the future") {
    Follower early(cluster.connect("a", "bob"), "world.subscribe", {{"world", "w"}, {"since", 99}});
    REQUIRE(early.next()["event"] == "snapshot");
  }
  REQUIRE(bob.view() == theatre.view_of("bob"));
}

TEST_CASE("meta is pushed when it changes and not for other steps") {
  const Theatre theatre;
  const Cluster& cluster = theatre.cluster;
  auto ada = cluster.connect("a", "ada");
  Follower member(cluster.connect("a", "bob"), "world.subscribe_meta", staged);
  Follower admin(must(client::Client::connect(cluster.url("a"), {.token = admin_token})),
                 "world.subscribe_meta", staged);
  REQUIRE(member.next()["meta"] == must(cluster.call("a", "bob", "world.meta", staged)));

  perform(ada, "count");
  must(ada.call("world.join", {{"world", "w"}, {"game", "stage"}}));
  must(ada.call("world.leave", staged));
  REQUIRE(member.next()["meta"]["member_count"] == 1);
  must(cluster.admin("a", "admin.close", staged));
  REQUIRE(member.next()["meta"]["status"] == "closed");
  must(cluster.call("a", "bob", "world.leave", staged));
  REQUIRE(member.next()["code"] == "not_member");
  for (const int members : {2, 1, 1, 0}) REQUIRE(admin.next()["meta"]["member_count"] == members);
  REQUIRE(error_of(ada.call("world.join", {{"world", "w"}, {"game", "stage"}})).code ==
          Code::world_not_found);
}

TEST_CASE("a subscriber to chunks is pushed only those") {
  const Theatre theatre;
  auto ada = theatre.cluster.connect("a", "ada");
  const auto paint = [&](Array keys) { return perform(ada, "paint", Map{{"keys", keys}}); };
  paint({"0,0", "9,9"});
  const Map request{{"world", "w"}, {"keys", Array{"0,0", "0,-1", "0,0"}}};
  Follower bob(theatre.cluster.connect("a", "bob"), "world.subscribe_chunks", request);
  REQUIRE(bob.next()["view"] == json(R"({"chunks": {"0,0": {"coats": 1}}})"));

  paint({"9,9"});
  perform(ada, "count");
  const auto both = paint({"0,0", "0,-1", "9,9"});
  bob.reach(both);
  const auto razed = perform(ada, "raze", "0,0");
  bob.resume(theatre.cluster.connect("a", "bob"));
  bob.reach(razed);
  REQUIRE(bob.column("patch", "seq") == Array{both, razed});
  REQUIRE(bob.view() == json(R"({"chunks": {"0,-1": {"coats": 1}}})"));
  REQUIRE(must(ada.call("world.chunks", request))["chunks"] == bob.view()["chunks"]);

  Array many;
  for (int x = 0; x < 65; ++x) many.emplace_back(std::to_string(x) + ",0");
  for (const char* op : {"world.chunks", "world.subscribe_chunks"}) {
    const auto code_for = [&](const Value& keys) {
      return error_of(ada.call(op, {{"world", "w"}, {"keys", keys}})).code;
    };
    REQUIRE(code_for(many) == Code::too_large);
    for (const Value& bad : Array{{}, "0,0", Array{"00,0"}, Array{7}}) {
      REQUIRE(code_for(bad) == Code::bad_request);
    }
  }
}

TEST_CASE("subscribers miss nothing when the owner is killed under load") {
  Theatre theatre({.nodes = 3});
  Cluster& cluster = theatre.cluster;
  const NodeName owner = cluster.owner_of("w");
  const std::vector<NodeName> gateways = cluster.others(owner);
  Follower ada = theatre.follow("ada", gateways[0]);
  Follower bob(cluster.connect(gateways[1], "bob", client::Encoding::msgpack), "world.subscribe",
               staged);
  std::array counters{cluster.connect(gateways[1], "ada"), cluster.connect(gateways[0], "bob")};

  constexpr int rounds = 300;
  constexpr int in_flight = 16;
  std::int64_t last = 0;
  for (int round = 0; round < rounds + in_flight; ++round) {
    if (round == rounds / 2) cluster.kill_and_wipe(owner);
    for (client::Client& player : counters) {
      if (round < rounds) must(player.send("world.command", lab_command("w", "count")));
      if (round < in_flight) continue;
      const Value result = must(client::result_of(must(player.receive(patience))));
      last = std::max(last, result["seq"].as<std::int64_t>());
    }
  }
  ada.reach(last);
  bob.reach(last);
  REQUIRE(ada.view() == theatre.view_of("ada", gateways[0]));
  REQUIRE(bob.view() == theatre.view_of("bob", gateways[0]));
  for (const Follower* follower : {&ada, &bob}) {
    REQUIRE(counted_by(*follower) == one_to(2 * rounds));
    REQUIRE(follower->column("event", "name").size() == std::size_t{3} * rounds);
    REQUIRE(follower->column("snapshot", "seq").size() == 1);
  }
  REQUIRE_THAT(to_json(ada.frames()), !Catch::Contains("bob's secret"));
  REQUIRE_THAT(to_json(bob.frames()), !Catch::Contains("ada's secret"));
}

TEST_CASE("one of 50 subscribers stops reading and is closed while the others keep pace") {
  const Theatre theatre(
      {.nodes = 1,
       .settings = {{"limits.frame_bytes", "262144"}, {"limits.unsent_bytes", "1048576"}}});
  std::list<client::Client> healthy;
  for (int i = 0; i < 50; ++i) {
    auto& subscriber =
        healthy.emplace_back(theatre.cluster.connect("a", "bob", client::Encoding::msgpack));
    must(subscriber.call("world.subscribe", staged));
    REQUIRE(must(subscriber.receive())["event"] == "snapshot");
  }
  client::Client stalled = std::move(healthy.back());
  healthy.pop_back();

  // Together they are more than the limit and the kernel's buffers can hold.
  constexpr int steps = 64;
  auto ada = theatre.cluster.connect("a", "ada", client::Encoding::msgpack);
  for (int step = 0; step < steps; ++step) {
    const std::string mark = "step " + std::to_string(step) + ".";
    perform(ada, "set", mark + std::string(std::size_t{128} << 10, 'x'));
    for (client::Client& subscriber : healthy) {
      REQUIRE(must(subscriber.socket().receive(patience)).payload.find(mark) != std::string::npos);
    }
  }

  int received = 0;
  while (received < steps && stalled.socket().receive(patience)) ++received;
  REQUIRE(received < steps);
  const auto reason = stalled.socket().close_reason().value_or(client::CloseReason());
  CAPTURE(reason.code);
  REQUIRE_THAT(reason.text, Catch::Contains("slow"));
}

}  // namespace tenure::testing
