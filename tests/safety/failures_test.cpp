// What a step has sent or scheduled takes effect, comes back, or waits in admin.failures.
#include <random>

#include "tests/safety/scene.hpp"

namespace tenure::testing {
namespace {

const std::string purse_game = R"(local function deep(world) error("the hook is broken") end
return {
  id = "purse",
  init = function(world) world.state = { gold = 1000, back = array() } end,
  on_message = function(world, from, name, data, game)
    if name == "refuse" then return world:refuse("not_wanted") end
    if name == "throw" then deep(world) end
    if name == "lot" then world:wake_at(world:now() + 3600000, "lot") end
    world.state.gold = world.state.gold + data.gold
    world.state.from = from .. " of " .. game
  end,
  on_undelivered = function(world, to, name, data, reason)
    world.state.gold = world.state.gold + data.gold
    if data.lost then deep(world) end
    world.state.back = array(to, name, reason)
  end,
  on_wake = function(world, name)
    if name == "bad" then deep(world) end -- broken
    world.state.woken = (world.state.woken or 0) + 1
  end,
  on_leave = function(world, user) if user == "eve" then deep(world) end end,
  commands = {
    send = function(world, user, input)
      for _ = 1, input.times or 1 do
        world.state.gold = world.state.gold - input.gold
        world:send(input.to, input.name or "gift", input)
      end
    end,
    wake = function(world, user, input) world:wake_at(0, input.name) end,
    throw = function(world) print({ 1, "two", deep = { ok = true } }, world.state); deep(world) end,
    look = function(world) return world.state.gold end,
  },
})";

const std::string hookless_game = R"(return {
  id = "hookless",
  commands = { send = function(world, user, input) world:send(input.to, "gift", input) end },
})";

std::int64_t gold_in(const Scene& scene, const std::string& world) {
  return scene.inspect(world)["state"]["gold"].as<std::int64_t>();
}

}  // namespace

TEST_CASE("a message that is not taken comes back once with the reason") {
  const Scene scene({{"purse", purse_game}, {"hookless", hookless_game}});
  scene.create("purse", "town");
  scene.create("purse", "shop");
  scene.create("hookless", "deaf");
  for (const auto& [to, name, reason] :
       {std::array<std::string, 3>{"shpo", "gift", "world_not_found"},
        {"shop", "refuse", "not_wanted"},
        {"shop", "throw", "script_error"},
        {"deaf", "gift", "script_error"}}) {
    must(scene.run("town", "send", Map{{"to", to}, {"name", name}, {"gold", 30}}));
    const Value back = Array{to, name, reason};
    wait_until("it is back", [&] { return scene.inspect("town")["state"]["back"] == back; });
    CHECK(gold_in(scene, "town") == 1000);
  }
  must(scene.run("town", "send", Map{{"to", "shop"}, {"gold", 5}}));
  wait_until("the gift has come", [&] { return gold_in(scene, "shop") == 1005; });
  CHECK(scene.inspect("shop")["state"]["from"] == "town of purse");
  CHECK(scene.failures().empty());
}

TEST_CASE("lots past the receiver's limit of wakes come back") {
  const Scene scene({{"purse", purse_game}});
  scene.create("purse", "town");
  scene.create("purse", "auction");
  for (int i = 0; i < 11; ++i) {
    must(
        scene.run("town", "send", fields(R"({"to":"auction","name":"lot","gold":1,"times":100})")));
  }
  wait_until("the lots are somewhere",
             [&] { return gold_in(scene, "town") + gold_in(scene, "auction") == 2000; });
  CHECK(gold_in(scene, "auction") == 1000 + 1024);
}

TEST_CASE("a message that its sender does not take back waits to be retried or discarded") {
  Scene scene({{"purse", purse_game}, {"hookless", hookless_game}});
  scene.create("hookless", "a/b");
  scene.create("purse", "town");
  must(scene.run("a/b", "send", Map{{"to", "later"}, {"gold", 30}}));
  must(scene.run("town", "send", Map{{"to", "never"}, {"gold", 7}, {"lost", true}}));
  scene.await_failures(2);
  scene.cluster.kill_all();
  scene.cluster.start();
  must(scene.admin("admin.delete", {{"world", "a/b"}}));

  const Array failures = scene.await_failures(2);
  CHECK(failures[0]["world"] == "a/b");
  CHECK(failures[0]["kind"] == "message");
  CHECK(failures[0]["name"] == "gift");
  CHECK(failures[0]["data"]["gold"] == 30);
  CHECK_THAT(failures[0]["error"].as<std::string>(),
             Contains("later") && Contains("on_undelivered"));
  CHECK_THAT(failures[1]["traceback"].as<std::string>(), Contains("purse.lua:1 in deep"));
  CHECK(scene.failures({{"world", "town"}}) == Array(1, failures[1]));
  CHECK_THAT(output_of(with_config(scene.cluster, {"failures"})), Contains("\"never\""));
  CHECK(error_of(scene.as("ada", "admin.failures", {})).code == Code::forbidden);

  scene.create("purse", "later");
  output_of(
      with_config(scene.cluster, {"failures", "--retry", failures[0]["id"].as<std::string>()}));
  wait_until("the gift has come", [&] { return gold_in(scene, "later") == 1030; });
  CHECK(error_of(scene.admin("admin.retry", {{"id", failures[0]["id"]}})).code ==
        Code::bad_request);
  must(scene.admin("admin.discard", {{"id", failures[1]["id"]}}));
  CHECK(scene.failures().empty());
  for (const char* id : {"", "town", "/1", "town/-1", "town/1x", "town/99999999999999999999"}) {
    CHECK(error_of(scene.admin("admin.retry", {{"id", id}})).code == Code::bad_request);
  }
}

