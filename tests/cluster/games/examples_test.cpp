// The examples, played to their ends through the death of their world's owner.
#include <cmath>
#include <regex>
#include <set>

#include "tests/cluster/follower.hpp"

namespace tenure::testing {
namespace {

// Three nodes with one world "w" of an example game, whose owner is not `via`.
struct ExampleWorld {
  explicit ExampleWorld(std::string name, const std::map<std::string, std::string>& edits = {})
      : game(std::move(name)) {
    for (const auto& file : std::filesystem::directory_iterator(source_path("examples/" + game))) {
      if (file.path().extension() != ".lua") continue;
      std::string source = read_file(file.path());
      for (const auto& [from, to] : edits) {
        if (file.path().filename() == "game.lua")
          source.replace(source.find(from), from.size(), to);
      }
      cluster.folder().write("games" / std::filesystem::path(game) / file.path().filename(),
                             source);
    }
    cluster.start();
    owner = cluster.owner_of("w");
    via = cluster.others(owner).front();
  }

  Result<Value> call(const UserId& user, std::string_view op, Map request = {}) const {
    request.insert({{"world", "w"}, {"game", game}});
    return cluster.call(via, user, op, request);
  }
  Result<Value> command(const UserId& user, const Value& name, const Value& input) const {
    return call(user, "world.command", {{"command", name}, {"input", input}});
  }
  Value watch() const { return must(call("eve", "world.get", {{"spectate", true}})); }
  Follower follow(const UserId& user, Map request = {}) const {
    request.insert({{"world", "w"}, {"spectate", user == "eve"}});
    return {cluster.connect(via, user), "world.subscribe", request};
  }

