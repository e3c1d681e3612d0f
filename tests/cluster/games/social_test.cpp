// Presence, chat and feeds, on real processes.
#include "tests/cluster/harness/cluster.hpp"
#include "tests/cluster/harness/expect.hpp"
#include "tests/support/printing.hpp"

namespace tenure::testing {
namespace {

constexpr std::string_view plaza_game = R"(return {
  id = "plaza",
  feeds = { "built", utf8.char(0x1F3E0):rep(256) },
  presence = {
    radius = 10,
    max_speed = 1e9,
    reads = { "homes" },
    kinds = { owner = { max_vertical_offset = 50 } },
    kind = function(world, user) return world.state.homes[user] and "owner" or nil end,
    spawn = function(world, user) return world.state.homes[user] end,
    residents = function(world)
      local cats = {}
      for user, home in pairs(world.state.homes) do
        cats[#cats + 1] = { id = user .. "'s cat", owner = user, pose = home }
      end
      return cats
    end,
  },
  chat = {
    reads = { "muted" },
    filter = function(world, user, channel, body)
      if world.state.muted == user then return world:refuse("muted") end
      if body == "crash" then error("a bug") end
      if body == "darn" then return "****" end
    end,
  },
  init = function(world) world.state.homes = {} end,
  commands = {
    settle = function(world, user, home) world.state.homes[user] = home end,
    mute = function(world, _, input) world.state.muted = input.user end,
  },
})";

// A member of the world "w", which is in each of its requests.
class Visitor {
 public:
  Visitor(const Cluster& cluster, const NodeName& via, const UserId& user)
      : client_(cluster.connect(via, user, client::Encoding::msgpack)) {
    ok("world.join", {{"game", "plaza"}});
  }

  Result<Value> call(std::string_view op, Map fields = {}) {
    fields.emplace("world", "w");
    return client_.call(op, std::move(fields), patience);
  }
  Value ok(std::string_view op, Map fields = {}) { return must(call(op, std::move(fields))); }
  Code refusal(std::string_view op, Map fields = {}) {
    return error_of(call(op, std::move(fields))).code;
  }
  void post(std::string_view op, Map fields) {
    fields.emplace("world", "w");
    must(client_.send(op, std::move(fields)));
  }
  Value next() { return must(client_.receive(patience)); }
  bool has_mail() { return client_.receive(Millis{300}).ok(); }

  // A sync in the same millisecond as the one before may not move at all.
  void walk(double x) {
    wait_until("the move is allowed", [&] {
      return ok("presence.sync", {{"pose", Map{{"x", x}, {"z", 0}}}})["pose"]["x"] == x;
    });
  }
  Value say(const std::string& body, const std::string& channel = "all") {
    return ok("chat.send", {{"channel", channel}, {"body", body}});
  }

  // Reads presence frames until they show these users at these `x`.
  void await_view(std::string_view expected) {
    while (view() != json(expected)) {
      const Value frame = next();
      CAPTURE(expected, frame);
      const auto list = [&](const char* key) {
        return frame[key].is_null() ? Array() : frame[key].as<Array>();
      };
      REQUIRE(frame["event"] != "closed");
      if (frame["event"] == "snapshot") shown_.clear();
      for (const Value& id : list("left")) REQUIRE(shown_.erase(to_json(id)) == 1);
      for (const Value& row : list("rows"))
        shown_[to_json(row["id"])] = {row["user"], row["pose"]["x"]};
      for (const Value& move : list("moved")) {
        shown_.at(to_json(move.as<Array>()[0])).second = move[1];
      }
    }
  }

  // Reads pushes up to item `last`, each of which must follow the one before.
  Array await_items(const std::string& field, std::int64_t after, std::int64_t last) {
    Array items;
    while (after < last) {
      const Value frame = next();
      CAPTURE(frame["event"], frame["missed"]);
      REQUIRE((frame["event"] == field && frame["missed"].is_null()));
      for (const Value& item : frame[field].as<Array>()) {
        REQUIRE(item["seq"] == Value(++after));
        items.push_back(item);
      }
    }
    return items;
  }

 private:
  Value view() const {
    Map places;
    for (const auto& [id, row] : shown_) {
      places[row.first.as<std::string>()] = static_cast<int>(row.second.number().value());
    }
    return places;
  }

