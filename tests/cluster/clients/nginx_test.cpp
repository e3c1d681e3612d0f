// A gateway behind Debian's nginx, set up as docs/operate/security.md shows.
#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "tests/cluster/raw_http.hpp"
#include "tests/support/certificates.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;

const std::string public_host = "play.example.com:8443";

class BehindNginx : public Cluster {
 public:
  BehindNginx()
      : Cluster({.nodes = 1,
                 .settings = {{"auth.mode", R"("required")"},
                              {"auth.hmac_secret", R"("0123456789abcdef0123456789abcdef")"},
                              {"gateway.allowed_origins", R"(["https://game.example"])"}}}) {
    make_certificates(folder());
    folder().write("games/bank/web/index.html", "the bank's page");
    start();
    const std::string page = read_file(source_path("docs/operate/security.md"));
    const std::size_t begin = page.find('\n', page.find("```nginx"));
    site_ = page.substr(begin, page.find("```", begin) - begin);
    change("listen 443 ssl;",
           "listen " + secure.authority() + " ssl; listen " + plain.authority() + ";");
    change("/etc/ssl/play.pem", folder().path() / "node.pem");
    change("/etc/ssl/play.key", folder().path() / "node.key");
    change("127.0.0.1:7401", url("a").authority());
  }

  void change(const std::string& from, const std::string& to) {
    REQUIRE_THAT(site_, Contains(from));
    site_.replace(site_.find(from), from.size(), to);
  }

  void start_nginx() {
    std::string text =
        "daemon off; master_process off; pid nginx.pid; events {} http { access_log off;";
    for (const std::string use : {"client_body", "proxy", "fastcgi", "uwsgi", "scgi"}) {
      text.append(use).append("_temp_path ").append(use).append(";");
    }
    nginx_.emplace(Words{"/usr/sbin/nginx", "-e", "stderr", "-p", folder().path(), "-c",
                         folder().write("nginx.conf", text + site_ + "}")});
    wait_until("nginx answers", [&] { return nginx_->exit() || answers(plain, "/readyz"); });
    INFO(nginx_->errors());
    REQUIRE_FALSE(nginx_->exit());
  }

  RawReply post_from(const std::string& origin) const {
    return raw_http(plain, "POST /v1/world.list", {{"Host", public_host}, {"Origin", origin}},
                    R"({"game": "bank"})");
  }

  RawReply socket_from(const std::string& origin) const {
    return raw_http(plain, "GET /v1/ws",
                    {{"Host", public_host},
                     {"Origin", origin},
                     {"Connection", "Upgrade, close"},
                     {"Upgrade", "websocket"},
                     {"Sec-WebSocket-Key", "dGhlIHNhbXBsZSBub25jZQ=="},
                     {"Sec-WebSocket-Version", "13"}});
  }

  const client::Url plain{"127.0.0.1", free_port()};
  const client::Url secure{"127.0.0.1", free_port(), "", true, folder().path() / "ca.pem"};

 private:
  std::string site_;
  std::optional<Program> nginx_;
};

}  // namespace

TEST_CASE_METHOD(BehindNginx, "the nginx example serves the gateway's pages and players") {
  start_nginx();
  CHECK(must(client::http_get(secure, "/games/bank/")).body == "the bank's page");
  for (const std::string& origin : Words{"https://" + public_host, "https://game.example"}) {
    CHECK(post_from(origin).headers["Access-Control-Allow-Origin"] == origin);
    CHECK(socket_from(origin).status == 101);
  }
  CHECK(post_from("https://other.example").status == 403);
  CHECK(socket_from("https://other.example").status == 403);
  CHECK(must(client::http_get(secure, "/metrics")).status == 404);

  std::string token = output_of(with_config(*this, {"token", "--user", "ada"}));
  token.pop_back();
  auto ada = must(client::Client::connect(secure, {.token = token}));
  must(ada.call("world.create", {{"game", "bank"}, {"world", "w"}}));
  must(ada.call("world.join", {{"game", "bank"}, {"world", "w"}}));
  CHECK(must(ada.call("world.command", Transfer{}.request("w")))["value"]["transfers"] == Value(1));
}

TEST_CASE_METHOD(BehindNginx, "a proxy that changes the Host header is named as the cause") {
  // By default nginx gives the gateway's address, and $host drops the port.
  change("proxy_set_header Host $http_host;", GENERATE("", "proxy_set_header Host $host;"));
  start_nginx();
  for (const RawReply& reply :
       {post_from("https://" + public_host), socket_from("https://" + public_host)}) {
    CHECK(reply.status == 403);
    CHECK_THAT(reply.body, Contains("Host header") && Contains("proxy_set_header Host $http_host"));
  }
}

TEST_CASE_METHOD(BehindNginx, "a proxy that passes no WebSocket on is named as the cause") {
  change("proxy_set_header Upgrade $http_upgrade;", "");
  start_nginx();
  const RawReply reply = socket_from("https://" + public_host);
  CHECK(reply.status == 400);
  CHECK_THAT(reply.body, Contains("proxy") && Contains("Upgrade"));
}

}  // namespace tenure::testing
