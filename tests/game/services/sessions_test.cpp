// Sessions, held seats, the index of a user's sessions and the relay's limits.
#include "game/services/sessions/session_table.hpp"

#include "game/services/sessions/relay.hpp"
#include "game/services/sessions/session_index.hpp"
#include "game/world/seats.hpp"
#include "tests/game/puppet.hpp"

namespace tenure::game {
namespace {

using Unique = SessionRules::Unique;
using ConnectionIds = std::vector<std::string>;

// The session of "ada". The token of connection "c" is "c-token".
struct OneSession {
  OneSession() { table.add("ada", {"s", 500}); }

  Result<ConnectionIds> connect(const std::string& id, std::optional<std::string> token = {},
                                bool renewed = false) {
    const ConnectRequest request{"ada", id, std::move(token), renewed};
    Result<ConnectionIds> replaced = table.check(request, unique);
    if (replaced) CHECK(table.attach(request, *replaced, id + "-token") == id + "-token");
    return replaced;
  }

  Unique unique = Unique::off;
  SessionTable table;
};

// A world of two slots that "ada" and "bob" are in.
struct HeldWorld : StoredWorld {
  explicit HeldWorld(std::optional<Millis> window) : StoredWorld(Save::chunks, {}, 2) {
    SessionRules rules{.reconnect = window};
    if (window != Millis(0)) {
      rules.on_disconnect = [this](World& world, const UserId& user) { return heard(world, user); };
      rules.on_reconnect = rules.on_disconnect;
    }
    game.set_connections({.sessions = rules});
    join("ada");
    join("bob");
  }

  Status heard(World& world, const UserId& user) const {
    world.state()["away"].set(world.is_away(user));
    return fails ? Status(world.refuse("no")) : Status();
  }
  Value away() const { return must(model.view("ada"))["away"]; }

