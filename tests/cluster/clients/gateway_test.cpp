// Sign-in, framing and limits, against one node.
#include "tests/cluster/checks/checks.hpp"
#include "wire/msgpack.hpp"

namespace tenure::testing {
namespace {

using client::Client;
using client::Encoding;
using client::Headers;

// One node, where ada is in the lab's world "w".
struct Lab : Cluster {
  explicit Lab(Settings settings = {}) : Cluster({.nodes = 1, .settings = std::move(settings)}) {
    add_lab_game(*this);
    start();
    open_world(*this, "w", {"ada"}, "lab");
  }

  // The status and the error code, as "400 bad_request"; or "200".
  std::string post(const std::string& op, const std::string& body,
                   const Headers& headers = {{"X-Tenure-User", "ada"}}) const {
    const auto reply = must(client::http_post(url("a"), "/v1/" + op, body, headers));
    const Value code = json(reply.body)["error"]["code"];
    return std::to_string(reply.status) + (code.is_null() ? "" : " " + code.as<std::string>());
  }
};

const Map world_w{{"world", "w"}};

Value nested(int depth) {
  Value value = 1;
  while (depth-- > 0) value = Array(1, value);
  return value;
}

}  // namespace

TEST_CASE("a WebSocket must say hello first") {
  const Lab lab;
  Client client(must(client::WebSocket::connect(lab.url("a"))), Encoding::json);
  CHECK(error_of(client.call("world.get", world_w)).code == Code::unauthenticated);
  must(client.call("hello", {{"user", "ada"}}));
  CHECK(must(client.call("world.get", world_w))["seq"] == Value(1));

  CHECK(error_of(Client::connect(lab.url("a"), {})).code == Code::unauthenticated);
  CHECK(error_of(Client::connect(lab.url("a"), {.token = "wrong"})).code == Code::unauthenticated);
}

TEST_CASE("the admin token opens the admin operations and can act as a user") {
  const Lab lab;
  Client admin = must(Client::connect(lab.url("a"), {.token = admin_token}));
  const Value place = must(admin.call("admin.locate", world_w));
  CHECK(place["owner"] == Value("a"));
  CHECK(place["in_sync"] == json(R"(["a"])"));
  const Value status = must(admin.call("admin.status"));
  CHECK(status["cluster"] == Value("test"));
  CHECK(status["ready"] == Value(true));
  CHECK(status["nodes"][0]["gateway"] == Value(lab.url("a").authority()));
  CHECK(status["nodes"][0]["owns"] == Value(64));
  CHECK(status["shards"][place["shard"].as<std::int64_t>()]["epoch"] == place["epoch"]);
  CHECK(must(admin.call("world.meta", world_w))["member_count"] == Value(1));

  Client as_ada = must(Client::connect(lab.url("a"), {"ada", admin_token}));
  CHECK(must(as_ada.call("world.command", lab_command("w", "add", 2)))["value"] == Value(2));
  const std::string body = to_json(world_w);
  CHECK(lab.post("world.get", body,
                 {{"Authorization", "Bearer " + admin_token}, {"X-Tenure-User", "ada"}}) == "200");
  CHECK(lab.post("admin.status", "{}", {{"Authorization", "Bearer " + admin_token + "x"}}) ==
        "401 unauthenticated");
  CHECK(lab.post("world.get", body, {}) == "401 unauthenticated");
}

TEST_CASE("HTTP answers health checks and refuses what is not a request") {
  const Lab lab;
  CHECK(answers(lab.url("a"), "/healthz"));
  CHECK(answers(lab.url("a"), "/readyz"));
  CHECK(must(client::http_get(lab.url("a"), "/nothing")).status == 404);
  CHECK(must(client::http_get(lab.url("a"), "/v1/world.get")).status / 100 == 4);
  for (const char* body : {"{", "[]", "7", R"({"world": "w"} x)", "{\"world\": \"\xFF\"}"}) {
    CAPTURE(body);
    CHECK(lab.post("world.get", body) == "400 bad_request");
  }
}

TEST_CASE("a bad frame gets an error and the connection goes on") {
  const Lab lab;
  const bool binary = GENERATE(false, true);
  Client ada = lab.connect("a", "ada", binary ? Encoding::msgpack : Encoding::json);
  const auto encode = [&](std::string_view text) {
    return binary ? to_msgpack(json(text)) : std::string(text);
  };
  const std::string good = encode(R"({"id": 1, "op": "world.get", "world": "w"})");
  for (const std::string& bad : {std::string(), good.substr(0, 9), good + "x", encode("[1]"),
                                 encode(R"({"id": 1})"), encode(R"({"id": 1, "op": 2})")}) {
    CAPTURE(to_json(bad));
    must(ada.socket().send({binary, bad}));
    CHECK(error_of(client::result_of(must(ada.receive()))).code == Code::bad_request);
  }
  CHECK(must(ada.call("world.get", world_w))["seq"] == Value(1));
}

TEST_CASE("replies have the encoding of the first frame and the id of their request") {
  const Lab lab;
  Client ada = lab.connect("a", "ada", Encoding::msgpack);
  must(ada.socket().send({false, R"({"id": 9007199254740993, "op": "world.get", "world": "w"})"}));
  const client::Frame frame = must(ada.socket().receive());
  REQUIRE(frame.binary);
  const Value reply = must(from_msgpack(frame.payload));
  CHECK(reply["id"] == Value(9007199254740993));
  CHECK(reply["ok"] == Value(true));
}

TEST_CASE("a frame or body at the size limit works and one byte more does not") {
  const Lab lab;
  std::string request = R"({"id": 5, "op": "world.get", "world": "w"})";
  request.resize(1 << 20, ' ');
  Client ada = lab.connect("a", "ada");
  must(ada.socket().send({false, request}));
  CHECK(must(ada.receive())["ok"] == Value(true));
  must(ada.socket().send({false, request + " "}));
  CHECK(error_of(ada.receive()).code == Code::unavailable);
  CHECK(ada.socket().close_reason().value().code == 1009);

  std::string body = to_json(world_w);
  body.resize(1 << 20, ' ');
  CHECK(lab.post("world.get", body) == "200");
  CHECK(lab.post("world.get", body + " ") == "413 too_large");
}

TEST_CASE("a request may be nested 32 deep and no deeper") {
  const Lab lab;
  CHECK(lab.post("world.command", to_json(lab_command("w", "engine.ping", nested(31)))) == "200");
  CHECK(lab.post("world.command", to_json(lab_command("w", "engine.ping", nested(32)))) ==
        "413 too_large");
}

TEST_CASE("pipelined requests to one world take effect in the order sent") {
  const Lab lab;
  Client bob = lab.connect("a", "bob", GENERATE(Encoding::json, Encoding::msgpack));
  std::int64_t id = must(bob.send("world.join", {{"game", "lab"}, {"world", "w"}}));
  for (int i = 0; i < 300; ++i) {
    must(bob.send("world.command", lab_command("w", "add", 1)));
    must(bob.send("world.command", lab_command("w", "debit_and_throw")));
    must(bob.send("world.get", world_w));
  }
  const auto next = [&] {
    const Value reply = must(bob.receive());
    REQUIRE(reply["id"] == Value(id++));
    return client::result_of(reply);
  };
  must(next());
  for (int sum = 1; sum <= 300; ++sum) {
    REQUIRE(must(next())["value"] == Value(sum));
    REQUIRE(error_of(next()).code == Code::script_error);
    REQUIRE(must(next())["state"]["value"] == Value(sum));
  }
}

TEST_CASE("requests past the limit in flight are answered as overloaded and do not run") {
  Lab lab(Settings{{"limits.requests_in_flight", "4"}});
  Client ada = lab.connect("a", "ada");
  // Frozen, so that it meets all the requests at once.
  lab.freeze("a");
  for (int i = 0; i < 200; ++i) must(ada.send("world.command", lab_command("w", "add", 1)));
  lab.thaw("a");
  int accepted = 0;
  for (int i = 0; i < 200; ++i) {
    const Result<Value> result = client::result_of(must(ada.receive()));
    if (result) {
      REQUIRE((*result)["value"] == Value(++accepted));
    } else {
      REQUIRE(result.error().code == Code::overloaded);
    }
  }
  CHECK(accepted >= 4);
  CHECK(accepted < 200);
  CHECK(must(ada.call("world.get", world_w))["state"]["value"] == Value(accepted));
}

}  // namespace tenure::testing