TEST_CASE("a wake or a leave that fails waits and can be retried after a deploy") {
  const Scene scene({{"purse", purse_game}});
  scene.create("purse", "town");
  must(scene.run("town", "wake", Map{{"name", "bad"}}));
  for (int i = 0; i < 3; ++i) {
    must(scene.join("eve", "purse", "town"));
    must(scene.as("eve", "world.leave", {{"world", "town"}}));
  }
  const Array failures = scene.await_failures(4);
  CHECK(failures[0]["kind"] == "wake");
  CHECK(failures[1]["kind"] == "leave");
  CHECK(failures[1]["name"] == "eve");
  CHECK(failures[3]["by"] == "eve");

  CHECK(error_of(scene.admin("admin.retry", {{"id", failures[0]["id"]}})).code ==
        Code::script_error);
  CHECK(scene.failures() == failures);
  must(scene.deploy(edited(purse_game, R"(error("the hook is broken"))", "")));
  for (const Value& failure : failures) {
    wait_until("the deploy has arrived",
               [&] { return scene.admin("admin.retry", {{"id", failure["id"]}}).ok(); });
  }
  CHECK(scene.inspect("town")["state"]["woken"] == 1);
  CHECK(scene.failures().empty());
}

TEST_CASE("each failed leave is retried with the map that it failed with") {
  const std::string table = std::string(R"(return {
    id = "table", save = ")") +
                            GENERATE("none", "player") + R"(",
    init = function(world) world.state.paid = 0 end,
    on_join = function(world, user)
      world.state.rounds = (world.state.rounds or 0) + 1
      world.players[user].stake = 10 * world.state.rounds
    end,
    on_leave = function(world, user)
      error("broken")
      world.state.paid = world.state.paid + world.players[user].stake
      world.players[user].stake = 0
    end,
  })";
  const Scene scene({{"table", table}});
  scene.create("table", "w");
  for (int i = 0; i < 3; ++i) {
    must(scene.join("ada", "table", "w"));
    must(scene.as("ada", "world.leave", {{"world", "w"}}));
  }
  const Value players = scene.inspect("w")["players"];
  must(scene.deploy(edited(table, R"(error("broken"))", "")));
  for (const Value& failure : scene.await_failures(3)) {
    if (failure["data"]["stake"] == 30) CHECK(scene.inspect("w")["players"] == players);
    wait_until("the deploy has arrived",
               [&] { return scene.admin("admin.retry", {{"id", failure["id"]}}).ok(); });
  }
  CHECK(scene.inspect("w")["state"]["paid"] == 60);
}

