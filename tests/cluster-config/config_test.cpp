#include <random>

#include "cluster-config/ip_ranges.hpp"
#include "cluster-config/notation.hpp"
#include "cluster-config/schema.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/sandbox.hpp"

namespace tenure::config {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;
using namespace std::chrono_literals;

const fs::path source_dir = testing::source_path("");

// Seven lines.
const std::string minimal = R"([cluster]
name = "demo"
games = "games"
[[node]]
name = "a"
gateway = "127.0.0.1:7401"
data = "data/a"
)";

const std::string minimal_auth = minimal + "[auth]\n";

const std::string tls = "[tls]\nca_file = 'pem'\ncert_file = 'pem'\nkey_file = 'pem'\n";

std::string ready(const std::string& name) {
  return testing::read_file(source_dir / "cluster-config" / name);
}

std::string edited(std::string text, std::string_view from, std::string_view to) {
  REQUIRE_THAT(text, Contains(std::string(from)));
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string three(std::string_view from, std::string_view to) {
  return edited(ready("three-nodes.toml"), from, to);
}

struct Files {
  Files() { folder.write("pem", "a certificate"); }

  Config accept(const std::string& text) const { return must(load(folder.write("c.toml", text))); }

  // The message from the line number on.
  std::string refuse(const std::string& text) const {
    const fs::path file = folder.write("c.toml", text);
    const std::string message = error_of(load(file)).message;
    CHECK_THAT(message,
               Catch::StartsWith(file.string() + ":") && Contains("; ") && !Contains("\n"));
    return message.substr(file.string().size() + 1);
  }

  testing::TempDir folder;
};

}  // namespace

TEST_CASE_METHOD(Files, "the ready files load") {
  const Config single = must(load(source_dir / "cluster-config/single-node.toml"));
  CHECK(single.cluster.games == source_dir / "examples");
  CHECK(single.cluster.copies == 1);
  CHECK(single.cluster.min_copies == 1);
  CHECK_FALSE(single.tls);

  const Config local = must(load(fs::relative(source_dir / "cluster-config/three-nodes.toml")));
  CHECK(local.auth.mode == Auth::Mode::anonymous);
  CHECK(local.cluster.min_copies == 2);
  CHECK(local.etcd.endpoints.at(2) == "https://127.0.0.1:7603");
  CHECK(must(local.node("b")).gateway == Address{"127.0.0.1", 7402});
  CHECK(must(local.node("b")).data.is_absolute());
  CHECK_THAT(error_of(local.node("d")).message, Contains(R"("a", "b" or "c")"));

  for (const char* name : {"hmac-secret", "admin-token", "ca.pem", "node.pem", "node.key"}) {
    folder.write(fs::path("secrets") / name, "0123456789abcdef0123456789abcdef\r\n");
  }
  const Config production = accept(ready("production.toml"));
  CHECK(production.auth.admin_token == "0123456789abcdef0123456789abcdef");
  CHECK(production.tls->key_file == folder.path() / "secrets/node.key");
  CHECK(production.etcd.endpoints.at(0) == "https://a.example.com:7601");
}

TEST_CASE_METHOD(Files, "etcd is kept only where it is used") {
  const std::string all = ready("three-nodes.toml");
  const Config one = accept(all.substr(0, all.find("[[node]]\nname = \"b\"")));
  CHECK_FALSE(one.etcd.managed);
  CHECK(one.etcd.endpoints.empty());
  CHECK_FALSE(one.nodes[0].peer);
  CHECK_FALSE(one.nodes[0].etcd_client);

  const Config two = accept(all.substr(0, all.find("[[node]]\nname = \"c\"")));
  CHECK(two.cluster.copies == 2);
  CHECK(two.etcd.endpoints.size() == 2);

  const Config four = accept(
      all + "[[node]]\nname = 'd'\ngateway = '[::1]:7404'\npeer = 'localhost:7504'\ndata = 'd'\n");
  CHECK(four.cluster.copies == 3);
  CHECK(four.etcd.endpoints.size() == 3);

  const Config outside = accept(three("managed = true", "endpoints = ['HTTP://LocalHost:2379/']"));
  CHECK(outside.etcd.endpoints == std::vector<std::string>{"http://localhost:2379"});
  CHECK_FALSE(outside.nodes[0].etcd_peer);
  CHECK(accept(three("[cluster]", "[cluster]\ncopies = 1")).cluster.min_copies == 1);
}

