// Reconnection, unique sessions, the index of a user's sessions, and the relay.
#include "tests/cluster/pushes.hpp"

namespace tenure::testing {
namespace {

// Each game logs what its hooks hear of a user in state.log[user]: d for a drop, r for a return and
// l for a leave.
void start_with_session_games(Cluster& cluster) {
  const auto add = [&](const std::string& id, const std::string& sessions, const char* more = "") {
    cluster.folder().write("games/" + id + ".lua", R"(
      local function note(letter)
        return function(world, user) world.state.log[user] = (world.state.log[user] or "") .. letter end
      end
      return { id = ")" + id + R"(", slots = 64, )" + more +
                                                       R"(
        init = function(world) world.state.log = {} end,
        on_leave = note("l"),
        commands = { release = function(world, _, user) world:release_seat(user) end },
        sessions = { on_disconnect = note("d"), on_reconnect = note("r"), )" +
                                                       sessions + "} }");
  };
  add("brief", "reconnect = 300, connect_within = 600000");
  add("hasty", "reconnect = 600000, connect_within = 100");
  add("manual", "reconnect = 'manual', connect_within = 600000", "relay = true,");
  const std::string lasting = "reconnect = 600000, connect_within = 600000, ";
  add("reject", lasting + "unique = 'reject'", "save = 'player',");
  add("replace", lasting + "unique = 'replace'");
  cluster.folder().write("games/room.lua", "return { id = 'room', relay = { max_bytes = 16 } }");
  cluster.start();
}

Map game_world(const std::string& game, const std::string& world) {
  return {{"game", game}, {"world", world}};
}

// A user who has joined a world and subscribed to it.
struct Seated {
  Seated(const Cluster& cluster, const NodeName& via, const UserId& user, const Map& world)
      : client(cluster.connect(via, user)) {
    must(client.call("world.join", world));
    session = must(client.call("world.subscribe", world));
  }