  client::Client client_;
  std::map<std::string, std::pair<Value, Value>> shown_;
};

struct Plaza : Cluster {
  explicit Plaza(std::size_t nodes, Settings settings = {})
      : Cluster({nodes, std::move(settings)}) {
    folder().write("games/plaza.lua", plaza_game);
    start();
    must(call("a", "ada", "world.create", {{"game", "plaza"}, {"world", "w"}}));
  }

  void restart() {
    kill_all();
    start();
  }
};

std::string seqs_in(const Value& items) {
  Array numbers;
  for (const Value& item : items.as<Array>()) numbers.push_back(item["seq"]);
  return to_json(numbers);
}

Map in_channel(Map fields = {}) {
  fields.emplace("channel", "all");
  return fields;
}

}  // namespace

TEST_CASE("subscribers of chat and feeds and presence carry on across a killed owner") {
  Plaza plaza(3);
  const NodeName owner = plaza.owner_of("w");
  const std::vector<NodeName> others = plaza.others(owner);
  Visitor sender(plaza, others[0], "ada");
  Visitor walker(plaza, others[0], "cy");
  Visitor reader(plaza, others[1], "bob");
  Visitor follower(plaza, others[1], "bob");
  Visitor watcher(plaza, others[1], "bob");
  reader.ok("chat.subscribe", in_channel());
  follower.ok("feed.subscribe", {{"action", "built"}});
  watcher.ok("presence.subscribe");
  watcher.walk(0);
  walker.walk(1);
  watcher.await_view(R"({"bob": 0, "cy": 1})");
  walker.ok("feed.post", {{"action", "built"}, {"entry", "hut"}});

  constexpr int messages = 600;
  const auto send_from = [&](int first, int count) {
    for (int n = first; n < first + count; ++n) {
      sender.post("chat.send", in_channel({{"body", std::to_string(n)}}));
    }
  };
  send_from(1, 100);
  Array heard = reader.await_items("messages", 0, 100);
  send_from(101, 400);
  plaza.kill(owner);
  send_from(501, 100);
  for (const Value& item : reader.await_items("messages", 100, messages)) heard.push_back(item);
  for (int n = 1; n <= messages; ++n) REQUIRE(heard[n - 1]["body"] == Value(std::to_string(n)));
  CHECK_FALSE(reader.has_mail());

  walker.ok("feed.post", {{"action", "built"}, {"entry", "wall"}});
  CHECK(follower.await_items("entries", 0, 2)[1]["entry"] == "wall");
  walker.walk(2);
  watcher.await_view(R"({"bob": 0, "cy": 2})");
  walker.ok("presence.leave");
  watcher.await_view(R"({"bob": 0})");
}

TEST_CASE("presence frames follow interest and sessions and the world's roster") {
  Plaza plaza(1);
  Visitor ada(plaza, "a", "ada");
  Visitor bob(plaza, "a", "bob");
  Visitor eve(plaza, "a", "eve");
  bob.walk(10);
  eve.walk(100);
  CHECK(ada.ok("presence.subscribe")["tick"] == 50);
  ada.await_view(R"({"bob": 10, "eve": 100})");
  ada.walk(0);
  ada.await_view(R"({"ada": 0, "bob": 10})");

  eve.walk(50);
  bob.walk(10);
  bob.ok("presence.sync");
  CHECK_FALSE(ada.has_mail());
  eve.walk(-4);
  bob.walk(11);
  ada.await_view(R"({"ada": 0, "eve": -4})");
  eve.ok("presence.sync", {{"session", "phone"}});
  ada.await_view(R"({"ada": 0, "eve": 0})");
  eve.ok("world.leave");
  ada.await_view(R"({"ada": 0})");
}

