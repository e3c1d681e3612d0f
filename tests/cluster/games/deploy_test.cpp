// Code that changes under live worlds: `tenure deploy`, `migrate`, and reloading in `tenure dev`.
#include <fstream>

#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "tests/cluster/follower.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;

// "add" adds the module's number to state.count. `keys` are on line 3.
std::string tally_source(const std::string& keys) {
  return "local step = require 'rules.step'\nreturn { id = 'tally',\n" + keys + R"(
    init = function(world) world.state.count = 0; world.state.log = array() end,
    on_wake = function(world) table.insert(world.state.log, 'woke ' .. step) end,
    commands = {
      add = function(world) world.state.count = world.state.count + step; return world.state.count end,
      later = { input = { ms = { type = 'integer', min = 0 } },
                run = function(world, _, input) world:wake_at(world:now() + input.ms, 'w') end },
    } })";
}

std::string migrating_to(int version, const std::string& also = "") {
  return "version = " + std::to_string(version) + ", migrate = function(world, from) " +
         "table.insert(world.state.log, 'from ' .. from) " + also + " end,";
}

// Gives the game's folder.
std::string write_tally(const TempDir& root, const std::string& parent, int step,
                        const std::string& keys = "") {
  root.write(parent + "/tally/rules/step.lua", "return " + std::to_string(step));
  return root.write(parent + "/tally/game.lua", tally_source(keys)).parent_path();
}

Words deploy_tally(const Cluster& cluster, int step, const std::string& keys = "") {
  return with_config(cluster, {"deploy", write_tally(cluster.folder(), "new", step, keys)});
}

Map tally_call(const std::string& world, const std::string& name = "add", Value input = Map{}) {
  return {{"world", world}, {"command", name}, {"input", std::move(input)}};
}

void open_world_of(const Cluster& cluster, const std::string& game, const std::string& world) {
  must(cluster.call("a", "ada", "world.create", {{"game", game}, {"world", world}}));
  must(cluster.call("a", "ada", "world.join", {{"game", game}, {"world", world}}));
}

Value add_to_tally(const Cluster& cluster, const NodeName& via, const std::string& world) {
  return must(cluster.call(via, "ada", "world.command", tally_call(world)))["value"];
}

void await_no_actors(const Cluster& cluster) {
  wait_until("every actor is evicted",
             [&] { return must(cluster.admin("a", "admin.status"))["active_actors"] == 0; });
}

// `tenure dev` on the folder "games".
struct DevNode {
  void start() {
    program.emplace(command({"dev", "--port", std::to_string(url.port)}), folder.path());
    wait_until("the node is ready", [&] { return answers(url, "/readyz"); });
  }
  // Makes a change, and waits for the line that it should log.
  void expect(const std::string& line, const std::function<void()>& change) {
    const std::size_t logged = program->errors().size();
    change();
    wait_until("the node logs " + line,
               [&] { return program->errors().find(line, logged) != std::string::npos; });
  }

  TempDir folder;
  client::Url url{"127.0.0.1", free_port()};
  std::optional<Program> program;
};

}  // namespace

TEST_CASE("a script is replaced in mid-match and then by a broken one") {
  Cluster cluster;
  write_tally(cluster.folder(), "games", 1);
  cluster.start();
  open_world_of(cluster, "tally", "w");
  const NodeName owner = cluster.owner_of("w");
  client::Client player = cluster.connect(cluster.others(owner)[0], "ada");
  Follower watcher(cluster.connect(cluster.others(owner)[1], "ada"), "world.subscribe",
                   {{"world", "w"}});
  const auto add = [&] { return must(player.call("world.command", tally_call("w"), patience)); };
  REQUIRE(add()["value"] == 1);

  CHECK_THAT(output_of(deploy_tally(cluster, 10, migrating_to(2))),
             Contains("tally version 2") && Contains("runs on a, b, c"));
  // With no request to the world.
  while (watcher.view()["state"]["log"] != json(R"(["from 1"])")) watcher.next();
  REQUIRE(add()["value"] == 11);
  CHECK_THAT(output_of(deploy_tally(cluster, 10, migrating_to(2))), Contains("already"));

  CHECK_THAT(failure_of(deploy_tally(cluster, 50, "version = = 3,")),
             Contains("new/tally/game.lua:3:"));
  CHECK_THAT(failure_of(deploy_tally(cluster, 50, "verison = 3,")),
             Contains("game.lua:3:") && Contains(R"(did you mean "version")"));
  CHECK_THAT(failure_of(deploy_tally(cluster, 50)), Contains("migrated to version 2"));
  REQUIRE(add()["value"] == 21);

  // Other code of the same version does not migrate.
  output_of(deploy_tally(cluster, 100, migrating_to(2)));
  watcher.reach(add()["seq"].as<std::int64_t>());
  REQUIRE(watcher.view()["state"] == json(R"({"count": 121, "log": ["from 1"]})"));
}

