// `tenure watch`, against a real node.
#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;

Words watch_as(const Cluster& cluster, const UserId& user, Words arguments) {
  arguments.insert(arguments.begin(),
                   {"watch", "--url", cluster.url("a").authority(), "--user", user});
  return command(std::move(arguments));
}

}  // namespace

TEST_CASE("watch prints each push until its count or the end of its subscription") {
  Cluster cluster({.nodes = 1});
  cluster.start();
  open_world(cluster, "w", {"ada"});
  Program readable(watch_as(cluster, "ada", {"w", "--count", "2"}));
  Program endless(watch_as(cluster, "ada", {"w", "--json"}));
  readable.await_output("state snapshot seq=1 view={");
  endless.await_output("snapshot");
  must(cluster.call("a", "ada", "world.command", Transfer{.amount = 10}.request("w")));
  CHECK(readable.wait() == 0);
  CHECK_THAT(readable.output(),
             Contains("\nstate patch seq=2\n") && Contains("  replace /state/accounts/0 990\n"));

  must(cluster.call("a", "ada", "world.leave", {{"world", "w"}}));
  CHECK(endless.wait() == 1);
  CHECK_THAT(endless.errors(), Contains("not_member"));
  std::istringstream lines(endless.output());
  Array events;
  for (std::string line; std::getline(lines, line);) {
    CHECK(json(line)["watch"] == Value("state"));
    events.push_back(json(line)["event"]);
  }
  REQUIRE(events.size() >= 3);
  CHECK(Array{events[0], events[1], events.back()} == Array{"snapshot", "patch", "closed"});
}

TEST_CASE("watch follows presence and chat and feeds at once until the gateway is lost") {
  Cluster cluster({.nodes = 1});
  cluster.folder().write(
      "games/town.lua", R"(return { id = "town", slots = 4, feeds = { "built" }, commands = {} })");
  cluster.start();
  open_world(cluster, "w", {"ada"}, "town");
  Program watch(watch_as(cluster, "ada", {"--chat", "all", "w", "--presence", "--feed", "built"}));
  for (const char* label : {"presence ", "chat:all ", "feed:built "}) watch.await_output(label);
  must(cluster.call("a", "ada", "chat.send",
                    {{"world", "w"}, {"channel", "all"}, {"body", "a\x1b[2Jb"}}));
  watch.await_output("a\\u001b[2Jb");
  CHECK_THAT(watch.output(), !Contains("state "));
  cluster.kill("a");
  CHECK(watch.wait() == 1);
}

TEST_CASE("watch follows meta and chunks beside the state") {
  Cluster cluster({.nodes = 1});
  cluster.start();
  open_world(cluster, "w", {"ada"});
  Program watch(watch_as(cluster, "ada", {"w", "--state", "--meta", "--chunks", "0,0", "-1,0"}));
  for (const char* label : {"state ", "meta ", "chunks "}) watch.await_output(label);
  CHECK_FALSE(watch.exit());
}

TEST_CASE("watch says why it cannot subscribe") {
  Cluster cluster({.nodes = 1});
  cluster.start();
  open_world(cluster, "w", {"ada"});
  CHECK_THAT(
      failure_of(watch_as(cluster, "eve", {"w"})),
      Contains("not_member") && Contains(R"(call world.join '{"game":"GAME","world":"w"}')"));
  CHECK_THAT(failure_of(watch_as(cluster, "ada", {"nowhere"})), Contains("world_not_found"));
  CHECK_THAT(failure_of(watch_as(cluster, "ada", {"w", "--token", "wrong"})),
             Contains("unauthenticated"));
  CHECK_THAT(failure_of(watch_as(cluster, "ada", {"w", "--count", "0"})), Contains("--count"));
}

}  // namespace tenure::testing