TEST_CASE("a slow client gets the newest poses in place of those it could not take") {
  Plaza plaza(1, {{"presence.tick", R"("1ms")"}});
  Visitor slow(plaza, "a", "ada");
  Visitor bob(plaza, "a", "bob");
  for (Visitor* visitor : {&slow, &bob}) {
    visitor->ok("presence.subscribe");
    REQUIRE(visitor->next()["event"] == "snapshot");
  }
  // Frames of 16 KB, and far more of them than the sockets and `unsent_bytes` hold.
  constexpr int frames = 1000;
  for (int n = 0; n < frames; ++n) {
    bob.ok("presence.sync", {{"appearance", Map{{std::string(16000, 'a'), n}}}});
    bob.next();
  }
  bob.walk(7);
  // The kernel may take more in mid-flood, so the last move need not come in the first snapshot.
  int received = 0;
  int snapshots = 0;
  for (bool arrived = false; !arrived; ++received) {
    const Value frame = slow.next();
    snapshots += frame["event"] == "snapshot" ? 1 : 0;
    arrived = frame["rows"][0]["pose"]["x"].number() == 7 || frame["moved"][0][1].number() == 7;
  }
  CHECK(received < frames);
  CHECK(snapshots > 0);
}

TEST_CASE("a silent user leaves the frames and later the lane") {
  Plaza plaza(1, {{"presence.fresh_window", R"("1s")"}, {"presence.idle_cutoff", R"("1s")"}});
  Visitor ada(plaza, "a", "ada");
  Visitor bob(plaza, "a", "bob");
  ada.ok("presence.subscribe");
  CHECK(ada.next()["rows"] == json("[]"));
  bob.walk(5);
  ada.await_view(R"({"bob": 5})");
  ada.await_view("{}");
  // Each keep-alive starts the wait again, so the waits grow.
  Millis wait{750};
  wait_until("bob starts at the spawn again", [&] {
    std::this_thread::sleep_for(wait *= 2);
    return bob.ok("presence.sync")["pose"]["x"] == 0.0;
  });
}

TEST_CASE("leaving a world closes subscriptions to its idle lane and channels and feeds") {
  Plaza plaza(1);
  Visitor ada(plaza, "a", "ada");
  Visitor bob(plaza, "a", "bob");
  const std::vector<std::string> operations{"presence.subscribe", "chat.subscribe",
                                            "feed.subscribe"};
  const Map fields = in_channel({{"action", "built"}});
  for (const std::string& op : operations) {
    ada.ok(op, fields);
    CHECK(ada.next()["event"] != "closed");
  }
  ada.ok("world.leave");
  for (const std::string& op : operations) {
    const Value push = ada.next();
    CHECK(push["event"] == "closed");
    CHECK(push["code"] == "not_member");
    CHECK(ada.refusal(op, fields) == Code::not_member);
  }
  CHECK(ada.refusal("chat.send", in_channel({{"body", " "}})) == Code::not_member);
  CHECK(ada.refusal("presence.residents") == Code::not_member);
  ada.ok("world.join", {{"game", "plaza"}});
  bob.say("hello");
  bob.walk(1);
  CHECK_FALSE(ada.has_mail());
}

TEST_CASE("hooks read the world's state as committed also after a restart") {
  Plaza plaza(1);
  {
    Visitor ada(plaza, "a", "ada");
    CHECK(ada.ok("presence.residents")["residents"] == json("[]"));
    ada.ok("world.command", {{"command", "settle"}, {"input", json(R"({"x": 7, "z": 8})")}});
    CHECK(ada.ok("presence.residents")["residents"][0]["dormant"] == true);
    CHECK(ada.say("darn")["body"] == "****");
    CHECK(ada.refusal("chat.send", in_channel({{"body", "crash"}})) == Code::script_error);
    ada.ok("world.command", {{"command", "mute"}, {"input", Map{{"user", "ada"}}}});
  }
  if (GENERATE(false, true)) plaza.restart();
  // These reach the lane and the channel alone.
  const auto ask = [&](std::string_view op, Map fields = {}) {
    fields.emplace("world", "w");
    return plaza.call("a", "ada", op, fields);
  };
  CHECK(error_of(ask("chat.send", in_channel({{"body", "hi"}}))).reason == "muted");
  const Value history = must(ask("chat.history", in_channel()))["messages"];
  CHECK(seqs_in(history) == "[1]");
  CHECK(history[0]["body"] == "****");
  const Value synced = must(ask("presence.sync"));
  CHECK(synced["kind"] == "owner");
  CHECK(synced["pose"]["x"] == 7.0);
  CHECK(must(ask("presence.residents"))["residents"][0]["dormant"] == false);
}

