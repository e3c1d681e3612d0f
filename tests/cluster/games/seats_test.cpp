// Seats outlast what is no fault of their players: failing views, pauses and deploys.
#include "tests/cluster/follower.hpp"
#include "tests/cluster/games/receiver.hpp"
#include "tests/cluster/pushes.hpp"

namespace tenure::testing {
namespace {

// One node with the world "w" of the game "table", which "ada" has joined.
struct SeatedWorld {
  explicit SeatedWorld(const std::string& keys, Settings settings = {})
      : cluster({.nodes = 1, .settings = std::move(settings)}) {
    cluster.folder().write("games/table.lua", source(keys));
    cluster.start();
    must(cluster.call("a", "ada", "world.create", world));
    must(cluster.call("a", "ada", "world.join", world));
  }

  static std::string source(const std::string& keys) {
    return "return { id = 'table', " + keys + R"(
      commands = { set = { anytime = true, run = function(world, _, n) world.state.n = n end } } })";
  }

  void deploy(const std::string& keys) const {
    must(cluster.admin("a", "admin.deploy", {{"files", Map{{"table.lua", source(keys)}}}}));
  }

  client::Client seat(const UserId& user) const {
    client::Client client = cluster.connect("a", user);
    must(client.call("world.join", world));
    must(client.call("world.subscribe", world));
    return client;
  }

  Value order(const std::string& command, Value input = Map{}) const {
    return must(cluster.admin("a", "admin.command",
                              {{"world", "w"}, {"command", command}, {"input", std::move(input)}}));
  }

  Value view() const { return must(cluster.call("a", "ada", "world.get", world)); }
  Value member_count() const {
    return must(cluster.admin("a", "world.meta", world))["member_count"];
  }
  Timestamp expiry_of(const UserId& user) const {
    wait_until(user + " is away", [&] { return !view()["away"][user].is_null(); });
    return view()["away"][user]["expires_at"].as<std::int64_t>();
  }
  void await_time(Timestamp time) const {
    wait_until("the time has come",
               [&] { return std::chrono::system_clock::now().time_since_epoch() > Millis(time); });
  }

  Cluster cluster;
  Map world{{"game", "table"}, {"world", "w"}};
};

std::string seat_rules(const std::string& keys) {
  return "sessions = { connect_within = 600000, " + keys + " },";
}

const std::string unlucky_view = R"(view = function(world)
  if world.state.n == 13 then error('unlucky') end
  return world.state
end,)";
const std::string failing_migrate = "version = 2, migrate = function() error('oops') end,";

}  // namespace

TEST_CASE("a view that fails costs no seat") {
  SeatedWorld table(seat_rules("reconnect = 0") + unlucky_view);
  table.world["instance"] = "tab";
  client::Client bob = table.seat("bob");
  table.order("set", 13);
  CHECK(next_push(bob, "closed")["code"] == "script_error");
  CHECK(error_of(bob.call("world.subscribe", table.world)).code == Code::script_error);
  table.order("set", 14);
  must(bob.call("world.subscribe", table.world));
  must(bob.socket().close());
  wait_until("a real drop is a leave", [&] { return table.member_count() == 1; });
}

TEST_CASE("a subscribe that fails by the view extends a held seat") {
  const SeatedWorld table(seat_rules("reconnect = 10000") + unlucky_view);
  must(table.seat("bob").socket().close());
  const Timestamp first = table.expiry_of("bob");
  table.order("set", 13);
  CHECK(!table.cluster.connect("a", "bob").call("world.subscribe", table.world));
  table.order("set", 14);
  CHECK(table.expiry_of("bob") >= first + 5000);
}

TEST_CASE("a world that a failed migrate has paused keeps its seats and lets members go") {
  const std::string keys = seat_rules("reconnect = 600000, unique = 'replace'") + unlucky_view +
                           "match = { seats = 5, timeout = 600000 },";
  SeatedWorld table(keys);
  client::Client dee = table.seat("dee");
  must(table.seat("bob").socket().close());
  const Timestamp first = table.expiry_of("bob");
  for (const char* user : {"cy", "eve"})
    must(table.cluster.call("a", user, "world.join", table.world));
  table.deploy(keys + failing_migrate);
  wait_until("it is paused",
             [&] { return !table.cluster.call("a", "ada", "world.get", table.world); });

  const Value held = must(table.cluster.admin("a", "admin.export_user", {{"user", "cy"}}));
  CHECK(held["worlds"].as<Array>().size() == 1);
  must(table.cluster.admin("a", "admin.delete_user", {{"user", "cy"}}));
  const Map other{{"game", "table"}, {"world", "other"}};
  for (const char* op : {"world.create", "world.join"})
    must(table.cluster.call("a", "eve", op, other));
  CHECK(table.member_count() == 3);

  table.deploy(keys + "version = 2,");
  Value view;
  while (view["members"] != json(R"(["ada", "dee", "bob"])"))
    view = next_push(dee, "snapshot")["view"];
  CHECK(view["match"]["out"] == json(R"(["cy", "eve"])"));
  CHECK(table.expiry_of("bob") > first);
}

