// Sign-in with tokens from `tenure token`, against a real node.
#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;

ClusterOptions with_sign_in(Settings settings = {
                                {"auth.hmac_secret", R"("0123456789abcdef0123456789abcdef")"}}) {
  settings["auth.mode"] = R"("required")";
  return {.nodes = 1, .settings = std::move(settings)};
}

std::string token_for(const Cluster& cluster, const UserId& user, Words flags = {}) {
  flags.insert(flags.begin(), {"token", "--user", user});
  std::string token = output_of(with_config(cluster, flags));
  REQUIRE(token.ends_with('\n'));
  token.pop_back();
  return token;
}

Result<Value> post_as(const Cluster& cluster, const client::Identity& identity, std::string_view op,
                      const Map& request) {
  return client::result_of(must(client::post(cluster.url("a"), identity, op, request, patience)));
}

const Map guarded_bank{{"game", "bank"}, {"world", "w"}};

client::Client seat_ada(const Cluster& cluster) {
  auto ada = must(client::Client::connect(cluster.url("a"), {.token = token_for(cluster, "ada")}));
  must(ada.call("world.create", guarded_bank));
  must(ada.call("world.join", guarded_bank));
  return ada;
}

// Refreshes with a token that is about to expire, and gives it.
std::string shorten_sign_in(const Cluster& cluster, client::Client& ada) {
  std::string brief;
  // On a slow machine one may have expired before it is shown.
  wait_until("a brief token is taken", [&] {
    brief = token_for(cluster, "ada", {"--expires", "1s"});
    return ada.call("hello", {{"token", brief}}).ok();
  });
  return brief;
}

}  // namespace

TEST_CASE("a token expires in mid-game and a fresh one resumes the seat") {
  Cluster cluster(with_sign_in());
  cluster.start();
  auto ada = seat_ada(cluster);
  must(ada.call("world.command", Transfer{}.request("w")));
  const std::string brief = shorten_sign_in(cluster, ada);
  wait_until("the token has expired", [&] { return !ada.call("world.get", guarded_bank); });
  CHECK(error_of(ada.call("world.command", Transfer{}.request("w"))).code == Code::token_expired);
  CHECK(error_of(ada.call("hello", {{"token", brief}})).code == Code::token_expired);
  CHECK(error_of(post_as(cluster, {.token = brief}, "world.get", guarded_bank)).code ==
        Code::token_expired);
  CHECK(error_of(ada.call("hello", {{"token", token_for(cluster, "bob")}})).code ==
        Code::unauthenticated);

  must(ada.call("hello", {{"token", token_for(cluster, "ada")}}));
  CHECK(must(ada.call("world.command", Transfer{}.request("w")))["value"]["transfers"] == Value(2));
}

TEST_CASE("an expired token ends a subscription and a fresh one subscribes again") {
  Cluster cluster(with_sign_in());
  cluster.start();
  auto ada = seat_ada(cluster);
  must(ada.call("world.subscribe", {{"world", "w"}}));
  const Value snapshot = must(ada.receive(patience));
  shorten_sign_in(cluster, ada);
  const Value closed = must(ada.receive(patience));
  CHECK(closed["sub"] == snapshot["sub"]);
  CHECK(closed["event"] == Value("closed"));
  CHECK(closed["code"] == Value("token_expired"));

  must(ada.call("hello", {{"token", token_for(cluster, "ada")}}));
  must(ada.call("world.subscribe", {{"world", "w"}}));
  CHECK(must(ada.receive(patience))["view"]["members"] == Value(Array{"ada"}));
}