TEST_CASE("one user's failures stop their own sends and joins and nobody else's") {
  const Scene scene({{"hookless", hookless_game}}, {{"limits.failure_bytes", R"("1MiB")"}});
  open_world(scene.cluster, "w", {"eve", "bo"}, "hookless");
  const auto mail = [](std::size_t bytes) {
    const Map input{{"to", "nowhere"}, {"text", std::string(bytes, 'x')}};
    return Map{{"world", "w"}, {"command", "send"}, {"input", input}};
  };
  // All are on their way before the first comes back.
  auto eve = scene.cluster.connect("a", "eve");
  for (int i = 0; i < 8; ++i) must(eve.send("world.command", mail(300'000)));
  std::size_t sent = 0;
  for (int i = 0; i < 8; ++i) sent += client::result_of(must(eve.receive(patience))) ? 1 : 0;
  scene.await_failures(sent);
  CHECK(error_of(scene.as("eve", "world.command", mail(1))).code == Code::overloaded);
  CHECK(error_of(scene.join("eve", "hookless", "w")).code == Code::overloaded);
  must(scene.as("bo", "world.command", mail(1)));

  for (const Value& failure : scene.await_failures(sent + 1)) {
    if (failure["by"] == "eve") must(scene.admin("admin.discard", {{"id", failure["id"]}}));
  }
  must(scene.as("eve", "world.command", mail(1)));
}

TEST_CASE("a world with too many failures is refused more sends and still serves") {
  const Scene scene({{"purse", purse_game}}, {{"limits.failure_bytes", R"("32KiB")"}});
  scene.create("purse", "town");
  scene.create("purse", "other");
  const Map doomed = fields(R"({"to":"nowhere","gold":1,"lost":true,"times":50})");
  std::size_t sent = 0;
  for (; scene.run("town", "send", doomed).ok(); scene.await_failures(sent)) {
    REQUIRE((sent += 50) < 1000);
  }
  CHECK(sent > 100);
  CHECK(error_of(scene.run("town", "send", doomed)).code == Code::overloaded);
  CHECK(error_of(scene.run("town", "wake", Map{{"name", "x"}})).code == Code::overloaded);
  CHECK(must(scene.run("town", "look"))["value"] == 1000 - sent);
  must(scene.run("other", "send", doomed));

  scene.await_failures(sent + 50);
  for (const Value& failure : scene.failures({{"world", "town"}})) {
    must(scene.admin("admin.discard", {{"id", failure["id"]}}));
  }
  must(scene.run("town", "send", doomed));
}

TEST_CASE("each script failure is counted and the log has a few with their tracebacks") {
  const Scene scene({{"purse", purse_game}});
  scene.create("purse", "town");
  for (int i = 0; i < 20; ++i)
    CHECK(error_of(scene.run("town", "throw")).code == Code::script_error);
  must(scene.run("town", "send", Map{{"to", "town"}, {"name", "throw"}, {"gold", 1}}));
  wait_until("it is back", [&] { return gold_in(scene, "town") == 1000; });

  const Value report = must(scene.admin("admin.metrics"));
  CHECK(report["metrics"]["tenure_script_failures_total"]["series"] == json(R"([
    {"labels": {"game": "purse", "hook": "on_message"}, "value": 1},
    {"labels": {"game": "purse", "hook": "throw"}, "value": 20}])"));
  CHECK(report["script_errors"][1]["traceback"] == "purse.lua:1 in deep\npurse.lua:30");
  wait_until("both are logged", [&] {
    return scene.cluster.log("a").find(R"("on_message" of the game)") != std::string::npos;
  });
  const std::string log = scene.cluster.log("a");
  CHECK_THAT(log, Contains("traceback: purse.lua:1 in deep < purse.lua:30"));
  CHECK_THAT(log, Contains(R"({1, "two", deep = {ok = true}} {back = {}, gold = 1000})"));
  std::size_t lines = 0;
  for (std::size_t at = 0; (at = log.find("traceback", at + 1)) != std::string::npos;) ++lines;
  CHECK(lines < 10);
}

TEST_CASE("gold is neither made nor lost while messages fail and nodes die") {
  Scene scene({{"purse", purse_game}}, {}, 3);
  constexpr std::int64_t worlds = 9;
  const auto named = [](auto number) { return "p" + std::to_string(number); };
  for (int i = 0; i < worlds; ++i) scene.create("purse", named(i));
  std::mt19937 random(1);
  int keys = 0;
  const auto insist_on = [&](std::string_view op, Map request) {
    request.emplace("key", std::to_string(++keys));
    Result<Value> result;
    wait_until("a request has an outcome", [&] {
      result = scene.cluster.admin(NodeName(1, static_cast<char>('a' + random() % 3)), op, request);
      return !is_unknown_outcome(result);
    });
    must(result);
  };
  const auto send_some = [&] {
    for (int i = 0; i < 25; ++i) {
      const Map input{{"to", named(random() % (worlds + 2))},
                      {"name", std::array{"gift", "refuse", "throw"}[random() % 3]},
                      {"gold", 1 + random() % 9},
                      {"lost", random() % 3 == 0},
                      {"times", 1 + random() % 20}};
      insist_on("admin.command",
                {{"world", named(random() % worlds)}, {"command", "send"}, {"input", input}});
    }
  };
  // What is on its way is in neither place, so the sum counts once two readings agree.
  const auto require_all_gold = [&] {
    Array last;
    wait_until("all the gold is held or listed", [&] {
      Array now = scene.failures();
      std::int64_t sum = 0;
      for (const Value& failure : now) sum += failure["data"]["gold"].as<std::int64_t>();
      for (int i = 0; i < worlds; ++i)
        sum += now.emplace_back(gold_in(scene, named(i))).as<std::int64_t>();
      return std::exchange(last, now) == now && sum == 1000 * worlds;
    });
  };

  for (const NodeName victim : {"b", "a", "c"}) {
    send_some();
    victim == "a" ? scene.cluster.kill_and_wipe(victim) : scene.cluster.kill(victim);
    send_some();
    scene.cluster.start();
    require_all_gold();
  }
  const Array failures = scene.failures();
  REQUIRE(failures.size() > 100);
  scene.create("purse", named(worlds));
  must(scene.admin("admin.delete", {{"world", named(worlds)}}));
  for (std::size_t i = 0; i < 60; ++i) {
    insist_on("admin.retry", {{"id", failures[i]["id"]}});
    if (i == 30) scene.cluster.kill("b");
  }
  scene.cluster.kill_all();
  scene.cluster.start();
  require_all_gold();
  CHECK(scene.failures().size() == failures.size());
}

}  // namespace tenure::testing
