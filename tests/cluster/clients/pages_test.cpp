// The static pages, and which web pages may call a gateway.
#include <sys/stat.h>

#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "tests/cluster/raw_http.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;

// `tenure dev` on a cluster's folder and port.
struct DevPages : Cluster {
  DevPages() : Cluster({.nodes = 1}) {}

  void run(const std::string& program, const Words& more = {}) {
    Words words{program, "dev", "--port", std::to_string(url("a").port)};
    words.insert(words.end(), more.begin(), more.end());
    dev.emplace(words, folder().path());
    wait_until("dev is ready", [&] { return dev->exit() || answers(url("a"), "/readyz"); });
    INFO(dev->errors());
    REQUIRE_FALSE(dev->exit());
  }

  RawReply get(const std::string& path) const { return raw_http(url("a"), "GET " + path); }

  std::optional<Program> dev;
};

// The statuses of a page's WebSocket and of its POST, as "101 200".
std::string page_gets(const client::Url& url, const std::string& origin, std::string host = {}) {
  if (host.empty()) host = url.authority();
  const RawReply socket = raw_http(url, "GET /v1/ws",
                                   {{"Origin", origin},
                                    {"Host", host},
                                    {"Connection", "Upgrade"},
                                    {"Upgrade", "websocket"},
                                    {"Sec-WebSocket-Key", "dGhlIHNhbXBsZSBub25jZQ=="},
                                    {"Sec-WebSocket-Version", "13"}});
  RawReply post = raw_http(url, "POST /v1/world.list", {{"Origin", origin}, {"Host", host}},
                           R"({"game": "bank"})");
  CHECK(post.headers["Access-Control-Allow-Origin"] == (post.status == 403 ? "" : origin));
  return std::to_string(socket.status) + " " + std::to_string(post.status);
}

}  // namespace

