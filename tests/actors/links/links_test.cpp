#include "actors/links/links.hpp"

#include "cluster-config/notation.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/sandbox.hpp"

namespace tenure::actors {
namespace {

using LinkNews = std::vector<std::string>;

// A resolver's answers: IP addresses, by host name.
using LinkHosts = std::map<std::string, std::string>;

// One node's links, stepped by the test on a clock that only it moves.
class SteppedLinks {
 public:
  SteppedLinks(const config::Config& config, const NodeName& name, const lease::Members& members,
               LinkHosts known = {})
      : hosts(std::move(known)),
        links_({config,
                {.node = name, .cluster_id = "one"},
                must(listen_on(address_of(*config::parse_address(members->find(name)->peer)))),
                *poller_,
                nullptr,
                [this](const NodeInput& input) { note(input); },
                members},
               {[this] { return now_; },
                [this](const config::Address& address) { return look_up_at_once(address); },
                [this](LinksInput input) { waiting_.push_back(std::move(input)); }}) {
    must(links_.start());
  }

  void give(LinksInput input) {
    links_.receive(std::move(input));
    links_.flush();
  }

  void tick_after(Millis time) {
    now_ += time;
    give(Tick{});
  }

  // Takes in what its sockets have for it now.
  void step() {
    for (LinksInput& input : std::exchange(waiting_, {})) give(std::move(input));
    give(poller_->take());
  }

  bool has_news() const { return !news_.empty(); }
  // What it has told its node since the last call.
  LinkNews take_news() { return std::exchange(news_, {}); }

  LinkHosts hosts;
  int failed_lookups = 0;

 private:
  config::Address address_of(const config::Address& address) const {
    return address.is_named() ? config::Address{hosts.at(address.host), address.port} : address;
  }

  std::future<Result<Endpoint>> look_up_at_once(const config::Address& address) {
    std::promise<Result<Endpoint>> found;
    if (address.is_named() && !hosts.contains(address.host)) {
      ++failed_lookups;
      found.set_value(Error{Code::unavailable, "cannot resolve " + address.host});
    } else {
      found.set_value(resolve(address_of(address)));
    }
    return found.get_future();
  }

  void note(const NodeInput& input) {
    if (const auto* up = std::get_if<LinkUp>(&input)) {
      news_.push_back("up " + up->peer + " " + std::to_string(up->link_number));
    } else if (const auto* down = std::get_if<LinkDown>(&input)) {
      news_.push_back("down " + down->peer);
    } else if (const auto* heartbeat = std::get_if<PeerHeartbeat>(&input)) {
      news_.push_back("heartbeat " + heartbeat->status);
    } else {
      news_.push_back("batch " + std::get<PeerBatch>(input).bytes);
    }
  }

  Links::Clock::time_point now_{std::chrono::hours(1)};
  LinkNews news_;
  std::vector<LinksInput> waiting_;
  std::unique_ptr<Poller> poller_ = must(Poller::open());
  Links links_;
};

// Steps both until `node` has something to say. A busy kernel may deliver a little late.
LinkNews next_news_beside(SteppedLinks& node, SteppedLinks& other) {
  for (int left = 1'000'000; left > 0 && !node.has_news(); --left) {
    node.step();
    other.step();
  }
  return node.take_news();
}

// Nodes "a" and "b" that go by host names, and at first know only their own. Not linked.
struct NamedPair {
  static lease::Members named_members() {
    replication::Membership membership;
    for (const std::string name : {"a", "b"}) {
      membership.nodes.push_back(
          {.name = name, .peer = name + ".test:" + std::to_string(testing::free_port())});
    }
    return std::make_shared<const replication::Membership>(std::move(membership));
  }

  void require_link() {
    REQUIRE(next_news_beside(a, b) == LinkNews{"up b 1"});
    REQUIRE(next_news_beside(b, a) == LinkNews{"up a 1"});
  }

  config::Config config;
  lease::Members members = named_members();
  SteppedLinks a{config, "a", members, LinkHosts{{"a.test", "127.0.0.1"}}};
  SteppedLinks b{config, "b", members, LinkHosts{{"b.test", "127.0.0.1"}}};
};

// Nodes "a" and "b" on loopback, linked.
struct LinkedPair {
  static constexpr Millis patience{1000};
  // Short enough not to count as a pause of the node's own.
  static constexpr Millis tick = patience / 4;

  LinkedPair() {
    config.timing.suspect_after = patience;
    a.tick_after(tick);
    REQUIRE(next_news(a) == LinkNews{"up b 1"});
    REQUIRE(next_news(b) == LinkNews{"up a 1"});
  }

  static lease::Members two_members() {
    replication::Membership membership;
    for (const char* name : {"a", "b"}) {
      membership.nodes.push_back(
          {.name = name, .peer = "127.0.0.1:" + std::to_string(testing::free_port())});
    }
    return std::make_shared<const replication::Membership>(std::move(membership));
  }

  LinkNews next_news(SteppedLinks& node) { return next_news_beside(node, &node == &a ? b : a); }

