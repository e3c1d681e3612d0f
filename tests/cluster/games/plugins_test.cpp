// Lifecycle hooks reach shared libraries and a webhook's receiver.
#include <openssl/hmac.h>
#include <algorithm>
#include <array>
#include <sstream>

#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "tests/cluster/games/receiver.hpp"
#include "wire/text.hpp"

namespace tenure::testing {
namespace {

constexpr std::string_view duel_game = R"(return {
  id = "duel", config = { diary = { type = "string", optional = true } },
  match = { seats = 2, timeout = 600000 },
  init = function(world, config) world.state.diary = config.diary end,
  commands = {
    miss = function(world) return world:refuse("missed") end,
    win = function(world, user) world:finish({ winner = user }) end,
  },
})";

const std::string webhook_key = "the key of the test's webhook";

Settings webhook_settings(const Receiver& receiver, Settings more) {
  more.insert({{"webhook.url", to_json(receiver.url())},
               {"webhook.secret", to_json("whsec_" + to_base64(webhook_key))}});
  return more;
}

void play_duel(const Cluster& cluster, const std::string& diary) {
  const Map duel{{"game", "duel"}, {"world", "d"}, {"config", Map{{"diary", diary}}}};
  must(cluster.call("a", "ada", "world.create", duel));
  for (const char* user : {"ada", "bo"}) must(cluster.call("a", user, "world.join", duel));
  REQUIRE(!cluster.call("a", "ada", "world.command", {{"world", "d"}, {"command", "miss"}}));
  must(cluster.call("a", "ada", "world.command", {{"world", "d"}, {"command", "win"}}));
  must(cluster.call("a", "bo", "world.leave", duel));
}

void require_signed(const Receiver::Post& post) {
  const std::string content =
      post.headers.at("webhook-id") + "." + post.headers.at("webhook-timestamp") + "." + post.body;
  std::array<unsigned char, 32> digest{};
  HMAC(EVP_sha256(), webhook_key.data(), static_cast<int>(webhook_key.size()),
       reinterpret_cast<const unsigned char*>(content.data()), content.size(), digest.data(),
       nullptr);
  REQUIRE(post.headers.at("webhook-signature") ==
          "v1," + to_base64(std::string(digest.begin(), digest.end())));
}

// The bodies that were acknowledged, each once. Every attempt must be signed, and like the others
// of its id.
Array acknowledged_posts(const Receiver& receiver) {
  std::map<std::string, std::string> bodies;
  Array taken;
  for (const Receiver::Post& post : receiver.posts()) {
    require_signed(post);
    REQUIRE(bodies.try_emplace(post.headers.at("webhook-id"), post.body).first->second ==
            post.body);
    const Value body = json(post.body);
    if (post.status == 204 && std::ranges::count(taken, body) == 0) taken.push_back(body);
  }
  return taken;
}

void open_bank_for_hooks(const Cluster& cluster, const NodeName& via) {
  for (const char* op : {"world.create", "world.join"}) {
    must(cluster.call(via, "ada", op, {{"game", "bank"}, {"world", "w"}}));
  }
}

void transfer_for_hooks(const Cluster& cluster, const NodeName& via, int count) {
  static int keys = 0;
  Map transfer = fields(
      R"({"world": "w", "command": "transfer", "input": {"from": 1, "to": 2, "amount": 1}})");
  for (int i = 0; i < count; ++i) {
    transfer["key"] = std::to_string(++keys);
    must(insist(cluster, via, "world.command", transfer));
  }
}

}  // namespace

TEST_CASE("libraries get all seven hooks and one that throws harms nothing") {
  const Array libraries{build_path("tests/plugins/throwing_diary.so").string(),
                        build_path("tests/plugins/diary.so").string()};
  Cluster cluster({.nodes = 1, .settings = {{"plugins.libraries", to_json(libraries)}}});
  cluster.folder().write("games/duel.lua", duel_game);
  cluster.start();
  const std::string diary = cluster.folder().write("diary", "");
  play_duel(cluster, diary);
  wait_until("both have heard it all",
             [&] { return std::ranges::count(read_file(diary), '\n') == 24; });

  std::map<std::string, std::string> heard;
  std::istringstream lines(read_file(diary));
  for (std::string seq, hook, plugin; lines >> seq >> hook >> plugin;) {
    heard[plugin].append(seq).append(hook).append(" ");
    REQUIRE(heard["first"].starts_with(heard["second"]));
  }
  REQUIRE(heard["second"] ==
          "0created 0step 1joined 1step 2joined 2started 2step 3action 3step 3ended 4left 4step ");
  REQUIRE_THAT(cluster.log("a"), Catch::Contains("failed in on_match_created of the world \"d\""));
}

