// A cluster whose nodes and etcd members use mutual TLS.
#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"
#include "tests/support/certificates.hpp"

namespace tenure::testing {
namespace {

const Settings tls_files{{"tls.ca_file", R"("ca.pem")"},
                         {"tls.cert_file", R"("node.pem")"},
                         {"tls.key_file", R"("node.key")"}};

bool sees_up(const Cluster& cluster, const NodeName& via, const NodeName& name) {
  const Value status = must(cluster.admin(via, "admin.status"));
  return std::ranges::any_of(status["nodes"].as<Array>(), [&](const Value& node) {
    return node["name"] == Value(name) && node["up"] == Value(true);
  });
}

}  // namespace

TEST_CASE("with TLS a cluster survives a killed owner and gives it a new copy") {
  Cluster cluster({.settings = tls_files});
  make_certificates(cluster.folder());
  cluster.start();
  open_world(cluster, "w", {"ada"});
  const NodeName owner = cluster.owner_of("w");
  const NodeName via = cluster.others(owner).front();
  Load load(cluster.connect(via, "ada"), {.world = "w"});
  load.await_more(200);
  cluster.kill(owner);
  load.await_more(200);
  const Ledger& ledger = load.stop();
  REQUIRE(cluster.owner_of("w", via) != owner);

  // Far more than one TLS record, in both directions.
  cluster.start();
  require_intact(state_of(cluster, owner, "w"), ledger);
  Map large = Transfer{}.request("w");
  large["input"].as<Map>()["padding"] = std::string(900'000, 'x');
  must(cluster.call(owner, "ada", "world.command", large));
}

TEST_CASE("with TLS a node whose certificate is from another authority gets no link") {
  // The etcd is a plain one, so that only the links stand in the stranger's way.
  Cluster cluster({.settings = tls_files, .external_etcd = true});
  make_certificates(cluster.folder());
  cluster.start();
  open_world(cluster, "w", {"ada"});
  // Node a dials node b, and node b dials node c.
  cluster.kill("b");
  wait_until("b is missed",
             [&] { return !sees_up(cluster, "a", "b") && !sees_up(cluster, "c", "b"); });

  // It trusts the cluster's authority, so any refusal is the others'.
  const TempDir elsewhere;
  make_certificates(elsewhere);
  for (const char* name : {"node.pem", "node.key"}) {
    cluster.folder().write(name, read_file(elsewhere.path() / name));
  }
  cluster.launch("b");
  for (const NodeName& name : cluster.others("b")) {
    wait_until(name + " has refused b", [&] {
      const std::string log = cluster.log(name);
      return log.find("refused a link") != log.npos && log.find("certificate") != log.npos;
    });
    REQUIRE_FALSE(sees_up(cluster, name, "b"));
  }
  wait_until("b has been told why",
             [&] { return cluster.log("b").find("unknown ca") != std::string::npos; });
  REQUIRE_THAT(cluster.log("b"), !Catch::Contains("linked to node"));
  must(insist(cluster, "a", "world.command", Transfer{}.request("w", "k")));
}

TEST_CASE("with TLS a key that is not the certificate's gets one line") {
  const Cluster cluster({.settings = tls_files});
  make_certificates(cluster.folder());
  output_of(with_config(cluster, {"check"}));
  cluster.folder().write("node.key", read_file(cluster.folder().path() / "ca.key"));
  CHECK_THAT(failure_of(with_config(cluster, {"check"})), Catch::Contains("node.key"));
  CHECK_THAT(failure_of(run_node(cluster, "a")), Catch::Contains("node.key"));
}

}  // namespace tenure::testing
