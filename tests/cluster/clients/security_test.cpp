// Certificates, TLS for clients, secrets, and the limits on what one client may take.
#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>
#include <csignal>
#include <list>

#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "tests/cluster/raw_http.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;

const Settings gateway_certificate{{"gateway.cert_file", R"("keys/gateway.pem")"},
                                   {"gateway.key_file", R"("keys/gateway.key")"}};

client::Url https_url(const Cluster& cluster, const NodeName& name,
                      const std::string& ca_file = "certs/ca.pem") {
  client::Url url = cluster.url(name);
  url.secure = true;
  url.ca_file = cluster.folder().path() / ca_file;
  return url;
}

void launch_with_https(Cluster& cluster) {
  output_of(with_config(cluster, {"certs"}));
  for (const NodeName& name : cluster.names()) cluster.launch(name);
  for (const NodeName& name : cluster.names()) {
    wait_until("a gateway is ready", [&] { return answers(https_url(cluster, name), "/readyz"); });
  }
}

// A request whose last byte never comes.
class StalledUpload {
 public:
  StalledUpload(const client::Url& url, std::size_t bytes) {
    const sockaddr_in address{AF_INET, htons(url.port), {htonl(INADDR_LOOPBACK)}};
    REQUIRE(connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
    const std::string text =
        "POST /v1/hello HTTP/1.1\r\nHost: x\r\nContent-Length: " + std::to_string(bytes + 1) +
        "\r\n\r\n" + std::string(bytes, ' ');
    REQUIRE(send(descriptor_, text.data(), text.size(), MSG_NOSIGNAL) == std::ssize(text));
  }
  StalledUpload(const StalledUpload&) = delete;
  StalledUpload& operator=(const StalledUpload&) = delete;
  ~StalledUpload() { close(descriptor_); }

 private:
  int descriptor_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
};

void await_log_line(const Cluster& cluster, const std::string& text) {
  wait_until("the log says " + text,
             [&] { return cluster.log("a").find(text) != std::string::npos; });
}

}  // namespace

TEST_CASE("a cluster runs on what certs makes and clients reach it by TLS") {
  Settings settings = gateway_certificate;
  settings.insert({{"tls.ca_file", R"("keys/ca.pem")"},
                   {"tls.cert_file", R"("keys/node.pem")"},
                   {"tls.key_file", R"("keys/node.key")"}});
  Cluster cluster({.settings = settings});
  add_lab_game(cluster);
  const std::string page(1'000'000, 'p');
  cluster.folder().write("games/bank/web/index.html", page);
  launch_with_https(cluster);
  const client::Url url = https_url(cluster, "b");
  CHECK((must(client::http_get(url, "/games/bank/")).body == page));

  client::Client ada = must(client::Client::connect(url, {.user = "ada"}));
  must(ada.call("world.create", {{"game", "lab"}, {"world", "w"}}));
  must(ada.call("world.join", {{"game", "lab"}, {"world", "w"}}));
  for (const std::size_t size : {1, 1000, 16384, 100000, 700000}) {
    const Value text = std::string(size, 'x');
    CHECK((must(ada.call("world.command", lab_command("w", "echo", text)))["value"] == text));
  }
  must(ada.socket().close());

  CHECK_THAT(output_of(with_config(cluster, {"status"})), Contains("is ready"));
  const std::string address = "wss://localhost:" + std::to_string(url.port);
  output_of(command({"call", "hello", "--url", address, "--ca-file", url.ca_file}));
  CHECK_THAT(failure_of(command({"call", "hello", "--url", address})), Contains("--ca-file"));
  CHECK_THAT(failure_of(command({"call", "hello", "--url", url.authority()})),
             Contains("https://"));
}

TEST_CASE("certs gives each host its own files and overwrites none") {
  const TempDir folder;
  const std::string config = read_file(source_path("cluster-config/production.toml"));
  const Words certs = command({"certs", "--config", folder.write("production.toml", config)});
  output_of(certs);
  const auto file = [&](const std::string& node, const std::string& name) {
    return folder.path() / "certs/hosts" / node / "secrets" / name;
  };
  for (const auto& secret : {file("a", "node.key"), file("b", "admin-token"),
                             file("c", "hmac-secret"), folder.path() / "certs/ca.key"}) {
    CHECK(std::filesystem::status(secret).permissions() == std::filesystem::perms{0600});
  }
  CHECK(read_file(file("a", "admin-token")) == read_file(file("c", "admin-token")));
  CHECK(read_file(file("a", "admin-token")) != read_file(file("a", "hmac-secret")));
  const auto covers = [&](const std::string& host) {
    return Program({"openssl", "verify", "-x509_strict", "-CAfile", file("a", "ca.pem"),
                    "-verify_hostname", host, file("b", "node.pem")})
               .wait() == 0;
  };
  CHECK(covers("b.example.com"));
  CHECK_FALSE(covers("a.example.com"));

  const std::string key = read_file(file("a", "node.key"));
  CHECK_THAT(output_of(certs), Contains("already"));
  std::filesystem::remove(file("b", "node.pem"));
  CHECK_THAT(failure_of(certs), Contains("remove both"));
  std::filesystem::remove_all(folder.path() / "certs/hosts/b");
  output_of(certs);
  CHECK(covers("b.example.com"));
  CHECK(read_file(file("b", "hmac-secret")) == read_file(file("a", "hmac-secret")));
  CHECK(read_file(file("a", "node.key")) == key);
}

