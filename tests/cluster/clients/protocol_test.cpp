// The operations, against one node.
#include "tests/cluster/checks/checks.hpp"
#include "tests/support/sandbox.hpp"

namespace tenure::testing {
namespace {

using client::Encoding;

enum class Way { json, msgpack, http };

// One node with the bank and the lab, spoken to in one way.
class Gateway {
 public:
  explicit Gateway(Way way, Settings settings = {})
      : cluster({.nodes = 1, .settings = std::move(settings)}), way_(way) {
    add_lab_game(cluster);
    cluster.start();
  }

  Result<Value> call(const UserId& user, const std::string& op, const Map& request) {
    UNSCOPED_INFO(user << " sends " << op << " " << to_json(request).substr(0, 200));
    if (way_ == Way::http) return post(user, op, request);
    if (!clients_.contains(user)) {
      clients_.emplace(
          user, cluster.connect("a", user, way_ == Way::json ? Encoding::json : Encoding::msgpack));
    }
    return clients_.at(user).call(op, request);
  }
  Value ok(const UserId& user, const std::string& op, std::string_view request) {
    return must(call(user, op, fields(request)));
  }
  Code error(const UserId& user, const std::string& op, std::string_view request) {
    return error_of(call(user, op, fields(request))).code;
  }

  Cluster cluster;

 private:
  Result<Value> post(const UserId& user, const std::string& op, const Map& request) const {
    const auto reply = must(client::http_post(cluster.url("a"), "/v1/" + op, to_json(request),
                                              {{"X-Tenure-User", user}}));
    Result<Value> result = client::result_of(json(reply.body));
    if (reply.status != (result ? 200 : info(result.error().code).http_status)) {
      FAIL_CHECK("status " << reply.status << " does not fit " << reply.body);
    }
    return result;
  }

  Way way_;
  std::map<UserId, client::Client> clients_;
};

Way each_way() {
  return GENERATE(Way::json, Way::msgpack, Way::http);
}

constexpr std::string_view in_w = R"({"world": "w"})";
constexpr std::string_view bank_w = R"({"game": "bank", "world": "w"})";

}  // namespace

TEST_CASE("a world is created and joined and played in and left") {
  Gateway gateway(each_way());
  CHECK(gateway.ok("ada", "world.create", bank_w)["world"] == Value("w"));
  CHECK(gateway.error("ada", "world.get", in_w) == Code::not_member);
  const Value joined = gateway.ok("ada", "world.join", bank_w);
  CHECK(joined["world"] == Value("w"));
  CHECK(joined["is_new"] == Value(true));
  gateway.ok("bob", "world.join", bank_w);

  const Transfer transfer{.amount = 10};
  const Value result = must(gateway.call("ada", "world.command", transfer.request("w")));
  CHECK(result == json(R"({"seq": 3, "value": {"transfers": 1}})"));
  const Error refusal =
      error_of(gateway.call("ada", "world.command", Transfer{.amount = 991}.request("w")));
  CHECK(refusal.code == Code::refused);
  CHECK(refusal.reason == "insufficient_funds");

  const Value view = gateway.ok("bob", "world.get", in_w);
  CHECK(view["seq"] == Value(3));
  CHECK(view["members"] == json(R"(["ada", "bob"])"));
  CHECK(view["player"] == json("{}"));
  Ledger ledger;
  ledger.record(transfer, result);
  require_intact(view["state"], ledger);

  gateway.ok("bob", "world.leave", in_w);
  const Value meta = gateway.ok("ada", "world.meta", in_w);
  for (const auto& [key, value] : fields(R"({"world": "w", "game": "bank", "status": "running",
                                             "member_count": 1, "slots": 256, "seq": 4})")) {
    CHECK(meta[key] == value);
  }
  CHECK(meta["updated_at"].as<std::int64_t>() > 0);

  const Value unnamed =
      gateway.ok("ada", "world.create", R"({"game": "lab", "config": {"start": 5}})");
  must(gateway.call("ada", "world.join", {{"game", "lab"}, {"world", unnamed["world"]}}));
  CHECK(state_of(gateway.cluster, "a", unnamed["world"].as<std::string>())["value"] == Value(5));
}