  std::string game;
  Cluster cluster{{.settings = {{"scripts.time_limit", R"("30s")"}}}};
  NodeName owner;
  NodeName via;
};

// Gives its data.
Value await_event(Follower& follower, std::string_view name, std::int64_t after = -1) {
  for (;;) {
    const Value& frame = follower.next();
    REQUIRE(frame["code"] == Value());
    if (frame["name"] == Value(name) && frame["seq"].as<std::int64_t>() > after)
      return frame["data"];
  }
}

void follow_to_the_end(Follower& follower) {
  while (follower.view()["result"].is_null() || !follower.frames().back()["more"].is_null()) {
    REQUIRE(follower.next()["code"] == Value());
  }
}

Array events_named(const Follower& follower, std::string_view name) {
  Array found;
  for (const Value& frame : follower.frames()) {
    if (frame["name"] == Value(name)) found.push_back(frame["data"]);
  }
  return found;
}

std::set<std::string> cards_in(const Value& value) {
  static const std::regex card(R"(\w+-(clubs|diamonds|hearts|spades))");
  const std::string text = to_json(value);
  return {std::sregex_token_iterator(text.begin(), text.end(), card), std::sregex_token_iterator()};
}

// What each user was given, by the seq that the world had reached when it came.
using Received = std::map<UserId, std::vector<std::pair<std::int64_t, Value>>>;

void try_every_read(const ExampleWorld& world, const UserId& user, Received& received) {
  Array replies;
  const auto note = [&](const Result<Value>& reply) {
    replies.push_back(reply ? *reply : Value(reply.error().message));
  };
  for (const char* op :
       {"world.get", "world.meta", "world.flush", "world.list", "lobby.browse", "presence.list",
        "presence.residents", "profile.get", "world.clock", "admin.inspect"}) {
    note(world.call(user, op));
  }
  note(world.call(user, "world.chunks", {{"keys", Array{"0,0"}}}));
  note(world.call(user, "admin.replay", {{"to", 4}}));
  note(world.command(user, "play", Map{{"card", "joker"}}));
  if (user != "eve") note(world.call(user, "world.join"));
  for (const int since : {0, 5}) {
    Follower resumed = world.follow(user, {{"since", since}});
    while (resumed.view().is_null()) resumed.next();
    replies.emplace_back(resumed.frames());
  }
  received[user].emplace_back(world.watch()["seq"].as<std::int64_t>(), replies);
}

// A card may be seen once it has been on the pile, or by the one player who holds it.
void require_no_leak(const Received& received, const Follower& spectator) {
  std::map<std::string, std::int64_t> laid_at;
  for (const Value& frame : spectator.frames()) {
    if (frame["name"] == "played")
      laid_at[frame["data"]["card"].as<std::string>()] = frame["seq"].as<std::int64_t>();
  }
  const Value& first = spectator.frames().front()["view"]["state"]["top"];
  laid_at[first.as<std::string>()] = 0;
  std::map<std::string, UserId> holders;
  for (const auto& [user, items] : received) {
    for (const auto& [seq, item] : items) {
      for (const std::string& card : cards_in(item)) {
        if (laid_at.contains(card) && laid_at[card] <= seq) continue;
        CAPTURE(user, card, item);
        REQUIRE(user != "eve");
        REQUIRE(holders.emplace(card, user).first->second == user);
      }
    }
  }
  REQUIRE(holders.size() >= 15);
}

}  // namespace

TEST_CASE("the quiz reveals each answer once and pays each award once though its owner dies") {
  ExampleWorld world("quiz");
  const std::vector<UserId> players{"ada", "bob", "cy", "di"};
  const auto now =
      std::chrono::duration_cast<Millis>(std::chrono::system_clock::now().time_since_epoch())
          .count();
  const Map window{{"opens_at", now + 1500}, {"closes_at", now + 11500}};
  REQUIRE(error_of(world.call("ada", "world.create", {{"seed", 1}})).code == Code::forbidden);
  must(world.cluster.admin(world.via, "admin.create",
                           {{"world", "w"}, {"game", "quiz"}, {"seed", 1}, {"window", window}}));
  for (const UserId& user : players) must(world.call(user, "world.join"));
  Follower spectator = world.follow("eve");

  // Each takes another choice, so one of them is right. An answer may come too late.
  std::map<std::int64_t, std::set<std::int64_t>> accepted;
  for (std::int64_t asked = 0; spectator.view()["result"].is_null();) {
    spectator.next();
    const Value number = spectator.view()["state"]["question"]["number"];
    if (number.is_null() || number == asked) continue;
    asked = number.as<std::int64_t>();
    for (std::int64_t choice = 1; choice <= 4; ++choice) {
      const Map input{{"number", asked}, {"choice", choice}};
      if (world.command(players[static_cast<std::size_t>(choice - 1)], "answer", input))
        accepted[asked].insert(choice);
    }
    if (asked >= 2 && world.owner != world.via)
      world.cluster.kill_and_wipe(std::exchange(world.owner, world.via));
  }
  follow_to_the_end(spectator);

  const Array reveals = events_named(spectator, "reveal");
  REQUIRE(reveals.size() == 5);
  std::map<UserId, std::int64_t> right_answers;
  for (std::size_t i = 0; i < reveals.size(); ++i) {
    REQUIRE(reveals[i]["number"] == i + 1);
    const auto right = reveals[i]["right"].as<std::int64_t>();
    if (accepted[static_cast<std::int64_t>(i + 1)].contains(right))
      ++right_answers[players[static_cast<std::size_t>(right - 1)]];
  }
  const Value balances = spectator.view()["round"]["balances"];
  REQUIRE(!right_answers.empty());
  REQUIRE(balances.as<Map>().size() == right_answers.size());
  for (const auto& [user, count] : right_answers) {
    const auto points = balances[user]["points"].as<std::int64_t>();
    REQUIRE((points > 500 * count && points <= 1000 * count));
    wait_until("the leaderboard has the round's balance", [&, who = user] {
      const Map query{{"game", "quiz"}, {"stat", "points"}, {"user", who}};
      return must(world.cluster.call(world.via, who, "leaderboard.rank", query))["value"] == points;
    });
  }
}

TEST_CASE("a game of cards keeps its timer and its secrets though its owner dies") {
  ExampleWorld world("cards", {{"seats = 4, min_seats = 2, wait = 5000, timeout = 30000",
                                "seats = 3, timeout = 1500, max_timeouts = 0"}});
  must(world.cluster.admin(world.via, "admin.create",
                           {{"world", "w"}, {"game", "cards"}, {"seed", 3}}));
  std::map<UserId, Follower> followers;
  for (const char* user : {"ada", "bob", "cy"}) {
    must(world.call(user, "world.join"));
    followers.emplace(user, world.follow(user));
  }
  Follower& spectator = followers.emplace("eve", world.follow("eve")).first->second;
  // Matchmaking brings a player back to their seat, and sends nobody else there.
  REQUIRE(must(world.cluster.call(world.via, "bob", "world.join", {{"game", "cards"}}))["world"] ==
          "w");
  REQUIRE(must(world.cluster.call(world.via, "di", "world.join", {{"game", "cards"}}))["world"] !=
          "w");

  Received received;
  int moves = 0;
  for (Value seen = world.watch(); seen["result"].is_null(); seen = world.watch(), ++moves) {
    REQUIRE(moves < 400);
    if (moves == 3) {
      world.cluster.kill_and_wipe(world.owner);
      await_event(spectator, "engine.timeout", world.watch()["seq"].as<std::int64_t>());
      followers.at("ada").next();
      followers.at("ada").resume(
          world.cluster.connect(world.cluster.others(world.owner).back(), "ada"));
    }
    if (moves == 2 || moves == 5) {
      for (const auto& [user, follower] : followers) try_every_read(world, user, received);
    }
    // The timer may take the turn away first.
    const std::string user = seen["match"]["current"].as<std::string>();
    const Value move = must(world.call(user, "world.get"))["legal_moves"][std::size_t{0}];
    if (!move.is_null()) std::ignore = world.command(user, move["command"], move["input"]);
  }
  REQUIRE(moves > 5);
  follow_to_the_end(spectator);
  for (auto& [user, follower] : followers) {
    follow_to_the_end(follower);
    Value view = must(world.call(user, "world.get", {{"spectate", user == "eve"}}));
    view.as<Map>().erase("seq");
    REQUIRE(follower.view() == view);
    REQUIRE(events_named(follower, "played") == events_named(spectator, "played"));
    for (const Value& frame : follower.frames())
      received[user].emplace_back(frame["seq"].as<std::int64_t>(), frame);
  }
  require_no_leak(received, spectator);
}

TEST_CASE(
    "the arena goes on from the tick that was seen and takes no input twice though its owner "
    "dies") {
  ExampleWorld world("arena", {{"min = 5", "min = 1"}});
  must(world.call("ada", "world.create", {{"config", Map{{"goal", 1}}}}));
  REQUIRE(must(world.call("ada", "world.join"))["timestep"]["step_ms"] == 1000.0 / 60);
  must(world.call("bob", "world.join"));
  const Value target = world.watch()["state"]["ships"]["bob"];
  Follower ada = world.follow("ada");
  client::Client pad = world.cluster.connect(world.via, "ada", client::Encoding::msgpack);

  // Each send starts far behind what has been acknowledged, so most frames are repeats.
  std::int64_t tick = 0;
  std::int64_t consumed = 0;
  bool is_killed = false;
  while (ada.view()["result"].is_null()) {
    const Value& frame = ada.next();
    if (frame["event"] == "event") continue;
    REQUIRE(frame["tick"].as<std::int64_t>() >=
            std::exchange(tick, frame["tick"].as<std::int64_t>()));
    REQUIRE(frame["consumed"].as<std::int64_t>() >= consumed);
    consumed = frame["consumed"].as<std::int64_t>();
    REQUIRE(frame["consumed_seq"] == consumed);
    REQUIRE(ada.view()["player"]["moves"] == consumed);
    REQUIRE(consumed < 5000);
    const Value& ship = ada.view()["state"]["ships"]["ada"];
    const double dx = *target["x"].number() - *ship["x"].number();
    const double dy = *target["y"].number() - *ship["y"].number();
    const double pull = std::hypot(dx, dy) > 500 ? 1.0 / 500 : 0;
    const Map input{
        {"dx", dx * pull}, {"dy", dy * pull}, {"aim", std::atan2(dy, dx)}, {"fire", consumed > 90}};
    Array frames;
    for (std::int64_t seq = std::max<std::int64_t>(1, consumed - 30); seq <= consumed + 20; ++seq) {
      frames.emplace_back(Map{{"seq", seq}, {"input", input}, {"render_time", frame["time"]}});
    }
    must(pad.call("input.send", {{"world", "w"}, {"frames", frames}}, patience));
    if (consumed > 30 && !std::exchange(is_killed, true)) world.cluster.kill_and_wipe(world.owner);
  }
  REQUIRE(ada.column("snapshot", "tick").size() >= 2);
  REQUIRE(ada.view()["result"] == json(R"({"winner": "ada"})"));
  REQUIRE(must(pad.call("world.clock", {{"world", "w"}}))["now"].number() >=
          ada.column("patch", "time").back().number());
}

}  // namespace tenure::testing