TEST_CASE("chat keeps its retention and says what a late subscriber has missed") {
  Plaza plaza(1, {{"chat.history_limit", "3"}, {"chat.retention", "1500"}});
  Visitor ada(plaza, "a", "ada");
  for (int batch = 0; batch < 5; ++batch) {
    for (int n = 0; n < 500; ++n) ada.post("chat.send", in_channel({{"body", "hi"}}));
    for (int n = 0; n < 500; ++n) must(client::result_of(ada.next()));
  }
  plaza.restart();
  Visitor bob(plaza, "a", "bob");
  const auto page = [&](Map fields) {
    return bob.ok("chat.history", in_channel(std::move(fields)));
  };
  CHECK(seqs_in(page({})["messages"]) == "[2498,2499,2500]");
  CHECK(seqs_in(page({{"before", 1003}})["messages"]) == "[1001,1002]");
  CHECK(page({{"before", 1003}})["more"] == false);
  CHECK(page({{"since", 10}})["missed"] == 990);
  CHECK(bob.refusal("chat.subscribe", in_channel({{"since", 2501}})) == Code::bad_request);

  CHECK(bob.ok("chat.subscribe", in_channel({{"since", 10}}))["seq"] == 2500);
  bob.say("while catching up");
  const Value first = bob.next();
  CHECK(first["missed"] == 990);
  CHECK(first["messages"][0]["seq"] == 1001);
  bob.await_items("messages", 1000 + std::ssize(first["messages"].as<Array>()), 2501);
  bob.say("live");
  CHECK(bob.await_items("messages", 2501, 2502)[0]["body"] == "live");
}

TEST_CASE("a world's channels share a rate limit and a bound on their number") {
  Plaza plaza(1, {{"chat.min_interval", R"("600s")"}, {"chat.max_channels", "2"}});
  const auto send = [&](const UserId& user, const std::string& channel, const char* body = "hi") {
    must(plaza.call("a", user, "world.join", {{"game", "plaza"}, {"world", "w"}}));
    return plaza.call("a", user, "chat.send",
                      {{"world", "w"}, {"channel", channel}, {"body", body}});
  };
  CHECK(error_of(send("ada", "refused", "crash")).code == Code::script_error);
  must(send("ada", "a"));
  CHECK(error_of(send("ada", "b")).code == Code::too_fast);
  must(send("bob", "a longer name"));
  if (GENERATE(false, true)) plaza.restart();
  CHECK(error_of(send("ada", "a")).code == Code::too_fast);
  CHECK(error_of(send("eve", "c")).code == Code::too_large);
  CHECK(must(send("eve", "a"))["seq"] == 2);
}

TEST_CASE("a feed keeps the newest 20 entries of an action that the game lists") {
  Plaza plaza(1);
  Visitor ada(plaza, "a", "ada");
  CHECK(ada.refusal("feed.post", {{"action", "sold"}, {"entry", 1}}) == Code::forbidden);
  CHECK(ada.ok("feed.list", {{"action", "sold"}})["entries"] == json("[]"));
  std::string longest_action;
  for (int n = 0; n < 256; ++n) longest_action += "\U0001F3E0";
  ada.ok("feed.post", {{"action", longest_action}, {"entry", 1}});
  const std::string largest(65533, 'a');
  CHECK(ada.refusal("feed.post", {{"action", "built"}, {"entry", largest + "a"}}) ==
        Code::too_large);
  for (int n = 1; n <= 23; ++n) {
    CHECK(ada.ok("feed.post", {{"action", "built"}, {"entry", largest}})["seq"] == n);
  }
  plaza.restart();
  Visitor bob(plaza, "a", "bob");
  const Value entries = bob.ok("feed.list", {{"action", "built"}})["entries"];
  REQUIRE(entries.as<Array>().size() == 20);
  CHECK(entries[0]["seq"] == 4);
  CHECK(entries[0]["user"] == "ada");
  CHECK((entries[19]["entry"] == largest));
  bob.ok("feed.subscribe", {{"action", "built"}, {"since", 3}});
  CHECK(bob.await_items("entries", 3, 23).size() == 20);
}

}  // namespace tenure::testing
