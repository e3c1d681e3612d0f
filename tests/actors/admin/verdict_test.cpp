#include "actors/admin/verdict.hpp"

#include "tests/support/printing.hpp"
#include "wire/json.hpp"

namespace tenure::actors {
namespace {

// One shard with a copy on each of three nodes, as a gateway sees it over time.
struct Judged {
  Judged() { see({"a", "b", "c"}, "a", true); }

  void see(std::vector<NodeName> up, const NodeName& owner, bool serving) {
    const replication::Record record{.owner = owner, .in_sync = {{"a"}, {"b"}, {"c"}}};
    ClusterView next{std::move(up), {{record, 0, serving}}};
    note_handovers(next, view, now);
    view = std::move(next);
  }

  Value verdict() const {
    return verdict_on(view, {{"a", "b", "c"}, 3, etcd_down, now - Millis{10'000}});
  }

  ClusterView view;
  Millis now{50'000};
  bool etcd_down = false;
};

}  // namespace

TEST_CASE_METHOD(Judged, "a handover is healthy until it is stuck") {
  see({"a", "b", "c"}, "a", false);
  now += Millis{6000};
  see({"a", "b", "c"}, "b", false);
  CHECK(to_json(verdict()) == R"({"causes":[],"state":"healthy"})");
  now += Millis{6000};
  CHECK(to_json(verdict()) == R"({"causes":["1 shard is not serving"],"state":"not_ready"})");
  see({"a", "b", "c"}, "b", true);
  CHECK(verdict()["state"] == Value("healthy"));
}

TEST_CASE_METHOD(Judged, "a shard that has lost a node is not ready until it serves again") {
  const NodeName other = GENERATE("a", "b");
  see({other, "c"}, "a", false);
  CHECK(verdict()["state"] == Value("not_ready"));
  see({"a", "b", "c"}, "a", false);
  CHECK(verdict()["state"] == Value("not_ready"));
}

TEST_CASE_METHOD(Judged, "a shard that has never served is not being handed over") {
  view = {};
  see({"a", "b", "c"}, "a", false);
  see({"a", "b", "c"}, "a", false);
  CHECK(verdict()["state"] == Value("not_ready"));
}

TEST_CASE_METHOD(Judged, "without etcd a cluster is degraded and can hand nothing over") {
  etcd_down = true;
  CHECK(verdict()["state"] == Value("degraded"));
  CHECK_THAT(to_json(verdict()), Catch::Contains("etcd"));
  see({"a", "b", "c"}, "a", false);
  CHECK(verdict()["state"] == Value("not_ready"));
}

}  // namespace tenure::actors