TEST_CASE_METHOD(Files, "trusted proxies are addresses or whole ranges") {
  const auto with = [](const std::string& item) {
    return minimal + "[gateway]\ntrusted_proxies = ['" + item + "']\n";
  };
  const auto covers = [&](const std::string& range, const char* address) {
    return is_within(read_ip(address).value(), accept(with(range)).gateway.trusted_proxies.at(0));
  };
  CHECK(covers("172.16.0.0/12", "172.31.255.255"));
  CHECK(covers("172.16.0.0/12", "::ffff:172.16.0.1"));
  CHECK_FALSE(covers("172.16.0.0/12", "172.32.0.0"));
  CHECK(covers("192.0.2.7", "192.0.2.7"));
  CHECK_FALSE(covers("192.0.2.7", "192.0.2.6"));
  CHECK(covers("fd00::/8", "fdab::1"));
  CHECK_FALSE(covers("::/8", "192.0.2.7"));
  for (const char* wrong : {"proxy", "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/-1", "10.0.0.0/8x",
                            "10.0.0.1/8", "0.0.0.0/0", "::/0", "::1/129", "10.0.0.1:80"}) {
    CHECK_THAT(refuse(with(wrong)), Contains("trusted_proxies") && Contains(wrong));
  }
}

TEST_CASE("only a host name can be unknown or move") {
  for (const char* fixed : {"192.0.2.7:1", "[2001:db8::7]:1", "0.0.0.0:1", "localhost:1"}) {
    CHECK_FALSE(parse_address(fixed).value().is_named());
  }
  CHECK(parse_address("tenure-0.peers:1").value().is_named());
}

TEST_CASE_METHOD(Files, "values may be written as people write them") {
  const Config config = accept("\xEF\xBB\xBF" + edited(minimal + R"(
[auth]
mode = "Anonymous"
[limits]
frame_bytes = "4 mib"
id_bytes = 100
[timing]
evict_after = "1.5m"
[presence]
save_interval = 0
max_speed = 2.5
floor_y = -4
[runtime]
log_level = "WARN"
loops = 3
)",
                                                       "\n", "\r\n"));
  CHECK(config.auth.mode == Auth::Mode::anonymous);
  CHECK(config.limits.frame_bytes == 4 * mib);
  CHECK(config.limits.id_bytes == 100);
  CHECK(config.timing.evict_after == 90s);
  CHECK(config.presence.save_interval == 0ms);
  CHECK(config.presence.max_speed == 2.5);
  CHECK(config.presence.floor_y == -4);
  CHECK(config.runtime.log_level == "warn");
  CHECK(config.runtime.loops == 3);
}

TEST_CASE("durations and sizes and addresses have one reading") {
  CHECK(parse_duration("0.1s") == 100ms);
  CHECK(parse_size("1.5KB") == 1500);
  for (const char* bad : {"", "5", "-1s", "1,5s", "0.5ms", "1e3s", "nans", "infs", "1m30s"}) {
    CAPTURE(bad);
    CHECK_FALSE(parse_duration(bad));
  }
  for (const char* bad : {"MiB", "4M", "0.5", "-1", "99999999999999999999GiB"}) {
    CAPTURE(bad);
    CHECK_FALSE(parse_size(bad));
  }
  for (const char* bad :
       {"7401", ":7401", "host", "host:0", "host:65536", "::1:80", "1.2.3:80", "a b:1", "[x]:1"}) {
    CAPTURE(bad);
    CHECK_FALSE(parse_address(bad));
  }
  CHECK(parse_address("[0:0::1]:80")->to_string() == "[::1]:80");
  for (const char* loopback : {"127.9.0.1:1", "[::1]:1", "LOCALHOST:1", "[::ffff:127.0.0.1]:1"}) {
    CHECK(parse_address(loopback)->is_loopback());
  }
  for (const char* outside : {"0.0.0.0:1", "[::]:1", "127.0.0.1.example.com:1", "10.0.0.1:1"}) {
    CHECK_FALSE(parse_address(outside)->is_loopback());
  }
}