TEST_CASE("a faulty plugin or webhook setting is named by tenure check") {
  const auto fault = [](Settings settings) {
    return failure_of(
        with_config(Cluster({.nodes = 1, .settings = std::move(settings)}), {"check"}));
  };
  using Catch::Contains;
  CHECK_THAT(fault({{"plugins.libraries", to_json(Array{build_path("games/bank.so").string()})}}),
             Contains("add TENURE_PLUGIN"));
  CHECK_THAT(fault({{"plugins.libraries", R"(["absent.so"])"}}), Contains("absent.so"));
  CHECK_THAT(fault({{"webhook.url", R"("http://127.0.0.1:9/")"}}), Contains("needs \"secret\""));
  CHECK_THAT(fault({{"webhook.url", R"("ftp://x")"}}), Contains("must be a URL"));
  CHECK_THAT(fault({{"webhook.hooks", R"(["on_match_end"])"}}), Contains("on_match_ended"));
}

TEST_CASE("the webhook posts the lifecycle of its games and no hidden state") {
  Receiver receiver;
  Cluster cluster(
      {.nodes = 1, .settings = webhook_settings(receiver, {{"webhook.games", R"(["duel"])"}})});
  cluster.folder().write("games/duel.lua", duel_game);
  cluster.start();
  open_bank_for_hooks(cluster, "a");
  play_duel(cluster, "a secret");
  wait_until("six posts have come", [&] { return acknowledged_posts(receiver).size() >= 6; });
  const Array posts = acknowledged_posts(receiver);
  std::string types;
  for (const Value& post : posts) types.append(post["type"].as<std::string>()).append(" ");
  REQUIRE(types ==
          "on_match_created on_player_joined on_player_joined on_match_started "
          "on_match_ended on_player_left ");
  REQUIRE(posts[4]["data"]["result"] == json(R"({"winner": "ada"})"));
  REQUIRE(to_json(posts).find("a secret") == std::string::npos);
}

TEST_CASE("posts arrive in order past a receiver that fails and hangs and an owner that dies") {
  Receiver receiver;
  Cluster cluster(
      {.settings = webhook_settings(receiver, {{"webhook.hooks", R"(["on_state_transition"])"},
                                               {"webhook.state", "true"},
                                               {"webhook.timeout", R"("2s")"},
                                               {"cluster.shards", "4"}})});
  cluster.start();
  const NodeName owner = cluster.owner_of("w");
  const NodeName via = cluster.others(owner).front();
  open_bank_for_hooks(cluster, via);
  for (const int status : {204, 500, Receiver::hang}) {
    receiver.answer_with(status);
    transfer_for_hooks(cluster, via, 5);
    wait_until("the receiver has answered so", [&] {
      return std::ranges::count(receiver.posts(), status, &Receiver::Post::status) > 0;
    });
  }
  cluster.kill(owner);
  receiver.answer_with(204);
  // With no client's help.
  wait_until("every step is posted", [&] { return acknowledged_posts(receiver).size() >= 17; });
  const Array posts = acknowledged_posts(receiver);
  for (std::size_t seq = 0; seq < posts.size(); ++seq)
    REQUIRE(posts[seq]["data"]["seq"] == Value(seq));
  REQUIRE(posts.back()["data"]["state"]["transfers"] == Value(15));
}

TEST_CASE("the posts that a dead receiver has no room for wait as failures") {
  Receiver receiver;
  receiver.answer_with(503);
  Cluster cluster(
      {.nodes = 1,
       .settings = webhook_settings(receiver, {{"webhook.hooks", R"(["on_player_action"])"},
                                               {"webhook.backlog_bytes", "2048"},
                                               {"limits.failure_bytes", "8192"},
                                               {"timing.evict_after", R"("50ms")"}})});
  cluster.start();
  open_bank_for_hooks(cluster, "a");
  const Map transfer = fields(
      R"({"world": "w", "command": "transfer", "input": {"from": 1, "to": 2, "amount": 1}})");
  std::size_t sent = 0;
  Result<Value> last;
  wait_until("the world pushes back", [&] {
    last = cluster.call("a", "ada", "world.command", transfer);
    sent += last ? 1 : 0;
    return !last;
  });
  REQUIRE(last.error().code == Code::overloaded);
  REQUIRE_THAT(last.error().message, Catch::Contains("admin.failures"));

  receiver.answer_with(204);
  wait_until("every post has come", [&] {
    const Value waiting = must(cluster.admin("a", "admin.failures", {}));
    for (const Value& failure : waiting["failures"].as<Array>()) {
      REQUIRE(failure["kind"] == "post");
      must(cluster.admin("a", "admin.retry", {{"id", failure["id"]}}));
    }
    std::set<std::int64_t> seqs;
    for (const Value& post : acknowledged_posts(receiver)) {
      seqs.insert(post["data"]["seq"].as<std::int64_t>());
    }
    return seqs.size() == sent;
  });
  REQUIRE(cluster.terminate("a") == 0);
}

}  // namespace tenure::testing
