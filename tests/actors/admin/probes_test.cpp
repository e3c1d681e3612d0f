#include "actors/admin/probes.hpp"

#include "tests/support/printing.hpp"

namespace tenure::actors {
namespace {

// A whole cluster of three nodes with their etcd and two shards, as node "a" sees it.
struct Probed {
  Probed() {
    for (const char* name : {"a", "b", "c"}) {
      members->nodes.push_back({.name = name, .etcd = "https://member"});
      view.up.emplace_back(name);
    }
    for (const char* owner : {"a", "b"}) {
      const replication::Record record{.owner = owner, .in_sync = {{"a"}, {"b"}, {"c"}}};
      view.shards.push_back({record, 0, true});
      members->plan.push_back(view.up);
    }
    view.membership = members;
  }

  void drop_copy(const NodeName& node, std::size_t shard) {
    std::erase_if(view.shards.at(shard).record.in_sync,
                  [&](const replication::Member& copy) { return copy.node == node; });
  }

  Status serves() const { return check_serves(view); }
  Status caught_up() const { return check_caught_up(view, "a"); }
  Status safe() const { return check_safe_to_stop(view, circumstances); }
  std::string danger() const { return error_of(safe()).message; }

  std::shared_ptr<replication::Membership> members = std::make_shared<replication::Membership>();
  ClusterView view;
  Circumstances circumstances{.nodes = {"a", "b", "c"}, .copies = 3, .min_copies = 2};
};

}  // namespace

TEST_CASE_METHOD(Probed, "a whole cluster passes every probe and a node outside it none") {
  CHECK((serves().ok() && caught_up().ok() && safe().ok()));
  view = {};
  CHECK_FALSE((serves().ok() || caught_up().ok() || safe().ok()));
}

TEST_CASE_METHOD(Probed, "one shard that is not served takes no gateway out of service") {
  view.shards[1].serving = false;
  drop_copy("a", 1);
  CHECK(serves().ok());
  CHECK(caught_up().ok());
  CHECK_THAT(danger(), Catch::Contains("1 shard"));
  view.shards[0].serving = false;
  CHECK_FALSE(serves().ok());
}

TEST_CASE_METHOD(Probed, "a node that is dead holds up no other node's start") {
  view.up.pop_back();
  drop_copy("c", 0);
  drop_copy("c", 1);
  CHECK(caught_up().ok());
  CHECK_THAT(danger(), Catch::Contains("node c"));
  view.out_of_reach["a"] = {"c"};
  CHECK_THAT(error_of(caught_up()).message, Catch::Contains("node c"));
}

TEST_CASE_METHOD(Probed, "a node serves before it has caught up") {
  SECTION("with its copies") {
    drop_copy("a", 1);
  }
  SECTION("with its etcd member") {
    view.without_etcd = {"a"};
  }
  CHECK(serves().ok());
  CHECK_FALSE(caught_up().ok());
  CHECK_FALSE(safe().ok());
}

TEST_CASE_METHOD(Probed, "no node may stop while another is in trouble") {
  SECTION("stopping") {
    view.stopping = {"b"};
  }
  SECTION("without its etcd member") {
    view.without_etcd = {"b"};
  }
  SECTION("with a damaged disk") {
    view.disks["b"].damaged_shards = 1;
  }
  CHECK_THAT(danger(), Catch::Contains("node b"));
  CHECK(caught_up().ok());
}

TEST_CASE_METHOD(Probed, "no node may stop while two others cannot reach each other") {
  view.out_of_reach["b"] = {"c"};
  CHECK(danger() == "node b cannot reach node c");
  CHECK_THAT(to_json(verdict_on(view, circumstances)),
             Catch::Contains("degraded") && Catch::Contains(danger()));
  CHECK(caught_up().ok());
  view.up.pop_back();
  CHECK(danger() == "node c is down");
}

TEST_CASE_METHOD(Probed, "a node whose copies have been rebuilt is not missed") {
  members->nodes.push_back({.name = "d"});
  CHECK_THAT(danger(), Catch::Contains("node d"));
  members->nodes.back().gone = true;
  CHECK(safe().ok());
}

TEST_CASE_METHOD(Probed, "a cluster with nothing to spare is never safe") {
  SECTION("no copy") {
    circumstances.min_copies = 3;
    CHECK_THAT(danger(), Catch::Contains("min_copies"));
  }
  SECTION("no etcd member") {
    members->nodes.back().etcd.clear();
    CHECK_THAT(danger(), Catch::Contains("etcd"));
  }
  SECTION("no other node") {
    view.membership = nullptr;
    CHECK_THAT(danger(), Catch::Contains("alone"));
  }
  CHECK(caught_up().ok());
}

TEST_CASE_METHOD(Probed, "a certificate near its end is a cause but no danger") {
  const Timestamp end = 825 * certificate_day;
  view.certificates["b"] = {CertificateEnd{"tls.cert_file", end, alert_time(0, end)}};
  const auto verdict_with = [&](Timestamp days_left) {
    circumstances.now = end - days_left * certificate_day;
    return to_json(verdict_on(view, circumstances));
  };
  CHECK_THAT(verdict_with(31), Catch::Contains("healthy"));
  CHECK_THAT(verdict_with(30), Catch::Contains("degraded") && Catch::Contains("node b") &&
                                   Catch::Contains("30 days") && Catch::Contains("tls.cert_file"));
  CHECK_THAT(verdict_with(0), Catch::Contains("has ended"));
  CHECK(safe().ok());
  CHECK(alert_time(0, 90 * certificate_day) == 72 * certificate_day);
}

}  // namespace tenure::actors
