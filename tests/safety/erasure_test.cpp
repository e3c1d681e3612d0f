// admin.export_user gives all that Tenure has of a user, and admin.delete_user erases it.
#include "tests/cluster/pushes.hpp"
#include "tests/disks/kit/files.hpp"
#include "tests/disks/kit/operator.hpp"
#include "tests/safety/scene.hpp"

namespace tenure::testing {
namespace {

const std::string square_game = R"(return {
  id = "square",
  save = "player",
  feeds = { "news" },
  history = { snapshot_every = 3 },
  init = function(world) world.state.signs = {} end,
  on_leave = function(world, user) if world.players[user].rude then error("no goodbye") end end,
  on_user_deleted = function(world, user)
    if world.state.broken then error("not today") end
    world.state.signs[user] = nil
  end,
  commands = {
    write = function(world, user, input)
      world.players[user] = { diary = input.text, rude = input.rude }
      world.state.signs[user] = input.text
      world:emit("written", input.text)
      world:award(user, "words", 1)
      return input.text
    end,
    set_broken = function(world, user, input) world.state.broken = input end,
  },
})";

// No part of it is found twice, so no compression hides it.
const std::string secret_of_ada = "qZ7xK2vW9mB4tR6yH1nJ8cF3";
const std::string secret_of_bo = "pL5dG0sA7uE2iO9wX4kM6bV1";

void live_in(const Scene& scene, const UserId& user, const std::string& world,
             const std::string& text) {
  const auto send = [&](std::string_view op, Map request) {
    request.emplace("world", world);
    must(scene.as(user, op, request));
  };
  must(scene.join(user, "square", world));
  for (int i = 0; i < 4; ++i) {
    const Map input{{"text", text}, {"rude", user == "ada"}};
    send("world.command", {{"command", "write"}, {"input", input}, {"key", std::to_string(i)}});
    send("chat.send", {{"channel", "all"}, {"body", text}});
  }
  send("feed.post", {{"action", "news"}, {"entry", text}});
  send("presence.sync", {{"label", text}});
}

// She has left "old", where her `on_leave` failed, and is in "new".
void populate(const Scene& scene) {
  for (const char* world : {"old", "new", "other"}) scene.create("square", world);
  live_in(scene, "ada", "old", secret_of_ada);
  live_in(scene, "bo", "old", secret_of_bo);
  live_in(scene, "ada", "new", secret_of_ada);
  live_in(scene, "cy", "other", "hello");
}

std::size_t rows_with(const Scene& scene, const std::string& text) {
  const TempDir folder;
  output_of(with_config(scene.cluster, {"backup", folder.path() / "backup"}));
  return std::ranges::count_if(rows_of_backup(folder.path() / "backup"), [&](const auto& row) {
    return (row.key + row.value).find(text) != std::string::npos;
  });
}

bool is_on_disk(const Path& data, const std::string& text) {
  for (const auto& file : std::filesystem::recursive_directory_iterator(data)) {
    if (file.is_regular_file() && read_file(file.path()).find(text) != std::string::npos)
      return true;
  }
  return false;
}

}  // namespace

TEST_CASE("a user's export has their steps and messages and failures and nobody else's") {
  const Scene scene({{"square", square_game}});
  populate(scene);
  const Value all = must(scene.admin("admin.export_user", {{"user", "ada"}}));
  const auto count = [&](const char* list) { return all[list].as<Array>().size(); };
  CHECK(count("worlds") == 2);
  CHECK(std::ranges::count_if(all["steps"].as<Array>(), [](const Value& step) {
          return step["input"]["text"] == Value(secret_of_ada);
        }) == 8);
  REQUIRE(count("channels") == 2);
  CHECK(all["channels"][0]["messages"].as<Array>().size() == 4);
  CHECK(count("feeds") == 2);
  CHECK(count("presence") == 1);
  CHECK(count("failures") == 1);
  CHECK_THAT(to_json(all), !Contains(secret_of_bo));
}

TEST_CASE("a deleted user is in no later backup and their sockets close on every gateway") {
  Scene scene({{"square", square_game}}, {}, 3);
  populate(scene);
  auto ada = scene.cluster.connect("b", "ada");
  auto bo = scene.cluster.connect("b", "bo");
  must(bo.call("world.subscribe", {{"world", "old"}}));
  REQUIRE(rows_with(scene, secret_of_ada) > 10);

  must(scene.run("old", "set_broken", true));
  CHECK_THAT(error_of(scene.admin("admin.delete_user", {{"user", "ada"}})).message,
             Contains("not today"));
  must(scene.run("old", "set_broken", false));
  must(scene.admin("admin.delete_user", {{"user", "ada"}}));

  CHECK(rows_with(scene, secret_of_ada) == 0);
  CHECK(!ada.call("world.join", {{"game", "square"}, {"world", "new"}}));
  wait_until("the others see what the hook has removed", [&] {
    return to_json(next_push(bo, "patch")).find("/state/signs/ada") != std::string::npos;
  });
  CHECK(scene.failures().empty());

  scene.cluster.kill_all();
  scene.cluster.start();
  const Value left = must(scene.admin("admin.export_user", {{"user", "ada"}}));
  for (const auto& [name, list] : left.as<Map>()) CHECK((name == "user" || list == Value(Array{})));
  CHECK(scene.inspect("old")["state"]["signs"] == Value(Map{{"bo", secret_of_bo}}));
  const Value said = must(scene.as("bo", "chat.history", {{"world", "old"}, {"channel", "all"}}));
  REQUIRE(said["messages"].as<Array>().size() == 8);
  CHECK(said["messages"][0]["removed"] == Value(true));
  CHECK(said["messages"][7]["body"] == Value(secret_of_bo));
  CHECK(must(scene.admin("admin.history", {{"world", "other"}}))["first"] == 0);

  // The world's history goes on from the erasure.
  for (int i = 0; i < 10; ++i) must(scene.run("old", "set_broken", i));
  const Value range = must(scene.admin("admin.history", {{"world", "old"}}));
  CHECK(range["steps"][0]["command"] == "engine.forget");
  const Value then = must(scene.admin("admin.replay", {{"world", "old"}, {"to", range["first"]}}));
  CHECK(then["state"] == Value(Map{{"broken", false}, {"signs", Map{{"bo", secret_of_bo}}}}));
}