  client::Client client;
  Value session;
};

Map resuming(Map world, const Value& session) {
  world["resume_token"] = session["resume_token"];
  return world;
}

// As the member "ada" sees it.
Value view_at(const Cluster& cluster, const NodeName& via, const Map& world) {
  return must(insist(cluster, via, "world.get", world));
}

void await_log(const Cluster& cluster, const NodeName& via, const Map& world, const UserId& user,
               const std::string& log) {
  wait_until("the log of " + user + " is " + log,
             [&] { return view_at(cluster, via, world)["state"]["log"][user] == log; });
}

Array worlds_with_sessions(const Cluster& cluster, const NodeName& via, const UserId& user,
                           const Map& request = {}) {
  Array worlds;
  const Value listed = must(cluster.call(via, user, "sessions.list", request));
  for (const Value& session : listed["sessions"].as<Array>()) worlds.push_back(session["world"]);
  return worlds;
}

}  // namespace

TEST_CASE("a player who resumes on a new socket stays seated when the old one times out") {
  Cluster cluster({.nodes = 1, .settings = {{"timing.client_timeout", "\"4s\""}}});
  start_with_session_games(cluster);
  const Map world = game_world("brief", "w");
  must(cluster.call("a", "ada", "world.create", world));
  must(cluster.call("a", "ada", "world.join", world));
  Seated old(cluster, "a", "bob", world);
  client::Client fresh = cluster.connect("a", "bob");
  const Value resumed = must(fresh.call("world.subscribe", resuming(world, old.session)));
  CHECK(resumed["session"] == old.session["session"]);
  CHECK(resumed["resume_token"] != old.session["resume_token"]);

  // This one falls silent later than the old socket, and so times out later.
  const Seated witness(cluster, "a", "cy", world);
  wait_until("the silent sockets have timed out", [&] {
    must(fresh.call("world.get", world));
    return view_at(cluster, "a", world)["state"]["log"]["cy"] == "dl";
  });
  const Value view = must(fresh.call("world.get", world));
  CHECK(view["state"]["log"]["bob"].is_null());
  CHECK(view["members"] == json(R"(["ada", "bob"])"));
  CHECK(
      error_of(cluster.connect("a", "cy").call("world.subscribe", resuming(world, witness.session)))
          .code == Code::session_expired);
}

TEST_CASE("each player of a killed gateway leaves exactly once") {
  Cluster cluster;
  start_with_session_games(cluster);
  const Map world = game_world("brief", "w");
  must(cluster.call("a", "ada", "world.create", world));
  const NodeName owner = cluster.owner_of("w");
  const bool owner_dies = GENERATE(false, true);
  const NodeName doomed = owner_dies ? owner : cluster.others(owner).front();
  const NodeName survivor = cluster.others(owner).back();
  std::vector<Seated> players;
  Map log;
  for (int i = 0; i < 50; ++i) {
    players.emplace_back(cluster, doomed, "u" + std::to_string(i), world);
    log["u" + std::to_string(i)] = "dl";
  }
  // When the owner dies, nobody who is left talks to the world.
  std::optional<Seated> stays;
  if (!owner_dies) stays.emplace(cluster, survivor, "ada", world);
  if (owner_dies) must(cluster.call(survivor, "ada", "world.join", world));
  cluster.kill(doomed);
  wait_until("the lobby lists one member", [&] {
    if (stays) must(stays->client.call("ping"));
    const Value listed = must(insist(cluster, survivor, "world.list", {{"game", "brief"}}));
    return listed["worlds"][0]["member_count"] == 1;
  });
  const Value view = view_at(cluster, survivor, world);
  CHECK(view["state"]["log"] == log);
  CHECK(view["away"] == Map{});
  wait_until("the index is cleared",
             [&] { return worlds_with_sessions(cluster, survivor, "u7").empty(); });
}

TEST_CASE("a failover of the world costs no seat and a held one can be resumed after it") {
  Cluster cluster;
  start_with_session_games(cluster);
  const Map world = game_world("manual", "w");
  must(cluster.call("a", "ada", "world.create", world));
  const NodeName owner = cluster.owner_of("w");
  const NodeName via = cluster.others(owner).front();
  Seated ada(cluster, via, "ada", world);
  const Seated bob(cluster, owner, "bob", world);
  cluster.kill(owner);
  wait_until("bob is away",
             [&] { return !must(ada.client.call("world.get", world))["away"]["bob"].is_null(); });
  client::Client back = cluster.connect(via, "bob");
  CHECK(must(back.call("world.subscribe", resuming(world, bob.session)))["session"] ==
        bob.session["session"]);
  CHECK(view_at(cluster, via, world)["state"]["log"] == json(R"({"bob": "dr"})"));
  // The token that was given before the failover still names its connection.
  client::Client again = cluster.connect(via, "ada");
  must(again.call("world.subscribe", resuming(world, ada.session)));
  CHECK(next_push(ada.client, "closed")["code"] == "session_replaced");
}

TEST_CASE("a seat is held until it is released but not for one who never connected") {
  Cluster cluster({.nodes = 1, .settings = {{"timing.evict_after", "\"200ms\""}}});
  start_with_session_games(cluster);
  const Map world = game_world("manual", "w");
  must(cluster.call("a", "ada", "world.create", world));
  must(cluster.call("a", "ada", "world.join", world));
  must(Seated(cluster, "a", "bob", world).client.socket().close());
  await_log(cluster, "a", world, "bob", "d");
  // A page reload: the same user, and no token.
  must(cluster.connect("a", "bob").call("world.subscribe", world));
  await_log(cluster, "a", world, "bob", "drd");
  wait_until("the world is evicted",
             [&] { return must(cluster.admin("a", "admin.status"))["active_actors"] == 0; });
  CHECK(worlds_with_sessions(cluster, "a", "bob", {{"remove_stale", true}}) == Array(1, "w"));
  must(cluster.call("a", "ada", "world.command", lab_command("w", "release", "bob")));
  await_log(cluster, "a", world, "bob", "drdl");

  must(cluster.call("a", "cy", "world.join", {{"game", "hasty"}}));
  wait_until("cy has left", [&] {
    return must(cluster.call("a", "cy", "lobby.browse",
                             {{"game", "hasty"}}))["worlds"][0]["status"] == "open";
  });
}

TEST_CASE("of joins that race under a unique-session policy one holds a seat") {
  Cluster cluster;
  start_with_session_games(cluster);
  for (const std::string game : {"reject", "replace"}) {
    std::vector<client::Client> tabs;
    for (std::size_t i = 0; i < 9; ++i) {
      must(cluster.call("a", "ada", "world.create", game_world(game, game + std::to_string(i))));
      tabs.push_back(cluster.connect(cluster.names()[i % 3], "bob"));
    }
    for (std::size_t i = 0; i < tabs.size(); ++i) {
      must(tabs[i].send("world.join", game_world(game, game + std::to_string(i))));
    }
    for (client::Client& tab : tabs) {
      const Result<Value> joined = client::result_of(must(tab.receive(patience)));
      if (joined) continue;
      CHECK(joined.error().code ==
            (game == "reject" ? Code::session_exists : Code::session_replaced));
    }
    Array seats;
    for (std::size_t i = 0; i < tabs.size(); ++i) {
      const std::string id = game + std::to_string(i);
      if (tabs[i].call("world.get", {{"world", id}})) seats.emplace_back(id);
    }
    REQUIRE(seats.size() == 1);
    wait_until("the index lists that seat", [&] {
      return worlds_with_sessions(cluster, "a", "bob", {{"game", game}}) == seats;
    });
  }
  const Map of_bob{{"user", "bob"}, {"reconcile", true}};
  CHECK(must(cluster.admin("b", "admin.sessions", of_bob))["sessions"].as<Array>().size() == 2);
  CHECK(error_of(cluster.call("b", "eve", "admin.sessions", of_bob)).code == Code::forbidden);
  CHECK(worlds_with_sessions(cluster, "b", "eve", of_bob).empty());
}

TEST_CASE("a second session is rejected or replaces the first") {
  Cluster cluster({.nodes = 1});
  start_with_session_games(cluster);
  for (const char* id : {"1", "2"}) {
    for (const std::string game : {"reject", "replace"}) {
      must(cluster.call("a", "ada", "world.create", game_world(game, game + id)));
    }
  }
  Seated kept(cluster, "a", "bob", game_world("reject", "reject1"));
  client::Client tab = cluster.connect("a", "bob");
  CHECK(error_of(tab.call("world.subscribe", {{"world", "reject1"}})).code == Code::session_exists);
  CHECK(error_of(tab.call("world.join", game_world("reject", "reject2"))).code ==
        Code::session_exists);
  must(kept.client.call("world.get", {{"world", "reject1"}}));
  must(kept.client.call("world.leave", {{"world", "reject1"}}));
  wait_until("the session has ended",
             [&] { return worlds_with_sessions(cluster, "a", "bob").empty(); });
  must(tab.call("world.join", game_world("reject", "reject2")));

  Seated first(cluster, "a", "bob", game_world("replace", "replace1"));
  must(tab.call("world.subscribe", {{"world", "replace1"}}));
  CHECK(next_push(first.client, "closed")["code"] == "session_replaced");
  must(first.client.call("world.join", game_world("replace", "replace2")));
  CHECK(next_push(tab, "closed")["code"] == "session_replaced");
  CHECK(error_of(tab.call("world.get", {{"world", "replace1"}})).code == Code::not_member);

  must(cluster.admin("a", "admin.delete", {{"world", "reject2"}}));
  wait_until("the deleted world's session is gone", [&] {
    return worlds_with_sessions(cluster, "a", "bob", {{"game", "reject"}}).empty();
  });
}

TEST_CASE("the relay passes messages between members and tracks who is there") {
  Cluster cluster({.nodes = 1});
  start_with_session_games(cluster);
  const Map room = game_world("room", "r");
  must(cluster.call("a", "ada", "world.create", room));
  Seated ada(cluster, "a", "ada", room);
  Seated bob(cluster, "a", "bob", room);
  Seated cy(cluster, "a", "cy", room);
  must(ada.client.call("relay.subscribe", room));
  must(cy.client.call("relay.subscribe", room));
  must(bob.client.call("relay.subscribe", {{"world", "r"}, {"name", "Bob"}}));
  CHECK(next_push(bob.client, "peers")["peers"].as<Array>().size() == 3);
  CHECK(next_push(ada.client, "peer")["name"] == "Bob");

  must(ada.client.call("relay.send", fields(R"({"world": "r", "data": 1, "to": ["cy", "eve"]})")));
  must(ada.client.call("relay.send",
                       fields(R"({"world": "r", "data": 2, "type": "t", "from": "cy"})")));
  must(bob.client.call("relay.send", fields(R"({"world": "r", "data": 3})")));
  CHECK(next_push(cy.client, "message")["data"] == 1);
  CHECK(next_push(bob.client, "message") ==
        Map{{"from", "ada"}, {"session", ada.session["session"]}, {"type", "t"}, {"data", 2}});
  CHECK(next_push(ada.client, "message")["data"] == 3);
  const Map big{{"world", "r"}, {"data", std::string(16, 'x')}};
  CHECK(error_of(ada.client.call("relay.send", big)).code == Code::too_large);
  CHECK(error_of(cluster.call("a", "eve", "relay.send", big)).code == Code::not_member);
  CHECK(error_of(cluster.connect("a", "eve").call("relay.subscribe", room)).code ==
        Code::not_member);

  must(bob.client.socket().close());
  CHECK(next_push(ada.client, "peer_left")["user"] == "bob");
  must(cy.client.call("world.leave", room));
  for (int ended = 0; ended < 2; ++ended)
    CHECK(next_push(cy.client, "closed")["code"] == "not_member");

  const Map held = game_world("manual", "m");
  must(cluster.call("a", "ada", "world.create", held));
  Seated stays(cluster, "a", "ada", held);
  Seated drops(cluster, "a", "bob", held);
  must(stays.client.call("relay.subscribe", held));
  must(drops.client.socket().close());
  CHECK(next_push(stays.client, "peer")["connected"] == Value(false));

  const Value bank = must(ada.client.call("world.join", {{"game", "bank"}}));
  CHECK(error_of(ada.client.call("relay.subscribe", bank.as<Map>())).code == Code::forbidden);
  CHECK(must(ada.client.call("world.subscribe", bank.as<Map>()))["resume_token"].is_null());
}

}  // namespace tenure::testing