TEST_CASE("SIGHUP brings a new certificate and a broken one changes nothing") {
  Cluster cluster({.nodes = 1, .settings = gateway_certificate});
  launch_with_https(cluster);
  client::Client ada = must(client::Client::connect(https_url(cluster, "a"), {.user = "ada"}));
  cluster.folder().write("keys/gateway.key", "half a key");
  kill(cluster.pid("a"), SIGHUP);
  await_log_line(cluster, "keeps its certificate");
  CHECK(answers(https_url(cluster, "a"), "/healthz"));
  CHECK_THAT(failure_of(with_config(cluster, {"check"})), Contains("gateway.key"));

  std::filesystem::remove_all(cluster.folder().path() / "keys");
  output_of(with_config(cluster, {"certs", "--out", cluster.folder().path() / "second"}));
  kill(cluster.pid("a"), SIGHUP);
  await_log_line(cluster, "reloaded the gateway's");
  CHECK(answers(https_url(cluster, "a", "second/ca.pem"), "/healthz"));
  CHECK_FALSE(answers(https_url(cluster, "a"), "/healthz"));
  output_of(with_config(cluster, {"status"}));
  must(ada.call("hello", {{"user", "ada"}}));
}

TEST_CASE("the store commands take the authority of a gateway as a flag") {
  Cluster cluster({.nodes = 1, .settings = gateway_certificate});
  launch_with_https(cluster);
  const client::Url url = https_url(cluster, "a");
  for (Words words :
       {Words{"worlds"}, Words{"verify"}, Words{"backup", cluster.folder().path() / "saved"}}) {
    words.insert(words.end(),
                 {"--url", url.to_string(), "--token", admin_token, "--ca-file", url.ca_file});
    CHECK(Program(command(words)).wait() == 0);
  }
}

