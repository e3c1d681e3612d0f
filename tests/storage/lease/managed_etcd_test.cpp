#include <fcntl.h>
#include <sys/wait.h>
#include <csignal>

#include "storage/lease/etcd/keyspace.hpp"
#include "storage/lease/managed/member_log.hpp"
#include "storage/lease/managed/ports.hpp"
#include "tests/storage/lease/etcd_fixture.hpp"
#include "tests/support/printing.hpp"

namespace tenure::lease::fixture {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;

// Has node a run a script in etcd's place, as a member that has data.
void use_script(Etcd& etcd, const std::string& body) {
  etcd.config.etcd.program = etcd.folder.write("program", "#!/bin/sh\n" + body + "\n");
  fs::permissions(etcd.config.etcd.program, fs::perms::owner_all);
  etcd.folder.write("a/etcd/member/wal/0.wal", "");
}

std::string output_of(const Etcd& etcd) {
  return testing::read_file(etcd.folder.path() / "a/etcd.log");
}

std::string process_file(int pid, const std::string& name) {
  return testing::read_file("/proc/" + std::to_string(pid) + "/" + name);
}

// A zombie has no command line.
bool is_running(int pid) {
  return !process_file(pid, "cmdline").empty();
}

std::size_t member_count(const Etcd& etcd) {
  return items_in(etcd.call(0, "/v3/cluster/member/list")["members"]).size();
}

}  // namespace

TEST_CASE("a missing program or a busy port is an error before anything runs") {
  Etcd etcd;
  const config::Node& node = etcd.config.nodes[0];
  CHECK(must(find_etcd_program(etcd.config.etcd)).filename() == "etcd");
  config::Config without = etcd.config;
  without.etcd.program = "no-such-etcd";
  CHECK_THAT(error_of(ManagedEtcd::start(without, node)).message,
             Contains("no-such-etcd") && Contains("apt-get install etcd-server"));
  CHECK(must(ManagedEtcd::start(
            without, config::Node{.name = "d", .data = etcd.folder.path() / "d"})) == nullptr);

  const process::Descriptor taken = must(listen_on(*node.etcd_peer));
  CHECK_THAT(error_of(ManagedEtcd::start(etcd.config, node)).message,
             Contains("etcd_peer " + node.etcd_peer->to_string()) && Contains("in use"));
  CHECK_FALSE(fs::exists(node.data));
}

TEST_CASE("an etcd is founded without a lost host whose name is gone too") {
  Etcd etcd;
  config::Node& lost = etcd.config.nodes[2];
  // With its empty label, the name is refused before any name server is asked.
  lost.etcd_client.value().host = lost.etcd_peer.value().host = "c..invalid";
  const auto a = must(ManagedEtcd::start(etcd.config, etcd.config.nodes[0], {"c"}));
  const auto b = must(ManagedEtcd::start(etcd.config, etcd.config.nodes[1], {"c"}));
  CHECK(eventually([&] { return etcd.serves(0) && etcd.serves(1); }));
}

TEST_CASE("a member inherits nothing from its node and is restarted") {
  Etcd etcd;
  use_script(etcd, "exec sleep 100");
  const process::Descriptor inheritable(open("/dev/null", O_RDONLY));
  setenv("ETCD_NAME", "other", 1);
  etcd.start(0);
  unsetenv("ETCD_NAME");
  REQUIRE(eventually([&] { return process_file(etcd.pid(0), "comm") == "sleep\n"; }));
  const int pid = etcd.pid(0);
  const fs::path descriptors = "/proc/" + std::to_string(pid) + "/fd";
  CHECK(eventually([&] { return std::distance(fs::directory_iterator(descriptors), {}) == 3; }));
  CHECK_THAT(process_file(pid, "environ"), !Contains("ETCD_NAME"));
  CHECK(getpgid(pid) != getpgrp());

  // Takes effect only if the signal is not left blocked.
  kill(pid, SIGTERM);
  REQUIRE(eventually([&] { return etcd.pid(0) != pid && etcd.pid(0) != 0; }));
  const int restarted = etcd.pid(0);
  etcd.stop(0);
  CHECK_FALSE(is_running(restarted));
}

TEST_CASE("a member's log is bounded and one that ignores SIGTERM is still stopped") {
  Etcd etcd;
  use_script(etcd, "trap '' TERM; head -c 5000000 /dev/zero; exec sleep 100");
  etcd.start(0);
  REQUIRE(eventually([&] {
    return fs::exists(etcd.folder.path() / "a/etcd.log.1") &&
           output_of(etcd).size() < MemberLog::most_bytes;
  }));
  const int pid = etcd.pid(0);
  etcd.stop(0);
  CHECK_FALSE(is_running(pid));
}