TEST_CASE("a history that has nothing shared of a deleted user keeps the steps of the others") {
  Scene scene({{"diary", std::string(R"(return {
    id = "diary", save = ")") +
                             GENERATE("chunks", "player") + R"(",
    history = { snapshot_every = 20 },
    commands = { write = function(world, user, input)
      world.players[user].page = input
      world.state.pages = (world.state.pages or 0) + 1
    end },
  })"}});
  open_world(scene.cluster, "w", {"lovelace", "bo"}, "diary");
  std::map<std::string, client::Client> writers;
  for (const char* user : {"lovelace", "bo"})
    writers.emplace(user, scene.cluster.connect("a", user));
  // Enough for several keyframes.
  for (int i = 0; i < 1300; ++i) {
    const std::string text = (i % 2 == 0 ? secret_of_ada : secret_of_bo) + std::to_string(i);
    must(writers.at(i % 2 == 0 ? "lovelace" : "bo")
             .call("world.command", {{"world", "w"}, {"command", "write"}, {"input", text}}));
  }
  must(scene.admin("admin.delete_user", {{"user", "lovelace"}}));
  CHECK(rows_with(scene, secret_of_ada) == 0);

  const Value range = must(scene.admin("admin.history", {{"world", "w"}, {"user", "bo"}}));
  CHECK(range["first"] == 0);
  CHECK(range["steps"].as<Array>().size() == 100);
  const std::int64_t last = range["last"].as<std::int64_t>();
  for (std::int64_t to = last; to > 0; to -= to > last - 6 ? 1 : 97) {
    const Value then = must(scene.admin("admin.replay", {{"world", "w"}, {"to", to}}));
    CHECK_THAT(to_json(then), !Contains("lovelace"));
    if (to > 10) CHECK_THAT(to_json(then["players"]["bo"]), Contains(secret_of_bo));
  }
}

TEST_CASE("a user is found by a chunk or a label alone and is erased from one game alone") {
  const std::string wall = R"(return {
    id = "wall", save = "player+chunks",
    on_user_deleted = function(world, user) if world.chunks["0,0"] then world.chunks["0,0"][user] = nil end end,
    commands = { sign = function(world, user, input)
      world.chunks["0,0"] = world.chunks["0,0"] or {}
      world.chunks["0,0"][user] = input
      world.state.signed = (world.state.signed or 0) + 1
    end },
  })";
  const Scene scene({{"wall", wall}, {"other", edited(wall, R"("wall")", R"("other")")}});
  open_world(scene.cluster, "w", {"ada", "bo"}, "wall");
  open_world(scene.cluster, "elsewhere", {"ada"}, "other");
  must(scene.as("ada", "world.create",
                {{"game", "wall"}, {"world", "hers"}, {"label", secret_of_ada}}));
  const auto sign = [&](const UserId& user, const std::string& world, const std::string& text) {
    Map request{{"world", world}, {"command", "sign"}, {"input", text}};
    if (world == "elsewhere") request.emplace("key", "k");
    must(scene.as(user, "world.command", request));
  };
  sign("ada", "w", secret_of_ada);
  sign("bo", "w", secret_of_bo);
  sign("ada", "elsewhere", "kept");
  must(scene.as("ada", "world.leave", {{"world", "w"}}));
  // This takes the history, and with it every other sign that she has been there.
  must(scene.admin("admin.delete_user", {{"user", "bo"}}));
  must(scene.admin("admin.delete_user", {{"user", "ada"}, {"game", "wall"}}));
  CHECK(rows_with(scene, secret_of_ada) == 0);
  sign("ada", "elsewhere", "kept");
  CHECK(scene.inspect("elsewhere")["state"]["signed"] == 1);
}

TEST_CASE("what was erased leaves the disks of quiet nodes with the next purge") {
  Scene scene({{"square", square_game}}, {{"storage.purge_interval", R"("500ms")"}},
              GENERATE(1, 3));
  const auto await_purges = [&] {
    for (const NodeName& name : scene.cluster.names()) {
      const auto purges = [&] { return metric(scene.cluster, name, "tenure_purges_total"); };
      wait_until("a purge has begun and ended",
                 [&, until = purges() + 2] { return purges() >= until; });
    }
  };
  populate(scene);
  await_purges();
  must(scene.admin("admin.delete_user", {{"user", "ada"}}));
  await_purges();
  scene.cluster.kill_all();
  for (const NodeName& name : scene.cluster.names()) {
    CHECK(is_on_disk(scene.cluster.data(name), secret_of_bo));
    CHECK(!is_on_disk(scene.cluster.data(name), secret_of_ada));
  }
  scene.cluster.start();
  CHECK(scene.inspect("old")["state"]["signs"] == Value(Map{{"bo", secret_of_bo}}));
}

}  // namespace tenure::testing