  bool fails = false;
};

}  // namespace

TEST_CASE_METHOD(OneSession, "a token takes over its connection and that one's close is ignored") {
  unique = GENERATE(Unique::off, Unique::reject, Unique::replace);
  CHECK(table.next_no_show() == SessionTable::Deadline{500, "ada"});
  CHECK(must(connect("old")).empty());
  CHECK(!table.next_no_show());
  CHECK(must(connect("new", "old-token")) == ConnectionIds{"old"});
  table.detach("ada", "old", 0);
  CHECK(!table.next_drop());
  CHECK(error_of(connect("old", {}, true)).code == Code::session_replaced);
}

TEST_CASE_METHOD(OneSession, "the policy decides about a second connection with no token") {
  must(connect("first"));
  unique = Unique::reject;
  CHECK(error_of(connect("second")).code == Code::session_exists);
  unique = Unique::replace;
  CHECK(error_of(connect("second", "spent")).code == Code::session_replaced);
  CHECK(must(connect("second")) == ConnectionIds{"first"});
  unique = Unique::reject;
  table.detach("ada", "second", 900);
  CHECK(must(connect("reloaded")) == ConnectionIds{"second"});
}

TEST_CASE_METHOD(OneSession, "a client that missed its token takes over by its instance") {
  unique = GENERATE(Unique::reject, Unique::replace);
  table.attach({"ada", "unheard", "spent", false, "tab", 2}, {}, "lost");
  const std::string row = pack(*table.find("ada"));
  table = {};
  table.add("ada", must(unpack<WorldSession>(row)));
  table.attach({"ada", "unheard", {}, true}, {}, "unused");
  const auto check = [&](const char* instance, std::int64_t attempt) {
    return table.check({"ada", "next", "spent", false, instance, attempt}, unique);
  };
  CHECK(must(check("tab", 3)) == ConnectionIds{"unheard"});
  CHECK(error_of(check("tab", 1)).code == Code::session_replaced);
  CHECK(error_of(check("other", 3)).code == Code::session_replaced);
  CHECK(error_of(check("", 3)).code == Code::session_replaced);
}

TEST_CASE_METHOD(OneSession, "postponing moves only the deadlines that are earlier") {
  table.postpone("ada", 600);
  CHECK(table.next_no_show() == SessionTable::Deadline{600, "ada"});
  must(connect("only"));
  table.postpone("ada", 700);
  CHECK(!table.next_drop());
  table.detach("ada", "only", 0);
  table.postpone("ada", 900);
  table.postpone("ada", 800);
  CHECK(table.next_drop() == SessionTable::Deadline{900, "ada"});
}

TEST_CASE_METHOD(OneSession, "a player is away only when the last of several connections drops") {
  for (std::size_t i = 0; i < max_connections_per_session; ++i) must(connect(std::to_string(i)));
  CHECK(must(connect("ninth")) == ConnectionIds{"0"});
  for (std::size_t i = 1; i < max_connections_per_session; ++i) {
    table.detach("ada", std::to_string(i), 10);
  }
  table.detach("ada", "ninth", 20);
  CHECK(!table.drop("ada", 10));
  CHECK(table.next_drop() == SessionTable::Deadline{20, "ada"});
  CHECK(table.drop("ada", 20));
  CHECK(!table.has_connections());
  CHECK(must(connect("ninth", {}, true)).empty());
  CHECK(table.has_connections());
}

TEST_CASE_METHOD(OneSession, "a restored connection drops unless it is renewed") {
  must(connect("kept"));
  const std::string row = pack(*table.find("ada"));
  table = {};
  table.add("ada", must(unpack<WorldSession>(row)), 700);
  CHECK(table.next_drop() == SessionTable::Deadline{700, "ada"});
  CHECK(table.attach({"ada", "kept", {}, true}, {}, "unused") == "kept-token");
  CHECK(!table.next_drop());
}

TEST_CASE("a held seat shows in the view and counts against the slots") {
  HeldWorld world(Millis(1000));
  CHECK(world.away() == Map{});
  world.keep(world.model.disconnect(world.game, "bob", 200));
  CHECK(!world.model.disconnect(world.game, "bob", 300).step);
  world.restart();
  CHECK(world.away() == json(R"({"bob": {"since": 200, "expires_at": 1200}})"));
  CHECK(world.model.tree()["state"]["away"] == Value(true));
  CHECK(error_of(world.model.join(world.game, "cy", "", 300)).code == Code::world_full);

  SECTION("until the player is back") {
    world.fails = GENERATE(false, true);
    const Outcome back = world.keep(world.model.reconnect(world.game, "bob", 400));
    CHECK(back.hook_error.has_value() == world.fails);
    CHECK(world.model.tree()["state"]["away"] == Value(world.fails));
  }
  SECTION("or has left") {
    world.leave("bob");
  }
  CHECK(world.away() == Map{});
}

TEST_CASE("a manual window has no end until the rules give it one") {
  HeldWorld world(std::nullopt);
  world.keep(world.model.disconnect(world.game, "bob", 100));
  CHECK(!next_seat_expiry(world.model.tree()));
  must(world.run([](World& rules) {
    rules.hold_seat("bob", 900);
    rules.release_seat("ada");
  }));
  CHECK(next_seat_expiry(world.model.tree()) == SessionTable::Deadline{900, "bob"});
  CHECK(!world.run([](World& rules) {
    rules.release_seat("bob");
    rules.refuse("no");
  }));
  CHECK(next_seat_expiry(world.model.tree()) == SessionTable::Deadline{900, "bob"});
}

TEST_CASE("with reconnection off a drop is a leave") {
  HeldWorld world(Millis(0));
  CHECK(world.model.disconnect(world.game, "bob", 200).step.value().command == "engine.leave");
  CHECK(!world.model.is_member("bob"));
}

TEST_CASE("reserved seats admit their holders in time and nobody else") {
  const Puppet game;
  WorldModel model;
  CreateOptions options{.id = {"w"}, .is_private = true};
  options.reserved = json(R"({"users": ["ada", "bob"], "expires_at": 1000})");
  must(model.create(game, options, 0, 1));
  CHECK(error_of(model.join(game, "cy", "", 10)).code == Code::world_private);
  must(model.join(game, "ada", "", 999));
  CHECK(error_of(model.join(game, "bob", "", 1000)).code == Code::session_expired);
  must(model.join(game, "ada", "", 2000));
}

TEST_CASE("the index refuses a session too many or replaces the oldest") {
  using Order = SessionOrder::Kind;
  using Orders = SessionIndex::Orders;
  SessionIndex index;
  index.begin({"other", "chess", "c", 1});
  CHECK(index.claim({"s1", "g", "w1"}, 2, false) == Orders{{Order::grant, "w1", "s1"}});
  CHECK(index.claim({"s2", "g", "w2"}, 2, false) == Orders{{Order::grant, "w2", "s2"}});
  CHECK(index.claim({"s3", "g", "w3"}, 2, false) == Orders{{Order::refuse, "w3", "s3", "w1"}});
  CHECK(index.list("g").empty());
  index.begin({"s1", "g", "w1", 5});
  CHECK(Value(index.list("g")) ==
        json(R"([{"session": "s1", "game": "g", "world": "w1", "joined_at": 5}])"));

  CHECK(index.claim({"s4", "g", "w4"}, 2, true) == Orders{{Order::evict, "w1", "s1"}});
  index = SessionIndex(must(unpack<std::vector<IndexedSession>>(pack(index.stored()))));
  CHECK(index.end("s1") == Orders{{Order::grant, "w4", "s4"}});
  CHECK(index.end("s1").empty());
  CHECK(index.list({}).size() == 1);
}

TEST_CASE("the index lists all of a user's sessions however many") {
  SessionIndex index;
  for (int i = 0; i < 1100; ++i) index.begin({std::to_string(i), "g", "w"});
  CHECK(index.list({}).size() == 1100);
}

TEST_CASE("the relay bounds the size and the rate of messages") {
  const RelayRules rules{.max_bytes = 4, .per_second = 2};
  CHECK(parse_relay_message(json(R"({"data": "abc"})"), rules).ok());
  CHECK(error_of(parse_relay_message(json(R"({"data": "abcd"})"), rules)).code == Code::too_large);
  CHECK(error_of(parse_relay_message(json(R"({"data": 1, "to": [1]})"), rules)).code ==
        Code::bad_request);
  RelayAllowance allowance;
  CHECK(allowance.spend(rules, 90000).ok());
  CHECK(allowance.spend(rules, 90000).ok());
  CHECK(error_of(allowance.spend(rules, 90499)).code == Code::too_fast);
  CHECK(allowance.spend(rules, 90500).ok());
  // The clock has gone back.
  CHECK(!allowance.spend(rules, 100));
  CHECK(allowance.spend(rules, 600).ok());
}

}  // namespace tenure::game
