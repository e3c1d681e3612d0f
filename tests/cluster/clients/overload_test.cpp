// Far more work than a node can do, and a disk that takes no more.
#include <sys/mount.h>
#include <sys/resource.h>

#include "tests/cluster/checks/checks.hpp"
#include "tests/cluster/checks/shell.hpp"

namespace tenure::testing {
namespace {

using Catch::Contains;

constexpr std::size_t overload_kib = 1024;
constexpr std::size_t overload_mib = 1024 * overload_kib;

void add_heavy_game(const Cluster& cluster) {
  cluster.folder().write("games/heavy.lua", R"(return {
  id = "heavy",
  init = function(world) world.state.count = 0 end,
  commands = {
    count = function(world, user, input)
      world.state.count = world.state.count + 1
      world.state.last = input
      return world.state.count
    end,
    toil = function(world)
      for i = 1, 300000 do end
      world.state.count = world.state.count + 1
      return world.state.count
    end,
  },
})");
}

#ifdef TENURE_SANITIZED
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = false;
#endif

std::size_t peak_memory_of(pid_t pid) {
  const std::string status = read_file("/proc/" + std::to_string(pid) + "/status");
  return std::stoull(status.substr(status.find("VmHWM:") + 6)) * overload_kib;
}

// Reads the replies to a flood, each of which ran once or was refused as overloaded.
std::int64_t accepted_of_flood(client::Client& flooder, int sent) {
  std::int64_t accepted = 0;
  for (int i = 0; i < sent; ++i) {
    const Result<Value> result = client::result_of(must(flooder.receive(patience)));
    if (!result) REQUIRE(result.error().code == Code::overloaded);
    if (result) REQUIRE((*result)["value"] == Value(++accepted));
  }
  return accepted;
}

// Writes until the node ends, and gives the count last acknowledged.
std::int64_t write_until_stopped(const Cluster& cluster, Program& node) {
  client::Client ada = cluster.connect("a", "ada", client::Encoding::msgpack);
  std::int64_t acknowledged = 0;
  for (int i = 0; i < 3000; ++i) {
    const std::string filler = std::to_string(i) + std::string(64 * overload_kib, 'x');
    const Result<Value> result =
        ada.call("world.command", lab_command("w", "count", filler), patience);
    if (!result) break;
    acknowledged = (*result)["value"].as<std::int64_t>();
  }
  CHECK(node.wait() == 1);
  return acknowledged;
}

// A small file system over a folder, where the test may mount one.
class SmallDisk {
 public:
  explicit SmallDisk(std::filesystem::path folder) : folder_(std::move(folder)) {
    std::filesystem::create_directories(folder_);
    mounted_ = mount("tmpfs", folder_.c_str(), "tmpfs", 0, "size=24m") == 0;
  }
  ~SmallDisk() {
    if (mounted_) umount2(folder_.c_str(), MNT_DETACH);
  }

  bool is_mounted() const { return mounted_; }
  void grow() const { REQUIRE(mount("", folder_.c_str(), "", MS_REMOUNT, "size=512m") == 0); }

 private:
  std::filesystem::path folder_;
  bool mounted_ = false;
};

void await_heavy_world(const Cluster& cluster) {
  wait_until("the node is ready", [&] { return answers(cluster.url("a"), "/readyz"); });
  open_world(cluster, "w", {"ada"}, "heavy");
}

// The write that met the failure had no answer, and may have been kept.
void require_kept(Cluster& cluster, std::int64_t acknowledged) {
  cluster.start();
  const std::int64_t count = state_of(cluster, "a", "w")["count"].as<std::int64_t>();
  REQUIRE(acknowledged > 0);
  REQUIRE((count == acknowledged || count == acknowledged + 1));
  must(cluster.call("a", "ada", "world.command", lab_command("w", "count")));
}

}  // namespace