TEST_CASE_METHOD(Files, "a mistake in one key names its line and the fix") {
  const auto [added, expected] = GENERATE(table<std::string, std::string>({
      {"gatway = 1", R"(8: unknown key "gatway"; did you mean "gateway"?)"},
      {"colour = 1", R"(8: unknown key "colour"; use "name", "gateway")"},
      {"shards = 1", R"(8: unknown key "shards" here; move it under [cluster])"},
      {"[Limit]", R"(8: unknown section "Limit"; did you mean "limits"?)"},
      {"[[nodes]]", R"(8: unknown section "nodes"; did you mean "node"?)"},
      {"[[auth]]", R"(8: "auth" has the wrong form; write [auth])"},
      {"[auth]\nmode = 'anonymus'", R"(9: "mode" has the unknown value "anonymus"; did you mean)"},
      {"[limits]\nnesting = 101", R"(9: "nesting" is 101; it must be an integer from 4 to 100)"},
      {"[limits]\nnesting = -1", R"(9: "nesting" is -1;)"},
      {"[limits]\nframe_bytes = '17MiB'",
       R"(9: "frame_bytes" is the text "17MiB"; it must be a size)"},
      {"[timing]\nheartbeat = 100", R"(9: "heartbeat" is 100; it must be a duration from "10ms")"},
      {"[timing]\nheartbeat = '1s'\nsuspect_after = '2s'",
       R"(10: "suspect_after" is under three heartbeats)"},
      {"[timing]\nheartbeat = 1s", "9: "},
      {"[presence]\nmax_speed = nan", R"(9: "max_speed" is )"},
      {"[etcd]\nmanaged = 'yes'", R"(9: "managed" is the text "yes"; it must be true or false)"},
      {"[tls]\nca_file = 'pem'", R"(8: [tls] has no "cert_file")"},
      {"[tls]\nca_file = 'absent'", R"(9: "ca_file" names )"},
      {"peer = '0.0.0.0:1'", R"(8: "peer" is the text "0.0.0.0:1"; it must be this host's own)"},
      {"[[node]]\nname = 'a/b'", R"(9: "name" is the text "a/b"; it must be 1 to 32 letters)"},
      {"[[node]]\nname = 'b'", R"(8: [[node]] has no "gateway")"},
  }));
  CHECK_THAT(refuse(minimal + added), Catch::StartsWith(expected));
}

TEST_CASE_METHOD(Files, "settings that contradict each other are refused") {
  const auto [from, to, expected] = GENERATE(table<std::string, std::string, std::string>({
      {R"(name = "c")", R"(name = "a")", R"(node "a" is already on line)"},
      {"data/c", "data/x/../a/", R"(has the data folder of node "a")"},
      {"127.0.0.1:7503", "localhost:7401", R"(is taken by gateway "127.0.0.1:7401" of node "a")"},
      {"127.0.0.1:7403", "0.0.0.0:7702", "is taken by etcd_peer"},
      {"[cluster]", "[cluster]\ncopies = 4", "above the number of nodes"},
      {"[cluster]", "[cluster]\ncopies = 2\nmin_copies = 3", R"(above "copies")"},
      {"[cluster]", "[cluster]\nshards = 1025", "from 1 to 1024"},
      {"managed = true", "", "several nodes need etcd"},
      {"[etcd]", "[etcd]\nendpoints = ['http://127.0.0.1:1']", "keep one of them"},
      {R"(etcd_peer = "127.0.0.1:7702")", "", R"(node "b" has no "etcd_peer")"},
      {R"(peer = "127.0.0.1:7502")", "", R"(node "b" has no "peer")"},
      {"127.0.0.1:7602", "10.0.0.2:7602", "needs mutual TLS"},
      {"managed = true", "endpoints = ['https://10.0.0.1:2379']", "needs mutual TLS"},
      {"managed = true", "endpoints = ['http://10.0.0.1:2379']\n" + tls, "use https://"},
      {"127.0.0.1:7402", "0.0.0.0:7402", "allow_anonymous_off_loopback"},
      {"[auth]", "[auth]\nadmin_token_file = 'c.toml'", "keep one of them"},
  }));
  CHECK_THAT(refuse(three(from, to)), Contains(expected));
}