TEST_CASE("deployed code outlives kills and wipes and reaches a node that missed it") {
  Cluster cluster({.settings = {{"cluster.shards", "6"}}});
  write_tally(cluster.folder(), "games", 1);
  cluster.start();
  const Words worlds{"w1", "w2", "w3", "w4", "w5", "w6", "w7", "w8"};
  for (const std::string& world : worlds) open_world_of(cluster, "tally", world);
  const auto add_to_each = [&](const NodeName& via, int count) {
    for (const std::string& world : worlds) REQUIRE(add_to_tally(cluster, via, world) == count);
  };
  cluster.kill("c");
  CHECK_THAT(output_of(deploy_tally(cluster, 10, migrating_to(3))), Contains("runs on a, b ("));
  const Map extra{{"extra.lua", "return { id = 'extra' }"}};
  must(cluster.admin("a", "admin.deploy", {{"files", extra}}));
  add_to_each("a", 10);

  cluster.start();
  cluster.kill_and_wipe("a");
  add_to_each("c", 20);
  cluster.start();
  cluster.kill_and_wipe("b");
  add_to_each("a", 30);
  cluster.start();

  // Each folder still holds the first version.
  cluster.kill_all();
  for (const NodeName& name : cluster.names()) cluster.launch(name);
  wait_until("a gateway is up", [&] { return answers(cluster.url("b"), "/healthz"); });
  must(cluster.call("b", "ada", "world.join", {{"game", "extra"}}));
  add_to_each("b", 40);
  for (const std::string& world : worlds) {
    REQUIRE(state_of(cluster, "b", world)["log"] == json(R"(["from 1"])"));
  }
}

TEST_CASE("a failing migrate pauses a world and its timers until it is mended") {
  Cluster cluster({.nodes = 1, .settings = {{"timing.evict_after", R"("200ms")"}}});
  write_tally(cluster.folder(), "games", 1);
  cluster.start();
  for (const char* world : {"w", "asleep"}) open_world_of(cluster, "tally", world);
  add_to_tally(cluster, "a", "w");
  await_no_actors(cluster);
  // It sets a wake that is due at once, and that only version 3 can pass.
  const std::string wake = "world:wake_at(world:now() + 3000, 'w')";
  output_of(deploy_tally(cluster, 2, migrating_to(2, wake)));
  REQUIRE(add_to_tally(cluster, "a", "w") == 3);

  output_of(deploy_tally(cluster, 10, migrating_to(3, "world.state.count = nil; error('oops')")));
  const Error paused = error_of(cluster.call("a", "ada", "world.command", tally_call("w")));
  CHECK(paused.code == Code::script_error);
  CHECK(paused.reason == "migration_failed");
  CHECK_THAT(paused.message, Contains("tally/game.lua:3: oops") && Contains("from version 2 to 3"));
  CHECK(error_of(cluster.call("a", "ada", "world.get", {{"world", "w"}})) == paused);
  must(cluster.call("a", "ada", "world.meta", {{"world", "w"}}));
  open_world_of(cluster, "tally", "fresh");
  await_no_actors(cluster);

  // No client asks for the world, yet its wake fires.
  const std::string tell = "if from == 2 then world:wake_at(0, 'w'); print('migrated') end";
  output_of(deploy_tally(cluster, 10, migrating_to(3, tell)));
  wait_until("the world has migrated",
             [&] { return cluster.log("a").find("migrated") != std::string::npos; });
  wait_until("both wakes have fired",
             [&] { return !state_of(cluster, "a", "w")["log"][3].is_null(); });
  CHECK(add_to_tally(cluster, "a", "w") == 13);
  CHECK(state_of(cluster, "a", "asleep")["log"] == json(R"(["from 1"])"));

  Words back = deploy_tally(cluster, 2, migrating_to(2));
  back.emplace_back("--force");
  output_of(back);
  CHECK(error_of(cluster.call("a", "ada", "world.command", tally_call("w"))).reason ==
        "code_too_old");
  output_of(deploy_tally(cluster, 100, migrating_to(4)));
  CHECK(add_to_tally(cluster, "a", "w") == 113);
}