TEST_CASE("a flooded world is refused in bounded memory while its neighbour is served") {
  // The gateway's budget is the first to run out, or the node's.
  const bool at_gateway = GENERATE(true, false);
  Cluster cluster({.nodes = 1,
                   .settings = {{"limits.held_bytes", at_gateway ? R"("8MiB")" : R"("32MiB")"},
                                {"limits.pending_bytes", at_gateway ? R"("32MiB")" : R"("8MiB")"},
                                {"limits.requests_in_flight", "100000"},
                                {"scripts.time_limit", R"("1m")"},
                                {"runtime.threads", "1"}}});
  add_heavy_game(cluster);
  cluster.start();
  open_world(cluster, "hot", {"ada"}, "heavy");
  open_world(cluster, "quiet", {"bob"}, "heavy");
  client::Client flooder = cluster.connect("a", "ada", client::Encoding::msgpack);
  client::Client bob = cluster.connect("a", "bob");
  const std::size_t before = peak_memory_of(cluster.pid("a"));

  // Twelve times what the node may hold.
  constexpr int flood = 1500;
  // Beside the input, which is stored: the store's own buffers are not what is measured.
  Map heavy = lab_command("hot", "toil");
  heavy["padding"] = Binary{std::string(64 * overload_kib, 'x')};
  for (int i = 0; i < flood; ++i) {
    must(flooder.send("world.command", heavy, patience));
    if (i % 300 == 299) must(bob.call("world.command", lab_command("quiet", "count"), patience));
  }
  const std::int64_t accepted = accepted_of_flood(flooder, flood);
  CHECK((accepted > 0 && accepted < flood));
  // ASan holds freed memory back.
  if (!is_sanitized) CHECK(peak_memory_of(cluster.pid("a")) - before < 64 * overload_mib);

  CHECK(must(flooder.call("world.command", heavy))["value"] == Value(accepted + 1));
  wait_until("nothing is held", [&] {
    const Value all = must(cluster.admin("a", "admin.metrics"))["metrics"];
    return all["tenure_held_bytes"]["value"] == Value(0) &&
           all["tenure_pending_bytes"]["value"] == Value(0);
  });
}

TEST_CASE("a disk that refuses a write stops the node and loses nothing") {
  Cluster cluster({.nodes = 1});
  add_heavy_game(cluster);
  Program node(run_node(cluster, "a"));
  await_heavy_world(cluster);
  const rlimit limit{2 * overload_mib, 2 * overload_mib};
  REQUIRE(prlimit(node.pid(), RLIMIT_FSIZE, &limit, nullptr) == 0);
  const std::int64_t acknowledged = write_until_stopped(cluster, node);
  CHECK_THAT(node.errors(), Contains("tenure: the store failed") && Contains("File too large"));
  require_kept(cluster, acknowledged);
}

TEST_CASE("a disk that fills up stops the node and loses nothing") {
  const bool is_watched = GENERATE(true, false);
  Cluster cluster(
      {.nodes = 1, .settings = {{"storage.min_free_bytes", is_watched ? R"("8MiB")" : "0"}}});
  const SmallDisk disk(cluster.data("a"));
  if (!disk.is_mounted()) {
    WARN("skipped: this user may not mount a file system");
    return;
  }
  add_heavy_game(cluster);
  Program node(run_node(cluster, "a"));
  await_heavy_world(cluster);
  std::int64_t acknowledged = 1;
  if (is_watched) {
    must(cluster.call("a", "ada", "world.command", lab_command("w", "count")));
    const std::size_t free = std::filesystem::space(cluster.data("a")).available;
    cluster.folder().write("data/a/ballast", std::string(free - overload_mib, 'x'));
    CHECK(node.wait() == 1);
  } else {
    acknowledged = write_until_stopped(cluster, node);
  }
  CHECK_THAT(node.errors(), Contains(is_watched ? "is nearly full" : "No space left"));
  disk.grow();
  require_kept(cluster, acknowledged);
}

TEST_CASE("a node does not start with too little room on its disk") {
  Cluster cluster({.nodes = 1, .settings = {{"storage.min_free_bytes", R"("1000000GiB")"}}});
  CHECK_THAT(failure_of(run_node(cluster, "a")), Contains("min_free_bytes"));
  CHECK_FALSE(std::filesystem::exists(cluster.data("a")));
}

}  // namespace tenure::testing