TEST_CASE_METHOD(Files, "whole files are checked too") {
  CHECK_THAT(refuse(""), Contains("no [cluster]"));
  CHECK_THAT(refuse(edited(minimal, "\n", "\r")), Contains("LF or CRLF"));
  CHECK_THAT(refuse(minimal.substr(0, minimal.find("[[node]]"))), Contains("no [[node]]"));
  CHECK_THAT(refuse(edited(minimal, "[[node]]", "[node]")), Contains("write [[node]]"));
  CHECK_THAT(refuse(three("127.0.0.1:7502", "10.0.0.2:7502") + tls), Contains("cannot reach it"));
  CHECK_THAT(error_of(load(folder.path() / "absent")).message, Contains("No such file"));
  CHECK_THAT(error_of(load(folder.path())).message, Contains("is a folder"));
  std::string crowd = minimal;
  for (std::size_t i = 0; i < most_nodes; ++i) crowd += minimal.substr(minimal.find("[[node]]"));
  CHECK_THAT(refuse(crowd), Contains("at most 64"));
  const std::string open = "[auth]\nmode = 'anonymous'\nallow_anonymous_off_loopback = true";
  CHECK(accept(edited(minimal, "127.0.0.1", "[::]") + open).nodes[0].gateway.host == "::");
}

TEST_CASE_METHOD(Files, "a placeholder is no secret for a gateway off loopback") {
  const std::string secret =
      GENERATE("change-me-0123456789", "CHANGE_ME_0123456789", "please-ChangeMe-first");
  const std::string padded = secret + "-0123456789abcdef";
  folder.write("secret", "\xEF\xBB\xBF" + padded + "\r\n");
  setenv("CONFIG_TEST_SECRET", padded.c_str(), 1);
  const std::string host = GENERATE("0.0.0.0", "[::]", "10.0.0.1", "play.example.com");
  for (const std::string& line :
       {"admin_token = '" + secret + "'", "hmac_secret = '" + padded + "'",
        std::string("admin_token_file = 'secret'"),
        std::string("hmac_secret_env = 'CONFIG_TEST_SECRET'")}) {
    CAPTURE(line);
    accept(minimal_auth + line);
    CHECK_THAT(refuse(edited(minimal, "127.0.0.1", host) + "[auth]\n" + line),
               Catch::StartsWith("9: \"" + line.substr(0, line.find(' '))) &&
                   Contains("placeholder") && !Contains(secret));
  }
  accept(edited(minimal, "127.0.0.1", host) + "[auth]\nadmin_token = 'kQ4vX9sLw2ZpT7bN'");
}

TEST_CASE_METHOD(Files, "an HS256 secret has 32 bytes and an admin token may have fewer") {
  const std::string secret = "0123456789abcdef0123456789abcdef";
  folder.write("short", secret.substr(1) + "\r\n");
  setenv("CONFIG_TEST_SECRET", secret.substr(1).c_str(), 1);
  for (const std::string& line :
       {"hmac_secret = '" + secret.substr(1) + "'", std::string("hmac_secret_file = 'short'"),
        std::string("hmac_secret_env = 'CONFIG_TEST_SECRET'")}) {
    CHECK_THAT(refuse(minimal_auth + line), Contains("hmac_secret") && Contains("32"));
  }
  const Config config = accept(minimal + "[auth]\nadmin_token = 'floor-admin-token-0123456789'\n" +
                               "hmac_secret = '" + secret + "'");
  CHECK(config.auth.hmac_secret == secret);
}