TEST_CASE("the grace of a new owner starts again when its paused world runs") {
  const std::string keys = seat_rules("reconnect = 0");
  SeatedWorld table(keys);
  const client::Client before = table.seat("bob");
  table.deploy(keys + failing_migrate);
  wait_until("it is paused",
             [&] { return !table.cluster.call("a", "ada", "world.get", table.world); });
  table.cluster.kill("a");
  table.cluster.start();
  client::Client bob = table.cluster.connect("a", "bob");
  CHECK(error_of(bob.call("world.subscribe", table.world)).reason == "migration_failed");
  const Map fresh{{"game", "table"}, {"world", "fresh"}};
  must(table.cluster.call("a", "ada", "world.create", fresh));
  const Value now = must(table.cluster.call("a", "ada", "world.clock", fresh))["now"];
  table.await_time(now.as<std::int64_t>() + 5000);

  table.deploy(keys + "version = 2,");
  wait_until("it runs",
             [&] { return table.cluster.call("a", "ada", "world.get", table.world).ok(); });
  must(table.cluster.connect("a", "bob").call("world.subscribe", table.world));
}

TEST_CASE("a deploy that adds sessions frees the seats of those who are not there") {
  const SeatedWorld table("");
  client::Client one = table.seat("bob");
  client::Client two = table.seat("bob");
  table.deploy("sessions = { connect_within = 100 },");
  wait_until("ada has left", [&] { return table.member_count() == 1; });
  must(one.socket().close());
  const Value seq = table.order("set", 1)["seq"];
  while (next_push(two, "patch")["seq"] != seq) continue;
  must(two.socket().close());
  wait_until("bob has left", [&] { return table.member_count() == 0; });
}

TEST_CASE("a deploy from a manual window to a timed one gives held seats an end") {
  const SeatedWorld table(seat_rules("reconnect = 'manual'"));
  must(table.seat("bob").socket().close());
  wait_until("bob is away", [&] { return !table.view()["away"]["bob"].is_null(); });
  table.deploy(seat_rules("reconnect = 600000"));
  wait_until("the window has an end",
             [&] { return !table.view()["away"]["bob"]["expires_at"].is_null(); });
}

TEST_CASE("a paused match stops the reconnection window") {
  const int window = GENERATE(0, 300);
  const SeatedWorld table(seat_rules("reconnect = " + std::to_string(window)) +
                          "match = { seats = 2, timeout = 600000 },");
  client::Client bob = table.seat("bob");
  table.order("engine.pause");
  must(bob.socket().close());
  const Timestamp first = table.expiry_of("bob");
  table.await_time(first + 100);
  CHECK(table.member_count() == 2);
  const Value seq = table.order("engine.resume")["seq"];
  const Value then = must(table.cluster.admin("a", "admin.replay", {{"world", "w"}, {"to", seq}}));
  CHECK(then["public"]["away"]["bob"]["expires_at"].as<std::int64_t>() >= first + window + 100);
  wait_until("bob has left", [&] { return table.member_count() == 1; });
}

TEST_CASE("a reconnection clears the waiting inputs and counts as a join for hooks") {
  const Receiver receiver;
  const SeatedWorld table(
      seat_rules("reconnect = 600000") + "inputs = {}, on_tick = function() end,",
      {{"webhook.url", to_json(receiver.url())},
       {"webhook.secret", R"("whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=")"},
       {"webhook.hooks", R"(["on_player_joined"])"}});
  client::Client bob = table.seat("bob");
  must(bob.call("input.send", {{"world", "w"}, {"seq", 7}, {"input", Map{}}}));
  must(bob.socket().close());
  table.expiry_of("bob");
  client::Client back = table.cluster.connect("a", "bob");
  must(back.call("world.subscribe", table.world));
  Value frame = next_push(back, "snapshot");
  while (frame["consumed_seq"] != 7) frame = next_push(back, "patch");
  CHECK(frame["consumed"] == 1);
  wait_until("two joins and the return are posted", [&] { return receiver.posts().size() == 3; });
}

TEST_CASE("a deploy shows subscribers the new view and nothing that it hides") {
  const SeatedWorld table("view = function(world) return { n = world.state.n } end,");
  Follower ada(table.cluster.connect("a", "ada"), "world.subscribe", {{"world", "w"}});
  ada.reach(table.order("set", 1)["seq"].as<std::int64_t>());
  table.deploy("view = function(world) return { odd = world.state.n % 2 == 1 } end,");
  while (ada.view()["state"] != json(R"({"odd": true})")) ada.next();
  ada.reach(table.order("set", 2)["seq"].as<std::int64_t>());
  CHECK(ada.view()["state"] == json(R"({"odd": false})"));
}

}  // namespace tenure::testing