TEST_CASE("each wrong request has its error code") {
  Gateway gateway(each_way());
  open_world(gateway.cluster, "w", {"ada", "bob"}, "lab");
  gateway.ok("ada", "world.create",
             R"({"game": "lab", "world": "den", "visibility": "private", "join_code": "AB12"})");
  const std::vector<std::tuple<UserId, std::string, std::string, Code>> cases{
      {"ada", "world.melt", "{}", Code::unknown_op},
      {"ada", "world.get", "{}", Code::bad_request},
      {"ada", "world.get", R"({"world": 7})", Code::bad_request},
      {"ada", "world.get", R"({"world": ")" + std::string(257, 'w') + R"("})", Code::too_large},
      {"ada", "world.get", R"({"world": "nowhere"})", Code::world_not_found},
      {"ada", "world.create", R"({"game": "chess"})", Code::unknown_game},
      {"ada", "world.create", R"({"game": "lab", "world": "w"})", Code::world_exists},
      {"ada", "world.join", R"({"game": "lab", "world": "nowhere"})", Code::world_not_found},
      {"cy", "world.join", R"({"game": "bank", "world": "w"})", Code::wrong_game},
      {"cy", "world.join", R"({"game": "lab", "world": "w"})", Code::world_full},
      {"cy", "world.join", R"({"game": "lab", "world": "den", "join_code": "no"})",
       Code::world_private},
      {"ada", "world.command", R"({"world": "w", "command": "fly"})", Code::unknown_command},
      {"ada", "world.command", R"({"world": "w", "command": "debit_and_throw"})",
       Code::script_error},
      {"ada", "world.command", R"({"world": "w", "command": "spin"})", Code::script_limit},
      {"ada", "presence.sync", R"({"world": "w", "pose": {"x": "left"}})", Code::bad_request},
      {"ada", "chat.send", R"({"world": "w", "channel": "all", "body": "  "})",
       Code::empty_message},
      {"ada", "chat.send",
       R"({"world": "w", "channel": "all", "body": ")" + std::string(501, 'x') + R"("})",
       Code::message_too_long},
      {"ada", "admin.status", "{}", Code::forbidden},
      {"ada", "admin.locate", R"({"world": "w"})", Code::forbidden},
  };
  for (const auto& [user, op, request, code] : cases)
    CHECK(gateway.error(user, op, request) == code);
  CHECK(gateway.ok("ada", "world.get", in_w)["seq"] == Value(2));
  gateway.ok("cy", "world.join", R"({"game": "lab", "world": "den", "join_code": "ab-12"})");
}

TEST_CASE("a world and its lane and its channels are for members only") {
  Gateway gateway(each_way());
  open_world(gateway.cluster, "w", {"ada", "bob"});
  gateway.ok("bob", "presence.sync", in_w);
  gateway.ok("bob", "world.leave", in_w);
  const std::vector<std::pair<std::string, std::string_view>> requests{
      {"world.get", in_w},
      {"world.meta", in_w},
      {"world.command", R"({"world": "w", "command": "engine.ping"})"},
      {"presence.sync", in_w},
      {"presence.list", in_w},
      {"chat.send", R"({"world": "w", "channel": "all", "body": "hi"})"},
      {"chat.history", R"({"world": "w", "channel": "all"})"}};
  for (const auto& [op, request] : requests) {
    CHECK(gateway.error("eve", op, request) == Code::not_member);
    CHECK(gateway.error("bob", op, request) == Code::not_member);
    gateway.ok("ada", op, request);
  }
  CHECK(gateway.ok("ada", "presence.list", in_w)["rows"].as<Array>().size() == 1);
}

TEST_CASE("members see who is present and what was said") {
  Gateway gateway(each_way(), {{"chat.min_interval", R"("600s")"}});
  open_world(gateway.cluster, "w", {"ada", "bob"});
  const Value synced =
      gateway.ok("ada", "presence.sync", R"({"world": "w", "pose": {"x": 600, "y": 1, "z": 0}})");
  CHECK(synced["pose"]["x"].number().value() == Approx(6));
  CHECK(synced["displaced"] == Value(false));
  const Value rows = gateway.ok("bob", "presence.list", in_w)["rows"];
  CHECK(rows.as<Array>().size() == 1);
  CHECK(rows[0]["user"] == Value("ada"));
  CHECK(rows[0]["pose"] == synced["pose"]);
  CHECK(gateway.ok("ada", "presence.leave", in_w)["left"] == Value(true));
  CHECK(gateway.ok("ada", "presence.leave", in_w)["left"] == Value(false));
  CHECK(gateway.ok("bob", "presence.list", in_w)["rows"] == json("[]"));

  const std::string_view hello =
      R"({"world": "w", "channel": "all", "body": " héllo ", "key": "m1"})";
  const Value first = gateway.ok("ada", "chat.send", hello);
  CHECK(gateway.ok("ada", "chat.send", hello) == first);
  CHECK(gateway.error("ada", "chat.send", R"({"world": "w", "channel": "all", "body": "again"})") ==
        Code::too_fast);
  gateway.ok("bob", "chat.send", R"({"world": "w", "channel": "all", "body": "hi"})");
  const auto history = [&](const std::string& channel, const Value& since) {
    const Map request{{"world", "w"}, {"channel", channel}, {"since", since}};
    return must(gateway.call("bob", "chat.history", request))["messages"].as<Array>();
  };
  CHECK(history("all", {}).size() == 2);
  CHECK(history("all", {}).at(0) ==
        Value(Map{{"seq", first["seq"]}, {"user", "ada"}, {"body", "héllo"}, {"at", first["at"]}}));
  CHECK(history("all", first["seq"]).at(0)["body"] == Value("hi"));
  CHECK(history("team", {}).empty());
}