TEST_CASE("a member dies with a node that is killed") {
  Etcd etcd;
  use_script(etcd, "echo $$; exec sleep 100");
  const pid_t node = fork();
  REQUIRE(node >= 0);
  if (node == 0) {
    const auto member = ManagedEtcd::start(etcd.config, etcd.config.nodes[0]);
    sleep(60);
    _exit(0);
  }
  const bool started = eventually([&] { return output_of(etcd).ends_with('\n'); });
  kill(node, SIGKILL);
  waitpid(node, nullptr, 0);
  REQUIRE(started);
  CHECK(eventually([&] { return !is_running(std::stoi(output_of(etcd))); }));
}

TEST_CASE("members start in any order and one that lost its data is replaced") {
  Etcd etcd;
  etcd.start(2);
  etcd.start(1);
  etcd.start(0);
  for (std::size_t i = 0; i < 3; ++i) REQUIRE(eventually([&] { return etcd.serves(i); }));
  Client early(etcd.config, "b");
  early.start();
  etcd.kill(0);
  const replication::Lease written = early.advance({0});
  // A node does not join while its own member is missing, though the others would answer.
  CHECK(error_of(connect_etcd(etcd.config, "a")->join("")).code == Code::unavailable);
  etcd.start(0);
  REQUIRE(eventually([&] { return etcd.serves(0); }));

  // All stop, and the one that has lost its data is the first to come back.
  const std::string old_id = etcd.member_id(2);
  const fs::path data = etcd.config.nodes[2].data;
  const fs::path old_copy = etcd.folder.path() / "old-copy";
  for (std::size_t i = 0; i < 3; ++i) etcd.kill(i);
  fs::rename(data, old_copy);
  for (const std::size_t i : {2, 1, 0}) etcd.start(i);
  REQUIRE(eventually([&] { return etcd.serves(2); }));
  const std::string new_id = etcd.member_id(2);
  CHECK(new_id != old_id);
  CHECK(member_count(etcd) == 3);

  // It comes back as a member that has since been removed.
  etcd.kill(2);
  fs::remove_all(data);
  fs::rename(old_copy, data);
  etcd.start(2);
  REQUIRE(eventually([&] { return etcd.serves(2); }));
  CHECK(etcd.member_id(2) != old_id);
  CHECK(etcd.member_id(2) != new_id);
  CHECK(fs::exists(data / "etcd.old"));

  etcd.kill(0);
  CHECK(Client(etcd.config, "c").newest({0}) == written);
  CHECK(early.advance({0}).record == record_at(2));
  CHECK_FALSE(early.lost());
}

TEST_CASE("a replacement goes on from where a crash left it") {
  Etcd etcd;
  etcd.start_all();
  const std::string old_id = etcd.member_id(2);
  etcd.kill(2);
  fs::remove_all(etcd.config.nodes[2].data);
  const auto change = [&](const std::string& verb, const Map& request, std::size_t members) {
    REQUIRE(eventually([&] {
      etcd.call(0, "/v3/cluster/member/" + verb, request);
      return member_count(etcd) == members;
    }));
  };
  change("remove", {{"ID", old_id}}, 2);
  change("add", {{"peerURLs", Array{"https://" + etcd.config.nodes[2].etcd_peer->to_string()}}}, 3);
  etcd.start(2);
  REQUIRE(eventually([&] { return etcd.serves(2); }));
  CHECK(member_count(etcd) == 3);
}

TEST_CASE("a member that comes back with an old copy of its data catches up") {
  Etcd etcd;
  etcd.start_all();
  const std::size_t member = etcd.leader() == 1 ? 2 : 1;
  const fs::path data = etcd.config.nodes[member].data;
  const fs::path old_copy = etcd.folder.path() / "old-copy";
  etcd.kill(member);
  fs::copy(data, old_copy, fs::copy_options::recursive);
  etcd.start(member);
  Client client(etcd.config, "a");
  client.start();
  const replication::Lease written = client.advance({0});
  REQUIRE(eventually([&] { return etcd.serves(member); }));

  etcd.kill(member);
  fs::remove_all(data);
  fs::rename(old_copy, data);
  etcd.start(member);
  REQUIRE(eventually([&] { return etcd.serves(member); }));
  CHECK(Client(etcd.config, etcd.config.nodes[member].name).newest({0}) == written);
}

}  // namespace tenure::lease::fixture