TEST_CASE("unfinished requests of strangers share one budget") {
  Cluster cluster({.nodes = 1, .settings = {{"limits.held_bytes", R"("1MiB")"}}});
  cluster.start();
  const client::Url url = cluster.url("a");
  client::Client ada = cluster.connect("a", "ada");
  const Map large{{"padding", std::string(300'000, 'x')}};
  const auto post_large = [&] { return cluster.call("a", "bob", "hello", large); };
  must(post_large());

  std::list<StalledUpload> stalled;
  wait_until("a large body finds no room", [&] {
    if (stalled.size() < 20) stalled.emplace_back(url, 1'000'000);
    const Result<Value> answer = post_large();
    return !answer && answer.error().code == Code::overloaded;
  });
  wait_until("a stranger's large frame finds none", [&] {
    client::WebSocket stranger = must(client::WebSocket::connect(url));
    must(stranger.send({.payload = to_json(large)}));
    return !stranger.receive() && stranger.close_reason().value().code == 1013;
  });
  must(ada.call("ping", large));
  must(cluster.connect("a", "cy").call("ping"));
  stalled.clear();
  wait_until("there is room again", [&] { return post_large().ok(); });
}

TEST_CASE("a secret may come from the environment and is never shown") {
  const std::string secret = "signing-secret-0123456789-0123456789";
  const Cluster cluster({.nodes = 1,
                         .settings = {{"auth.hmac_secret_env", R"("GAME_SECRET")"},
                                      {"runtime.log_level", R"("debug")"}}});
  add_lab_game(cluster);
  cluster.folder().write("games/say.lua", R"(return { id = "say", commands = {
    say = function(world, user, input) print(input) end } })");
  CHECK_THAT(failure_of(with_config(cluster, {"check"})), Contains("not set"));
  const auto with_secret = [&](const std::string& value, Words words) {
    words.insert(words.begin(), "GAME_SECRET=" + value);
    return words;
  };
  CHECK_THAT(failure_of(with_secret("brief", with_config(cluster, {"check"}))),
             Contains("too short") && !Contains("brief"));

  const Program node(with_secret(secret, run_node(cluster, "a")));
  wait_until("the node is ready", [&] { return answers(cluster.url("a"), "/readyz"); });
  std::string jwt =
      output_of(with_secret(secret, with_config(cluster, {"token", "--user", "ada"})));
  jwt.pop_back();
  must(client::Client::connect(cluster.url("a"), {.token = jwt}));
  std::string shown;
  for (const std::string& wrong : {secret, admin_token + "x", jwt + "x"}) {
    shown += error_of(client::Client::connect(cluster.url("a"), {.token = wrong})).message;
    shown += raw_http(cluster.url("a"), "POST /v1/hello", {{"Authorization", wrong}}).body;
  }
  open_world(cluster, "w", {"ada"}, "say");
  must(cluster.call("a", "ada", "world.command", lab_command("w", "say", secret + admin_token)));
  shown += to_json(must(cluster.admin("a", "admin.status"))) + node.errors();
  shown += raw_http(cluster.url("a"), "GET /metrics").body;
  CHECK_THAT(shown, Contains("[secret][secret]") && !Contains(secret) && !Contains(admin_token) &&
                        !Contains(jwt));
}

TEST_CASE("a client past its rate gets too_fast and others do not") {
  Cluster cluster(
      {.nodes = 1,
       .settings = {{"limits.requests_per_second", "1"}, {"limits.request_burst", "5"}}});
  cluster.start();
  const auto accepted_of_200 = [](const std::function<Result<Value>()>& ask) {
    int accepted = 0;
    for (int i = 0; i < 200; ++i) {
      const Result<Value> result = ask();
      if (!result) REQUIRE(result.error().code == Code::too_fast);
      accepted += result ? 1 : 0;
    }
    return accepted;
  };
  const Map bank{{"game", "bank"}};
  client::Client ada = cluster.connect("a", "ada");
  const int on_socket = accepted_of_200([&] { return ada.call("world.list", bank); });
  CHECK((on_socket >= 4 && on_socket < 200));
  must(cluster.connect("a", "bob").call("world.list", bank));
  const int by_http = accepted_of_200([&] { return cluster.call("a", "ada", "world.list", bank); });
  CHECK((by_http >= 5 && by_http < 200));
  wait_until("the rate is checked before the body", [&] {
    return raw_http(cluster.url("a"), "POST /v1/world.list", {}, "{").status == 429;
  });
  CHECK(accepted_of_200([&] { return cluster.admin("a", "hello"); }) == 200);
  CHECK(answers(cluster.url("a"), "/healthz"));
  wait_until("the rate allows another", [&] { return ada.call("world.list", bank).ok(); });
}

TEST_CASE("one address has only so many connections") {
  Cluster cluster({.nodes = 1, .settings = {{"limits.connections_per_address", "3"}}});
  cluster.launch("a");
  std::vector<client::WebSocket> sockets;
  wait_until("three are open", [&] {
    if (auto opened = client::WebSocket::connect(cluster.url("a"))) {
      sockets.push_back(*std::move(opened));
    }
    return sockets.size() == 3;
  });
  const RawReply refusal = raw_http(cluster.url("a"), "GET /readyz");
  CHECK(refusal.status == 429);
  CHECK_THAT(refusal.body, Contains("too_fast") && Contains("connections_per_address"));
  sockets.pop_back();
  wait_until("there is room again", [&] { return answers(cluster.url("a"), "/readyz"); });
}

TEST_CASE("a connection that never shakes hands or never asks is closed") {
  Settings settings = gateway_certificate;
  settings.insert({{"timing.handshake_timeout", R"("1s")"}, {"timing.idle_timeout", R"("300ms")"}});
  Cluster cluster({.nodes = 1, .settings = settings});
  launch_with_https(cluster);
  CHECK(raw_bytes(cluster.url("a"), "\x16\x03\x01").status == 0);
  CHECK(raw_bytes(cluster.url("a"), "neither TLS nor HTTP\r\n\r\n").status == 0);
  std::optional<client::WebSocket> idle;
  wait_until("a socket is open", [&] {
    if (auto opened = client::WebSocket::connect(https_url(cluster, "a")))
      idle = *std::move(opened);
    return idle.has_value();
  });
  CHECK(error_of(idle->receive()).code == Code::unavailable);
  CHECK(idle->close_reason().value().code == 1008);
  CHECK_THAT(idle->close_reason().value().text, Contains("idle_timeout"));
}

}  // namespace tenure::testing