TEST_CASE("a player needs a token and reaches no admin operation or internal call") {
  Cluster cluster(with_sign_in());
  cluster.start();
  const std::string token = token_for(cluster, "ada");
  for (const client::Identity& stranger :
       {client::Identity{.user = "ada"}, {.token = token + "A"}, {.user = "bob", .token = token}}) {
    CHECK(error_of(post_as(cluster, stranger, "world.create", guarded_bank)).code ==
          Code::unauthenticated);
    CHECK(error_of(client::Client::connect(cluster.url("a"), stranger)).code ==
          Code::unauthenticated);
  }
  auto ada = seat_ada(cluster);

  Map request = Transfer{}.request("w");
  request.insert({{"game", "bank"}, {"user", "ada"}, {"admin", true}, {"how", "join"}});
  const auto require_refusal = [&](const char* op, Code code) {
    CAPTURE(op);
    CHECK(error_of(ada.call(op, request)).code == code);
    CHECK(error_of(post_as(cluster, {.token = token}, op, request)).code == code);
  };
  for (const char* op : {"admin.status", "admin.locate", "admin.command", "admin.close"}) {
    require_refusal(op, Code::forbidden);
  }
  for (const char* op : {"lobby.pick", "lobby.release", "profile.borrow", "world.read_loan",
                         "listing", "lend", "recall", "give_back", "increment", "stat"}) {
    require_refusal(op, Code::unknown_op);
    CHECK(error_of(post_as(cluster, {"ada", admin_token}, op, request)).code == Code::unknown_op);
  }
  CHECK(must(ada.call("world.get", guarded_bank))["state"]["transfers"] == Value(0));
  CHECK_THAT(cluster.log("a"), !Contains(token));
}

TEST_CASE("token signs with a private key and call signs in with the result") {
  Cluster cluster(with_sign_in({{"auth.public_key_file", R"("public.pem")"},
                                {"auth.issuer", R"("login")"},
                                {"auth.audience", R"("game")"}}));
  const std::string key = cluster.folder().path() / "private.pem";
  output_of({"openssl", "genpkey", "-algorithm", "EC", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-out", key});
  cluster.folder().write("public.pem", output_of({"openssl", "pkey", "-pubout", "-in", key}));
  cluster.start();
  const std::string token = token_for(cluster, "ada", {"--private-key", key});
  const auto call = [&](const std::string& op) {
    return json(
        output_of(with_config(cluster, {"call", op, to_json(guarded_bank), "--token", token})));
  };
  call("world.create");
  call("world.join");
  CHECK(call("world.get")["members"] == Value(Array{"ada"}));

  const auto fault = [&](Words flags) {
    flags.insert(flags.begin(), {"token", "--user", "ada"});
    return failure_of(with_config(cluster, flags));
  };
  CHECK_THAT(fault({}), Contains("private key"));
  CHECK_THAT(fault({"--private-key", key + ".absent"}), Contains("cannot read"));
  CHECK_THAT(fault({"--private-key", key, "--expires", "soon"}), Contains("--expires"));
  CHECK_THAT(failure_of(command({"call", "world.get", "--url", cluster.url("a").authority()})),
             Contains("unauthenticated") && Contains("--token"));
}

TEST_CASE("call runs an admin command as nobody unless a user is named") {
  Cluster cluster({.nodes = 1});
  cluster.folder().write("games/who.lua", R"(return {
  id = "who",
  commands = { ask = function(world, user) return user or "nobody" end },
})");
  cluster.start();
  must(cluster.call("a", "ada", "world.create", {{"game", "who"}, {"world", "w"}}));
  for (const char* user : {"ada", "dev"}) {
    must(cluster.call("a", user, "world.join", {{"game", "who"}, {"world", "w"}}));
  }
  const auto asker = [&](const std::string& op, const std::string& more, Words flags = {}) {
    flags.insert(flags.begin(), {"call", op, R"({"world": "w", "command": "ask")" + more + "}"});
    return json(output_of(with_config(cluster, flags)))["value"];
  };
  CHECK(asker("admin.command", "") == Value("nobody"));
  CHECK(asker("admin.command", R"(, "user": "ada")") == Value("ada"));
  CHECK(asker("admin.command", "", {"--user", "ada"}) == Value("ada"));
  CHECK(asker("world.command", "") == Value("dev"));
}

TEST_CASE("required sign-in without a usable key gets one line") {
  const auto [settings, fault] = GENERATE(table<Settings, std::string>({
      {Settings{}, "no key"},
      {Settings{{"auth.hmac_secret", R"("0123456789abcdef")"}}, "too short"},
      {Settings{{"auth.public_key", R"("this is no key of any kind")"}}, "not a public key"},
  }));
  const Cluster cluster(with_sign_in(settings));
  CHECK_THAT(failure_of(run_node(cluster, "a")), Contains(fault));
  CHECK_THAT(failure_of(with_config(cluster, {"check"})), Contains(fault));
}

}  // namespace tenure::testing