  config::Config config;
  lease::Members members = two_members();
  SteppedLinks a{config, "a", members};
  SteppedLinks b{config, "b", members};
};

}  // namespace

TEST_CASE_METHOD(LinkedPair, "a link that falls silent is dropped and made again") {
  a.give(SendBatch{"b", 1, false, "first"});
  CHECK(next_news(b) == LinkNews{"batch first"});

  for (Millis silent{0}; silent < patience; silent += tick) a.tick_after(tick);
  CHECK_FALSE(a.has_news());
  a.tick_after(tick);
  CHECK(a.take_news() == LinkNews{"down b"});

  CHECK(next_news(a) == LinkNews{"up b 2"});
  LinkNews of_b = next_news(b);
  if (of_b.size() == 1) of_b.push_back(next_news(b).at(0));
  CHECK(of_b == LinkNews{"down a", "up a 2"});

  a.give(SendBatch{"b", 1, false, "for the old link"});
  a.give(SendBatch{"b", 2, false, "second"});
  CHECK(next_news(b) == LinkNews{"batch second"});
}

TEST_CASE_METHOD(NamedPair, "a peer whose name is unknown is linked once it resolves") {
  for (int ticks = 0; ticks < 20; ++ticks) a.tick_after(Millis{50});
  CHECK(a.failed_lookups == 4);
  a.hosts["b.test"] = "127.0.0.1";
  a.tick_after(Millis{250});
  require_link();
}

TEST_CASE_METHOD(NamedPair, "a node whose new address is not yet known dials its peer") {
  a.hosts["b.test"] = "127.0.0.3";
  b.hosts["a.test"] = "127.0.0.1";
  a.tick_after(Millis{50});
  b.tick_after(Millis{1000});
  require_link();
}

TEST_CASE_METHOD(NamedPair, "two dials that cross do not go on closing each other") {
  a.hosts["b.test"] = b.hosts["a.test"] = "127.0.0.1";
  b.tick_after(Millis{1000});
  bool is_heard = false;
  // Each round has both dial at one moment, if they will.
  for (int round = 0; round < 15 && !is_heard; ++round) {
    b.tick_after(Millis{30});
    a.tick_after(Millis{30});
    for (int steps = 0; steps < 1000; ++steps) {
      a.step();
      b.step();
    }
    a.give(SendHeartbeat{"well"});
    b.step();
    is_heard = std::ranges::count(b.take_news(), "heartbeat well") > 0;
  }
  CHECK(is_heard);
}

TEST_CASE_METHOD(NamedPair, "a node that has been heard leaves the dialling to its peer") {
  a.hosts["b.test"] = "127.0.0.1";
  a.tick_after(Millis{50});
  require_link();
  a.give(SendHeartbeat{"well"});
  REQUIRE(next_news_beside(b, a) == LinkNews{"heartbeat well"});
  for (int ticks = 0; ticks < 40; ++ticks) b.tick_after(Millis{50});
  CHECK(b.take_news() == LinkNews{"down a"});
  CHECK(b.failed_lookups == 0);
}

TEST_CASE_METHOD(NamedPair, "a node listens where its name has moved to") {
  a.hosts["b.test"] = b.hosts["b.test"] = "127.0.0.2";
  b.tick_after(Millis{50});
  a.tick_after(Millis{50});
  require_link();
}

TEST_CASE("a stale name that leads to another peer leaves the link to that one alone") {
  const config::Config config;
  const std::string domain = ".test:" + std::to_string(testing::free_port());
  replication::Membership membership;
  for (const std::string name : {"a", "b", "c"})
    membership.nodes.push_back({.name = name, .peer = name + domain});
  const auto members = std::make_shared<const replication::Membership>(std::move(membership));
  const LinkHosts hosts{{"a.test", "127.0.0.1"}, {"b.test", "127.0.0.2"}};
  SteppedLinks a(config, "a", members, hosts);
  SteppedLinks b(config, "b", members, hosts);
  a.tick_after(Millis{50});
  REQUIRE(next_news_beside(a, b) == LinkNews{"up b 1"});
  REQUIRE(next_news_beside(b, a) == LinkNews{"up a 1"});

  a.hosts["c.test"] = "127.0.0.2";
  a.tick_after(Millis{250});
  for (int round = 0; round < 8; ++round) {
    a.give(SendHeartbeat{"well"});
    REQUIRE(next_news_beside(b, a) == LinkNews{"heartbeat well"});
    a.step();
  }
  CHECK_FALSE(a.has_news());
}

TEST_CASE_METHOD(LinkedPair, "heartbeats keep a link past the timeout") {
  for (Millis passed{0}; passed < 3 * patience; passed += tick) {
    b.give(SendHeartbeat{"well"});
    a.tick_after(tick);
    REQUIRE(next_news(a) == LinkNews{"heartbeat well"});
  }
}

TEST_CASE_METHOD(LinkedPair, "a node that is paused again and again still notices silence") {
  for (int pauses = 0; pauses < 5; ++pauses) a.tick_after(2 * tick);
  CHECK(next_news(a) == LinkNews{"down b"});
}

TEST_CASE_METHOD(LinkedPair, "a node that was paused reads before it blames its peer") {
  b.give(SendHeartbeat{"meanwhile"});
  a.tick_after(10 * patience);
  CHECK(next_news(a) == LinkNews{"heartbeat meanwhile"});
  a.tick_after(tick);
  CHECK_FALSE(a.has_news());
}

}  // namespace tenure::actors
