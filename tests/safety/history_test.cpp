// A player cannot fill a disk with a world's history, nor push other steps out of it at little
// cost.
#include "tests/safety/scene.hpp"

namespace tenure::testing {
namespace {

const std::string scribble_game = R"(return {
  id = "scribble",
  commands = {
    nothing = function() end,
    write = function(world, user, input) world.state.text = input.text end,
  },
})";

void send_many(client::Client& client, const std::string& name, int count, const Value& input) {
  for (int sent = 0; sent < count; sent += 100) {
    for (int i = 0; i < 100; ++i) {
      must(client.send("world.command", {{"world", "w"}, {"command", name}, {"input", input}}));
    }
    for (int i = 0; i < 100; ++i) must(client::result_of(must(client.receive(patience))));
  }
}

}  // namespace

TEST_CASE("a ping is no step and history keeps only the start of a large input") {
  const Scene scene({{"scribble", scribble_game}});
  open_world(scene.cluster, "w", {"eve"}, "scribble");
  const Map large{{"junk", std::string(900'000, 'x')}};
  const auto send = [&](const char* name) {
    return must(
        scene.as("eve", "world.command", {{"world", "w"}, {"command", name}, {"input", large}}));
  };
  CHECK(send("engine.ping")["seq"] == 1);
  CHECK(send("nothing")["seq"] == 2);
  const Value steps = must(scene.admin("admin.history", {{"world", "w"}, {"from", 2}}))["steps"];
  REQUIRE(steps.as<Array>().size() == 1);
  CHECK(steps[0]["input"]["bytes"].as<std::int64_t>() > 900'000);
  CHECK_THAT(steps[0]["input"]["truncated"].as<std::string>(),
             Catch::StartsWith(R"({"junk":"xxx)"));
  CHECK(steps[0]["input"]["truncated"].as<std::string>().size() <= 1024);
}

TEST_CASE("small commands do not push young steps out of history") {
  const Scene scene({{"scribble", scribble_game}});
  open_world(scene.cluster, "w", {"eve"}, "scribble");
  auto eve = scene.cluster.connect("a", "eve");
  send_many(eve, "nothing", 14'000, Map{});
  CHECK(must(scene.admin("admin.history", {{"world", "w"}}))["first"] == 0);
}

TEST_CASE("history is bounded in bytes across restarts") {
  Scene scene({{"scribble", scribble_game}}, {{"storage.history_bytes", R"("1MiB")"}});
  open_world(scene.cluster, "w", {"eve"}, "scribble");
  for (int step = 0; step < 120; ++step) {
    const Map input{{"text", std::string(50'000, static_cast<char>('a' + step % 26))}};
    must(
        scene.as("eve", "world.command", {{"world", "w"}, {"command", "write"}, {"input", input}}));
    if (step % 15 != 0) continue;
    scene.cluster.kill_all();
    scene.cluster.start();
  }
  const Value range = must(scene.admin("admin.history", {{"world", "w"}, {"limit", 1}}));
  const auto kept = range["last"].as<std::int64_t>() - range["first"].as<std::int64_t>();
  CHECK(kept >= 5);
  CHECK(kept <= 30);
  must(scene.admin("admin.replay", {{"world", "w"}, {"to", range["first"]}}));
}

}  // namespace tenure::testing