TEST_CASE_METHOD(Files, "errors never show a secret") {
  folder.write("short", "31337");
  const std::string line = GENERATE(
      "admin_token = '31337'", "admin_token = 31337", "admin_token = 31337313373133731337313373",
      "admin_token = \"31337", "admin_tokn = '31337'", "admin_token_file = 'short'",
      "hmac_secret_file = '31337'", "hmac_secret = ['31337']", "hmac_secret = 31337-01",
      "[etcd]\nendpoints = ['http://root:31337@127.0.0.1:2379']");
  CHECK_THAT(refuse(minimal + "[auth]\n" + line), !Contains("31337"));
}

TEST_CASE_METHOD(Files, "a damaged file loads or gives one line") {
  const std::string whole = ready("three-nodes.toml");
  std::mt19937_64 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string text = whole;
    text.replace(random() % text.size(), random() % 4, whole, random() % text.size(), random() % 4);
    CAPTURE(text);
    if (!load(folder.write("c.toml", text))) refuse(text);
  }
}

TEST_CASE_METHOD(Files, "no two providers can give the same user id") {
  const auto provider = [](const std::string& issuer, const std::string& more = "") {
    return "[[auth.provider]]\nissuer = '" + issuer +
           "'\naudience = 'game'\njwks_url = 'https://keys.example.com/'\n" + more;
  };
  const std::string first = minimal_auth + "mode = 'anonymous'\n" + provider("https://a.example/");
  CHECK(accept(first + provider("b")).auth.providers.at(0).name == "a.example");
  CHECK_THAT(refuse(first + provider("https://a.example/")), Contains(R"(this "issuer")"));
  for (const char* name : {"name = 'a.example'", "name = 'a.example:b'", "name = 'guest'"}) {
    CHECK_THAT(refuse(first + provider("b", name)), Contains("of its own"));
  }
  CHECK_THAT(refuse(edited(first, "https://keys", "http://keys")), Contains("use https://"));
}

TEST_CASE_METHOD(Files, "guests are off where users must sign in, and need a key") {
  const std::string secret = "hmac_secret = '0123456789abcdef0123456789abcdef'\n";
  CHECK(accept(minimal_auth + "mode = 'anonymous'").auth.guests);
  CHECK_FALSE(accept(minimal_auth + secret).auth.guests);
  CHECK(accept(minimal_auth + secret + "guests = true").auth.guests);
  CHECK_THAT(refuse(minimal_auth + "public_key = 'the text of a public key'\nguests = true"),
             Contains("can sign"));
}

TEST_CASE_METHOD(Files, "each service has its own name") {
  const std::string service = "[[service]]\nname = 'shop'\nurl = 'https://shop.example.com/'\n";
  const std::string first = minimal_auth + "mode = 'anonymous'\n" + service;
  CHECK(accept(first).services.at(0).name == "shop");
  CHECK_THAT(refuse(first + service), Contains("already"));
  CHECK_THAT(refuse(first + R"(token = "a\nb")"), Contains("one line"));
}

TEST_CASE("the reference names every key under its section") {
  const std::string reference = testing::read_file(source_dir / "docs/operate/config.md");
  Config config;
  Node node;
  std::vector<Section> sections = sections_of(config, "");
  sections.push_back(section_of(node, ""));
  Provider provider;
  sections.push_back(section_of(provider, ""));
  Service service;
  sections.push_back(section_of(service, ""));
  for (const auto& [name, settings] : sections) {
    const std::string header = "[" + std::string(name) + "]";
    const std::size_t begin =
        std::min(reference.find("\n## " + header), reference.find("\n## [" + header + "]"));

    CAPTURE(name);
    REQUIRE(begin != std::string::npos);
    const std::string text = reference.substr(begin, reference.find("\n## ", begin + 1) - begin);
    for (const Setting& setting : settings) {
      CHECK_THAT(text, Contains(" `" + std::string(setting.key) + "`"));
    }
  }
}

}  // namespace tenure::config