TEST_CASE("lobbies and lanes and channels follow a new version") {
  Cluster cluster({.nodes = 1, .settings = {{"timing.evict_after", R"("200ms")"}}});
  write_tally(cluster.folder(), "games", 1, R"(slots = 1,
    chat = { reads = { 'count' }, filter = function(world) return 'old ' .. world.state.count end },)");
  cluster.start();
  open_world_of(cluster, "tally", "w");
  // Subscriptions keep the channel and the lane in memory, but not the world.
  client::Client listener = cluster.connect("a", "ada");
  const Map channel{{"world", "w"}, {"channel", "all"}, {"body", "hi"}};
  must(listener.call("chat.subscribe", channel, patience));
  must(listener.call("presence.subscribe", {{"world", "w"}}, patience));
  must(listener.call("chat.send", channel, patience));
  wait_until("the world is evicted",
             [&] { return must(cluster.admin("a", "admin.status"))["active_actors"] == 2; });

  output_of(deploy_tally(cluster, 1, migrating_to(2, "world.state.word = 'new'") + R"(slots = 2,
    chat = { reads = { 'word' }, filter = function(world) return world.state.word end },
    presence = { reads = { 'word' }, radius = 5,
                 spawn = function(world) return { x = #world.state.word, y = 0, z = 0 } end },)"));
  must(listener.call("chat.send", channel, patience));
  const Value messages = must(listener.call("chat.history", channel, patience))["messages"];
  CHECK(messages[0]["body"] == "old 0");
  CHECK(messages[1]["body"] == "new");
  CHECK(must(listener.call("presence.sync", {{"world", "w"}}, patience))["pose"]["x"].number() ==
        3);
  CHECK(must(cluster.call("a", "bob", "world.join", {{"game", "tally"}}))["world"] == "w");

  const Value listed = must(cluster.admin("a", "admin.games"));
  const Value& tally = listed["games"][1];
  CHECK(listed["games"][0]["deployed_at"].is_null());
  CHECK(tally["version"] == 2);
  CHECK(tally["slots"] == 2);
  CHECK(tally["hash"] == listed["nodes"]["a"]["tally"]["hash"]);
  CHECK(tally["commands"] == json(R"([{"name": "add", "admin": false, "input": null},
    {"name": "later", "admin": false, "input": {"ms": {"type": "integer", "min": 0.0}}}])"));
}

TEST_CASE("a library that is larger than a frame is deployed where that is allowed") {
  Cluster cluster(
      {.settings = {{"limits.frame_bytes", "65536"}, {"scripts.allow_native_deploy", "true"}}});
  cluster.start();
  open_world_of(cluster, "bank", "w");
  const auto deploy = [&](const std::string& file) {
    return with_config(cluster, {"deploy", file});
  };
  const std::string second = build_path("tests/games/second_bank.so");
  REQUIRE(std::filesystem::file_size(second) > 65536);
  output_of(deploy(build_path("games/bank.so")));
  must(cluster.call("a", "ada", "world.command", Transfer{.amount = 10}.request("w")));

  CHECK_THAT(failure_of(deploy(build_path("tests/games/old_abi.so"))), Contains("ABI"));
  const std::string half = read_file(second).substr(0, 4096);
  CHECK_THAT(failure_of(deploy(cluster.folder().write("half.so", half))), Contains("cut short"));
  output_of(deploy(second));
  const NodeName owner = cluster.owner_of("w");
  const NodeName other = cluster.others(owner)[0];
  const Map first = tally_call("w", "first");
  REQUIRE(must(cluster.call(other, "ada", "world.command", first))["value"] == 99000);
  cluster.kill_and_wipe(owner);
  REQUIRE(must(cluster.call(other, "ada", "world.command", first))["value"] == 99000);
}

TEST_CASE("a deploy that is not allowed or not whole is refused") {
  Cluster cluster({.nodes = 1});
  cluster.start();
  CHECK_THAT(failure_of(with_config(cluster, {"deploy", build_path("games/bank.so")})),
             Contains("allow_native_deploy"));
  CHECK_THAT(failure_of(with_config(cluster, {"deploy", "absent"})),
             Contains("absent: there is no"));
  const Map good = fields(R"({"files": {"g.lua": "return { id = 'g' }"}})");
  CHECK(error_of(cluster.call("a", "ada", "admin.deploy", good)).code == Code::forbidden);
  CHECK(error_of(cluster.admin("a", "code.poll")).code == Code::unknown_op);
  for (const char* request :
       {"{}", R"({"files": {}})", R"({"files": {"g.lua": 1}})", R"({"files": {"g.txt": ""}})",
        R"({"files": {"g.lua": "", "h.lua": ""}})", R"({"files": {"g/util.lua": ""}})",
        R"({"upload": 99})", R"({"files": {"g.lua": ""}, "force": 1})"}) {
    CAPTURE(request);
    CHECK(error_of(cluster.admin("a", "admin.deploy", fields(request))).code == Code::bad_request);
  }
  const auto upload = [&](const Value& number, int offset) {
    return cluster.admin("a", "admin.upload",
                         {{"upload", number}, {"offset", offset}, {"data", "AAAA"}});
  };
  const Value oldest = must(upload({}, 0))["upload"];
  CHECK(must(upload(oldest, 3))["bytes"] == 6);
  CHECK(must(upload(oldest, 3))["bytes"] == 6);
  CHECK_THAT(error_of(upload(oldest, 9)).message, Contains("so far: 6"));
  Value newest;
  for (int i = 0; i < 256; ++i) newest = must(upload({}, 0))["upload"];
  CHECK_THAT(error_of(upload(oldest, 6)).message, Contains("start again"));
  CHECK_THAT(error_of(cluster.admin("a", "admin.deploy", {{"upload", newest}})).message,
             Contains("MessagePack"));
  CHECK(must(cluster.admin("a", "admin.games"))["games"].as<Array>().size() == 1);
}

TEST_CASE("dev reloads what is saved and keeps the old code when the new is broken") {
  DevNode dev;
  const std::filesystem::path game = write_tally(dev.folder, "games", 1);
  dev.start();
  client::Client player = must(client::Client::connect(dev.url, {.user = "ada"}));
  const Value joined = must(player.call("world.join", {{"game", "tally"}}, patience));
  const Map add_one = tally_call(joined["world"].as<std::string>());
  const auto add = [&] { return must(player.call("world.command", add_one, patience))["value"]; };
  REQUIRE(add() == 1);

  dev.expect("reloaded tally", [&] {
    dev.folder.write("games/tally/test.lua", "this is no Lua");
    const auto saved = dev.folder.write("games/tally/.step.tmp", "\xEF\xBB\xBF--\r\nreturn 10\r\n");
    std::filesystem::rename(saved, game / "rules/step.lua");
  });
  REQUIRE(add() == 11);
  dev.expect("the old code runs on: games/tally/rules/step.lua:2:",
             [&] { std::ofstream(game / "rules/step.lua") << "\nreturn return"; });
  REQUIRE(add() == 21);
  dev.expect("(version 2", [&] { write_tally(dev.folder, "games", 100, migrating_to(2)); });
  REQUIRE(add() == 121);
  dev.expect("reloaded tally from games/moved",
             [&] { std::filesystem::rename(game, game.parent_path() / "moved"); });
  dev.expect("is also that of", [&] { dev.folder.write("games/b.lua", "return {id = 'tally'}"); });
  dev.expect("reloaded b", [&] { dev.folder.write("games/b.lua", "return {id = 'b'}"); });
  must(player.call("world.join", {{"game", "b"}}, patience));

  // A deploy wins until the next save or start.
  const std::string other = write_tally(dev.folder, "new", 1000, migrating_to(2));
  output_of(command({"deploy", other, "--url", dev.url.authority()}));
  REQUIRE(add() == 1121);
  dev.program.reset();
  dev.start();
  player = must(client::Client::connect(dev.url, {.user = "ada"}));
  REQUIRE(add() == 1221);
}

}  // namespace tenure::testing