TEST_CASE("values keep their types and all 64 bits through a game and a restart") {
  Gateway gateway(each_way());
  open_world(gateway.cluster, "w", {"ada"}, "lab");
  const Value value = json(R"({"most": 9223372036854775807, "least": -9223372036854775808,
      "odd": 9007199254740993, "real": 1.0, "list": [], "map": {}, "holes": [null, "é\u0000"]})");
  CHECK(must(gateway.call("ada", "world.command", lab_command("w", "echo", value)))["value"] ==
        value);
  must(gateway.call("ada", "world.command", lab_command("w", "store", value)));
  gateway.cluster.kill("a");
  gateway.cluster.start();
  CHECK(state_of(gateway.cluster, "a", "w")["value"] == value);
}

TEST_CASE("a key repeats the first reply and does not remember a refusal") {
  Gateway gateway(each_way());
  const std::string_view create = R"({"game": "bank", "world": "w", "key": "c"})";
  CHECK(gateway.ok("ada", "world.create", create) == gateway.ok("ada", "world.create", create));
  gateway.ok("ada", "world.join", bank_w);
  const auto send = [&](const Transfer& transfer, const std::string& key) {
    return gateway.call("ada", "world.command", transfer.request("w", key));
  };
  const Transfer large{.from = 2, .to = 3, .amount = 1001};
  CHECK(error_of(send(large, "large")).code == Code::refused);
  const Value first = must(send({}, "small"));
  CHECK(must(send(large, "large"))["value"]["transfers"] == Value(2));
  CHECK(must(send({}, "small")) == first);
  CHECK(error_of(send(large, "small")).code == Code::key_reused);
  CHECK(gateway.ok("ada", "world.get", in_w)["state"]["transfers"] == Value(2));
}

TEST_CASE("an evicted world comes back whole") {
  Gateway gateway(Way::json, {{"timing.evict_after", R"("20ms")"}});
  open_world(gateway.cluster, "w", {"ada"});
  auto ada = gateway.cluster.connect("a", "ada");
  Ledger ledger;
  const Map keyed = Transfer{}.request("w", "k");
  const Value first = must(ada.call("world.command", keyed));
  ledger.record({}, first);
  gateway.ok("ada", "presence.sync", R"({"world": "w", "pose": {"x": 2, "y": 0, "z": 0}})");
  for (std::size_t round = 1; round <= 3; ++round) {
    make_transfers(ada, "w", 70, ledger);
    gateway.ok("ada", "chat.send", R"({"world": "w", "channel": "all", "body": "brb"})");
    wait_until("all actors have left memory", [&] {
      return must(gateway.cluster.admin("a", "admin.status"))["active_actors"] == Value(0);
    });
    require_intact(state_of(gateway.cluster, "a", "w"), ledger);
    CHECK(must(ada.call("world.command", keyed)) == first);
    CHECK(gateway.ok("ada", "presence.list", in_w)["rows"][0]["pose"]["x"].number() == 2);
    const Value history = gateway.ok("ada", "chat.history", R"({"world": "w", "channel": "all"})");
    CHECK(history["messages"].as<Array>().size() == round);
  }
}

TEST_CASE("the bank in C++ takes over a world of the bank in Lua") {
  Cluster cluster({.nodes = 1});
  cluster.start();
  open_world(cluster, "old", {"ada"});
  Ledger old_ledger;
  auto ada = cluster.connect("a", "ada");
  make_transfers(ada, "old", 60, old_ledger);
  REQUIRE(cluster.terminate("a") == 0);

  const auto games = cluster.folder().path() / "games";
  std::filesystem::remove_all(games / "bank");
  std::filesystem::copy_file(testing::build_path("games/bank.so"), games / "bank.so");
  cluster.start();
  ada = cluster.connect("a", "ada");
  make_transfers(ada, "old", 60, old_ledger);
  require_intact(state_of(cluster, "a", "old"), old_ledger);

  open_world(cluster, "new", {"ada"});
  Load load(cluster.connect("a", "ada", Encoding::msgpack), {.world = "new"});
  load.await_more(200);
  const Ledger& ledger = load.stop();
  require_intact(state_of(cluster, "a", "new"), ledger);
}

}  // namespace tenure::testing
