#include <fcntl.h>
#include <linux/tcp.h>
#include <sys/resource.h>

#include "tests/actors/gateway/transport/rig.hpp"

namespace tenure::transport {
namespace {

using Catch::Contains;
using Catch::StartsWith;

void check_refusal(const std::string& response, const std::string& status, const char* code) {
  CHECK_THAT(response, StartsWith("HTTP/1.1 " + status));
  const Value body = json(response.substr(response.find("\r\n\r\n")));
  CHECK(body["ok"] == Value(false));
  CHECK(body["error"]["code"] == Value(code));
  CHECK_FALSE(body["error"]["message"].as<std::string>().empty());
}

// All that the server sends until it closes.
std::string answer_to(const Rig& rig, const std::string& request) {
  RawClient raw(rig);
  raw.write(request);
  return raw.read_to_end();
}

// What a refusal owes to a HEAD from a page.
void check_refused_head(const std::string& response, const std::string& status) {
  CHECK_THAT(response, StartsWith("HTTP/1.1 " + status) && Catch::EndsWith("\r\n\r\n") &&
                           Contains("\r\nAccess-Control-Allow-Origin: https://page.example\r\n"));
}

const std::string head_from_page = "HEAD / HTTP/1.1\r\nHost: x\r\norigin: https://page.example\r\n";

}  // namespace

TEST_CASE("a request reaches the handler with its path and identity and body") {
  Rig rig;
  const auto reply =
      must(client::http_post(rig.url, "/v1/world.get?x=1", "{}",
                             {{"authorization", "Bearer t"}, {"x-tenure-user", "ada"}}));
  CHECK(reply.status == 200);
  CHECK(reply.content_type == "application/json");
  CHECK(json(reply.body) ==
        json(R"(["POST","/v1/world.get","Bearer t","ada","application/json","{}"])"));
}

TEST_CASE("pipelined requests on one connection are answered in order") {
  Rig rig;
  RawClient raw(rig);
  raw.write(
      "GET /hold HTTP/1.1\r\nHost: x\r\n\r\n"
      "HEAD /head HTTP/1.1\r\nHost: x\r\n\r\n"
      "POST /chunks HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: "
      "chunked\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n"
      "GET /last HTTP/1.0\r\n\r\n");
  REQUIRE(eventually([&] { return rig.requests > 0; }));
  rig.turn([] {});
  CHECK(rig.requests == 1);
  rig.turn([&] { rig.server->respond(rig.last, {.status = 409, .body = "held"}); });

  CHECK_THAT(raw.read_through("held"), StartsWith("HTTP/1.1 409 Conflict"));
  CHECK_THAT(raw.read_through("\r\n\r\n"),
             Contains("X-Echo: yes") && Contains("Content-Length: 27"));
  CHECK_THAT(raw.read_through("]"), StartsWith("HTTP/1.1 200") && Contains(R"("abc"])"));
  CHECK_THAT(raw.read_to_end(), Contains("Connection: close") && Contains("/last"));
}

TEST_CASE("a request that arrives a byte at a time is read whole") {
  Rig rig;
  RawClient raw(rig);
  const int on = 1;
  setsockopt(raw.descriptor(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  for (const char byte : std::string("POST /a HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: "
                                     "chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n")) {
    raw.write({&byte, 1});
    rig.turn([] {});
  }
  CHECK_THAT(raw.read_through("]"), Contains(R"("hi"])"));
}

TEST_CASE("a body at the limit works and a larger one gets 413") {
  Rig rig;
  const std::string body(config::mib, 'x');
  CHECK(json(must(client::http_post(rig.url, "/", body)).body)[5].as<std::string>().size() ==
        body.size());
  CHECK(must(client::http_post(rig.url, "/", body + "x")).status == 413);
  CHECK(must(client::http_post(rig.url, "/", std::string(20 * config::mib, 'x'))).status == 413);

  RawClient raw(rig);
  raw.write("POST / HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n100000\r\n" + body +
            "\r\n1\r\nx\r\n");
  check_refusal(raw.read_to_end(), "413", "too_large");
  CHECK(rig.requests == 1);
}

TEST_CASE("a client that expects 100 Continue gets it unless the body is too large") {
  Rig rig({.frame_bytes = 10});
  RawClient raw(rig);
  raw.write("POST / HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
  CHECK(raw.read_through("\r\n\r\n") == "HTTP/1.1 100 Continue\r\n\r\n");
  raw.write("hi");
  CHECK_THAT(raw.read_through("]"), Contains(R"("hi"])"));
  raw.write("POST / HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\nContent-Length: 11\r\n\r\n");
  check_refusal(raw.read_to_end(), "413", "too_large");
}

TEST_CASE("a malformed request gets an error in JSON") {
  Rig rig;
  const auto answer = [&](const std::string& request) { return answer_to(rig, request); };
  check_refusal(answer("\x16\x03\x01 not HTTP\r\n\r\n"), "400", "bad_request");
  check_refusal(answer("POST / HTTP/1.1\r\nHost: x\r\nContent-Length: -1\r\n\r\n"), "400",
                "bad_request");
  check_refusal(answer("GET /v1/ws HTTP/1.1\r\nHost: x\r\n\r\n"), "400", "bad_request");
  const std::string filler(100000, 'a');
  check_refusal(answer("GET /" + filler), "414", "too_large");
  check_refusal(answer("GET / HTTP/1.1\r\nHost: x\r\nCookie: " + filler + "\r\n\r\n"), "431",
                "too_large");
  check_refusal(
      answer("POST / HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n1;" + filler), "431",
      "too_large");
  std::string many = "GET / HTTP/1.1\r\nHost: x\r\n";
  for (int i = 0; i < 3000; ++i) many += "A: b\r\n";
  check_refusal(answer(many + "\r\n"), "431", "too_large");
  CHECK(rig.requests == 0);
}

TEST_CASE("a body whose end is in doubt is refused and never runs as a request") {
  Rig rig;
  const auto [headers, status] = GENERATE(table<std::string, std::string>({
      {"Transfer-Encoding: gzip", "400"},
      {"Transfer-Encoding: identity", "400"},
      {"Transfer-Encoding:", "400"},
      {"Transfer-Encoding: xchunked", "400"},
      {"Transfer-Encoding: \"chunked\"", "400"},
      {"Transfer-Encoding: chunked;q=1", "400"},
      {"Transfer-Encoding: chunked, gzip", "400"},
      {"Transfer-Encoding: chunked, chunked", "400"},
      {"Transfer-Encoding: chunked\r\nTransfer-Encoding: gzip", "400"},
      {"Transfer-Encoding : chunked", "400"},
      {"Transfer-Encoding: gzip\r\nContent-Length: 5", "400"},
      {"Transfer-Encoding: chunked\r\nContent-Length: 5", "400"},
      {"Content-Length: 5\r\nTransfer-Encoding: chunked", "400"},
      {"Content-Length: 5\r\nContent-Length: 0", "400"},
      {"Content-Length: +5", "400"},
      {"Transfer-Encoding: gzip, chunked", "501"},
      {"Transfer-Encoding: gzip\r\nTransfer-Encoding: chunked", "501"},
  }));
  CAPTURE(headers);
  const std::string rest = "\r\n\r\n0\r\n\r\nGET /second HTTP/1.0\r\n\r\n";
  check_refusal(answer_to(rig, "POST / HTTP/1.1\r\nHost: x\r\n" + headers + rest), status,
                "bad_request");
  check_refusal(answer_to(rig, "POST / HTTP/1.0\r\nTransfer-Encoding: chunked" + rest), "400",
                "bad_request");
  CHECK(rig.requests == 0);
}

TEST_CASE("a trailer is not a header") {
  Rig rig;
  RawClient raw(rig);
  raw.write(
      "POST /a HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: Chunked\r\n\r\n2\r\nhi\r\n0\r\n"
      "X-Tenure-User: ada\r\nAuthorization: Bearer t\r\nContent-Type: a/b\r\n"
      "Origin: https://page.example\r\nConnection: close\r\n\r\n");
  CHECK_THAT(raw.read_through("\r\n\r\n"), Contains("keep-alive") && !Contains("page.example"));
  CHECK(json(raw.read_through("]")) == json(R"(["POST","/a","","","","hi"])"));
  raw.write(
      "GET /v1/ws HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n"
      "Upgrade: websocket\r\nConnection: Upgrade\r\n"
      "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n");
  check_refusal(raw.read_to_end(), "400", "bad_request");
}

TEST_CASE("a request names one host and one sender") {
  Rig rig;
  for (const std::string headers :
       {"", "Host: x\r\nHost: y\r\n", "Host: x/y\r\n", "Host: x\r\nOrigin: a\r\nOrigin: b\r\n",
        "Host: x\r\nX-Tenure-User: ada\r\nx-tenure-user: bob\r\n",
        "Host: x\r\nAuthorization: a\r\nAuthorization: b\r\n"}) {
    CAPTURE(headers);
    check_refusal(answer_to(rig, "GET / HTTP/1.1\r\n" + headers + "\r\n"), "400", "bad_request");
  }
  CHECK(rig.requests == 0);
}

TEST_CASE("the rarer forms of a request are taken") {
  Rig rig;
  CHECK_THAT(
      answer_to(rig, "\r\nGET HTTP://x:1/a?b HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n"),
      Contains(R"(["GET","/a",)") && Contains("\r\nDate: "));
  CHECK_THAT(
      answer_to(rig, "POST / HTTP/1.0\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\nhi"),
      StartsWith("HTTP/1.1 200"));
}

TEST_CASE("a page can read every refusal and that of a HEAD has no body") {
  const std::string chunked = "Transfer-Encoding: chunked\r\n\r\n";
  const auto [rest, status] = GENERATE_COPY(table<std::string, std::string>({
      {"Content-Length: 2000\r\n\r\n", "413"},
      {chunked + "fff\r\n", "413"},
      {chunked + "no\r\n", "400"},
      {"Content-Length: no\r\n\r\n", "400"},
      {"Transfer-Encoding: gzip, chunked\r\n\r\n", "501"},
      {"Cookie: " + std::string(20000, 'a') + "\r\n\r\n", "431"},
      {"Unfinished: ", "408"},
      {"Content-Length: 5\r\n\r\nab", "408"},
  }));
  const Rig rig({.frame_bytes = 1024}, Millis(status == "408" ? 1000 : 60000));
  check_refused_head(answer_to(rig, head_from_page + rest), status);
}

TEST_CASE("a page can read that the server is full or stopping") {
  Rig rig({.connections = 1});
  RawClient held(rig);
  held.write(std::string(head_from_page).insert(6, "hold") + "\r\n");
  REQUIRE(eventually([&] { return rig.requests == 1; }));
  // On a slow machine the refusal may leave before the request has come.
  std::string full;
  CHECK(eventually([&] {
    full = answer_to(rig, head_from_page + "\r\n");
    return full.ends_with("\r\n\r\n");
  }));
  check_refused_head(full, "503");
  check_refusal(answer_to(rig, "GET"), "503", "overloaded");
  rig.port->stop();
  check_refused_head(held.read_to_end(), "503");
}

TEST_CASE("a slow request times out but a held one does not") {
  Rig rig({}, Millis(500));
  RawClient held(rig);
  held.write("GET /hold HTTP/1.1\r\nHost: x\r\n\r\n");
  REQUIRE(eventually([&] { return rig.requests == 1; }));
  RawClient idle(rig);
  RawClient slow_head(rig);
  slow_head.write("GET / HT");
  RawClient slow_body(rig);
  slow_body.write("POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 5\r\n\r\nab");

  CHECK(idle.read_to_end().empty());
  check_refusal(slow_head.read_to_end(), "408", "timeout");
  check_refusal(slow_body.read_to_end(), "408", "timeout");
  rig.turn([&] { rig.server->respond(rig.last, {.body = "late"}); });
  CHECK_THAT(held.read_through("late"), StartsWith("HTTP/1.1 200"));
}

TEST_CASE("connections past the limit get 503 until one closes") {
  Rig rig({.connections = 2});
  const auto first = rig.connect();
  {
    const auto second = rig.connect();
    RawClient third(rig);
    third.write("GET / HTTP/1.1\r\nHost: x\r\n\r\n");
    check_refusal(third.read_to_end(), "503", "overloaded");
    CHECK(must(client::http_get(rig.url, "/healthz")).status == 200);
  }
  CHECK(eventually([&] { return must(client::http_get(rig.url, "/")).status == 200; }));
}

TEST_CASE("a client that arrives when descriptors have run out is served later") {
  Rig rig;
  RawClient raw;
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit none{0, usual.rlim_max};
  REQUIRE(setrlimit(RLIMIT_NOFILE, &none) == 0);
  raw.connect(rig);
  raw.write("GET /patient HTTP/1.1\r\nHost: x\r\n\r\n");
  for (int turns = 0; turns < 100; ++turns) rig.turn([] {});
  const int served_meanwhile = rig.requests;
  setrlimit(RLIMIT_NOFILE, &usual);
  CHECK(served_meanwhile == 0);
  CHECK_THAT(raw.read_through("]"), Contains("/patient"));
}

TEST_CASE("the server's sockets have no delay and are closed on exec") {
  Rig rig;
  const auto socket = rig.connect();
  int found = 0;
  for (int descriptor = 0; descriptor < 1024; ++descriptor) {
    sockaddr_in address{};
    socklen_t size = sizeof address;
    getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size);
    if (address.sin_family != AF_INET || ntohs(address.sin_port) != rig.url.port) continue;
    ++found;
    int no_delay = 0;
    size = sizeof no_delay;
    getsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &no_delay, &size);
    CHECK(no_delay != 0);
    CHECK((fcntl(descriptor, F_GETFD) & FD_CLOEXEC) != 0);
  }
  CHECK(found == 2);
}

TEST_CASE("a busy port is named and a port just given up can be taken") {
  auto rig = std::make_unique<Rig>();
  const config::Address address{"localhost", rig->url.port};
  Loop loop("second");
  CHECK_THAT(error_of(listen(address, {}, {&loop})).message,
             Contains(address.to_string()) && Contains("in use"));
  CHECK(must(client::http_get(rig->url, "/")).status == 200);
  rig.reset();
  CHECK(listen(address, {}, {&loop}).ok());
}

TEST_CASE("the client reads the usual forms of a URL") {
  using client::parse_url;
  using client::Url;
  CHECK(must(parse_url("http://127.0.0.1:7402/")) == Url{"127.0.0.1", 7402});
  CHECK(must(parse_url("ws://localhost/game/v1/ws")) == Url{"localhost", 80, "/game"});
  CHECK(must(parse_url("localhost")) == Url{"localhost", 7401});
  CHECK(must(parse_url("[::1]:9")).authority() == "[::1]:9");
  for (const char* bad : {"", "ftp://a", "a:0", "a:65536", "a:1x", "http://:1", "a b"}) {
    CHECK(error_of(parse_url(bad)).code == Code::bad_request);
  }
}

}  // namespace tenure::transport