TEST_CASE_METHOD(DevPages, "a game's pages are served whole with their types and tags") {
  std::string large;
  for (int i = 0; large.size() < 3'000'000; ++i) large += std::to_string(i);
  folder().write("games/bank/web/index.html", "<p>bank");
  folder().write("games/bank/web/a b/main.JS", "export {}");
  folder().write("games/bank/web/large.wasm", large);
  folder().write("games/bank/web/empty", "");
  run(tenure_program);
  CHECK_THAT(dev->errors(), Contains(url("a").to_string() + "/console/"));
  CHECK_THAT(get("/").body, Contains(R"(href="games/bank/")") && Contains(R"(href="console/")"));

  RawReply page = get("/games/bank/?v=1");
  CHECK(page.body == "<p>bank");
  CHECK(page.headers["Content-Type"] == "text/html; charset=utf-8");
  CHECK(page.headers["X-Content-Type-Options"] == "nosniff");
  CHECK(get("/games/bank/a%20b/main.JS").headers["Content-Type"].starts_with("text/javascript"));
  CHECK((get("/games/bank/large.wasm").body == large));
  CHECK(get("/games/bank/empty").status == 200);
  CHECK(get("/games/bank?world=w").headers["Location"] == "./bank/?world=w");
  CHECK(get("/games/bank/a%20b").headers["Location"] == "./a%20b/");
  CHECK(raw_http(url("a"), "POST /games/bank/").status == 405);
  RawReply head = raw_http(url("a"), "HEAD /games/bank/large.wasm");
  CHECK(head.headers["Content-Length"] == std::to_string(large.size()));
  CHECK(head.body.empty());
  const RawReply two =
      raw_bytes(url("a"),
                "GET /games/bank/large.wasm HTTP/1.1\r\nHost: localhost\r\n\r\n"
                "GET /games/bank/ HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
  CHECK((two.body.starts_with(large + "HTTP/1.1 200") && two.body.ends_with("<p>bank")));

  const auto again = [&] {
    return raw_http(url("a"), "GET /games/bank/", {{"If-None-Match", page.headers["ETag"]}});
  };
  CHECK(again().status == 304);
  folder().write("games/bank/web/index.html", "<p>a new bank");
  CHECK(again().body == "<p>a new bank");
  std::filesystem::resize_file(folder().path() / "games/bank/web/empty", (256 << 20) + 1);
  CHECK(get("/games/bank/empty").status == 413);
}

TEST_CASE_METHOD(DevPages, "nothing outside a game's web folder is served") {
  const std::filesystem::path web = folder().write("games/bank/web/ok.txt", "ok").parent_path();
  for (const char* name : {"bank/web/.env", "bank/web/.git/HEAD", "bank/web/rules.lua",
                           "bank/notes.txt", "no-game/web/index.html"}) {
    folder().write(std::string("games/") + name, "private");
  }
  std::filesystem::create_symlink("../notes.txt", web / "link.txt");
  std::filesystem::create_symlink("..", web / "up");
  REQUIRE(mkfifo((web / "pipe").c_str(), 0600) == 0);
  run(tenure_program);
  CHECK(get("/games/bank/ok.txt").body == "ok");
  for (const char* path : {"bank/.env",
                           "bank/%2eenv",
                           "bank/.git/HEAD",
                           "bank/rules.lua",
                           "bank/rules.l%75a",
                           "bank/game.lua",
                           "bank/../notes.txt",
                           "bank/%2e%2e/notes.txt",
                           "bank/up%2fnotes.txt",
                           "bank/..%5cnotes.txt",
                           "bank/%252e%252e/notes.txt",
                           "bank/link.txt",
                           "bank/up/notes.txt",
                           "bank/up",
                           "bank/pipe",
                           "bank//ok.txt",
                           "bank/ok.txt%00",
                           "bank/ok.txt/",
                           "bank/%",
                           "bank/%z1",
                           "bank/",
                           "no-game/",
                           "../cluster.toml",
                           "",
                           "/"}) {
    CAPTURE(path);
    CHECK(get(std::string("/games/") + path).status == 404);
  }
  CHECK_THAT(get("/").body, !Contains("games/"));
}

TEST_CASE_METHOD(DevPages, "the console and the SDK come from beside the program") {
  const std::string web = GENERATE("bin/web", "share/tenure/web");
  folder().write(web + "/console/index.html", "console");
  folder().write(web + "/sdk/index.js", "sdk");
  const std::filesystem::path program = folder().write("bin/none", "").parent_path() / "tenure";
  std::error_code other_disk;
  std::filesystem::create_hard_link(tenure_program, program, other_disk);
  if (other_disk) std::filesystem::copy_file(tenure_program, program);
  run(program);
  RawReply console = get("/console/");
  CHECK(console.body == "console");
  CHECK_THAT(console.headers["Content-Security-Policy"],
             Contains("script-src 'self';") && Contains("ws://" + url("a").authority()));
  CHECK(get("/console").headers["Location"] == "./console/");
  CHECK(get("/sdk/index.js").body == "sdk");
  CHECK(get("/sdk/../console/index.html").status == 404);
}

TEST_CASE("pages can be turned off") {
  Cluster cluster(
      {.nodes = 1, .settings = {{"gateway.console", "false"}, {"gateway.game_pages", "false"}}});
  cluster.folder().write("games/bank/web/index.html", "<p>bank");
  cluster.start();
  for (const std::string path : {"/", "/console/", "/sdk/index.js", "/games/bank/"}) {
    CHECK(raw_http(cluster.url("a"), "GET " + path).status == 404);
  }
}

TEST_CASE_METHOD(DevPages, "dev takes pages on localhost and no other site's") {
  run(tenure_program, {"--allow-origin", "https://Play.example:443/"});
  const client::Url at = url("a");
  for (const char* origin : {"http://localhost:5173", "http://127.0.0.1:8080", "http://[::1]:3000",
                             "http://app.localhost", "https://play.example"}) {
    CAPTURE(origin);
    CHECK(page_gets(at, origin) == "101 200");
  }
  for (const char* origin : {"https://other.example", "null", "http://localhost.other.example",
                             "http://127.0.0.1.other.example", "http://play.example"}) {
    CAPTURE(origin);
    CHECK(page_gets(at, origin) == "403 403");
  }
  const std::string rebound = "other.example:" + std::to_string(at.port);
  CHECK(page_gets(at, "http://" + rebound, rebound) == "403 403");
  CHECK(raw_http(at, "GET /metrics", {{"Host", rebound}}).status == 403);

  RawReply preflight = raw_http(at, "OPTIONS /v1/world.get", {{"Origin", "http://localhost:5173"}});
  CHECK(preflight.status == 204);
  CHECK_THAT(preflight.headers["Access-Control-Allow-Headers"], Contains("Authorization"));
  CHECK_THAT(failure_of(command({"dev", "--allow-origin", "example.com"})), Contains("no origin"));
}

TEST_CASE("a gateway takes its own pages and those of the listed sites") {
  const Settings tokens{{"auth.mode", R"("required")"},
                        {"auth.hmac_secret", R"("0123456789abcdef0123456789abcdef")"}};
  SECTION("with tokens and no list it takes any") {
    Cluster cluster({.nodes = 1, .settings = tokens});
    cluster.start();
    CHECK(page_gets(cluster.url("a"), "https://other.example") == "101 200");
  }
  SECTION("with a list") {
    Settings settings = tokens;
    settings["gateway.allowed_origins"] = R"(["https://game.example"])";
    Cluster cluster({.nodes = 2, .settings = settings, .external_etcd = true});
    cluster.start();
    const client::Url at = cluster.url("a");
    CHECK(page_gets(at, "https://game.example") == "101 200");
    CHECK(page_gets(at, "https://proxy.example", "proxy.example") == "101 200");
    CHECK(page_gets(at, "https://other.example") == "403 403");
    CHECK(page_gets(at, "http://localhost:5173") == "403 403");
    const Value gateways = must(cluster.admin("a", "hello"))["gateways"];
    CHECK(gateways[1] == Value(Map{{"node", "b"}, {"url", cluster.url("b").to_string()}}));
    CHECK(page_gets(at, cluster.url("b").to_string()) == "101 200");
  }
  SECTION("anonymous on loopback") {
    Cluster cluster({.nodes = 1});
    cluster.start();
    const client::Url at = cluster.url("a");
    const std::string rebound = "other.example:" + std::to_string(at.port);
    CHECK(page_gets(at, "http://localhost:5173") == "101 200");
    CHECK(page_gets(at, "https://proxy.example", "proxy.example") == "101 200");
    CHECK(page_gets(at, "https://other.example") == "403 403");
    CHECK(page_gets(at, "http://" + rebound, rebound) == "403 403");
  }
}

}  // namespace tenure::testing
