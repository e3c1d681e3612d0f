#include "tests/disks/kit/operator.hpp"

#include <algorithm>

#include "tests/disks/kit/files.hpp"

namespace tenure::testing {
namespace {

// Read from a backup, which wakes no actor.
bool has_due_alarm(const Cluster& cluster) {
  const TempDir folder;
  const Finished saved = run_tenure(cluster, {"backup", folder.path() / "backup"});
  if (saved.exit.code != 0) throw std::runtime_error(saved.errors);
  const auto soon = std::chrono::system_clock::now().time_since_epoch() + patience;
  return std::ranges::any_of(rows_of_backup(folder.path() / "backup"), [&](const auto& row) {
    const storage::StateKey key = storage::split_state_key(row.key).value();
    return key.actor == storage::alarm_index && !key.row.empty() &&
           Millis(storage::read_number(key.row.substr(0, storage::due_time_bytes))) < soon;
  });
}

}  // namespace

Finished run_tenure(const Cluster& cluster, Words arguments) {
  arguments.insert(arguments.begin(), tenure_program);
  arguments.insert(arguments.end(), {"--config", cluster.config_file()});
  Program program(arguments);
  program.wait();
  return {*program.exit(), program.output(), program.errors()};
}

bool becomes_ready(Program& node, const client::Url& url) {
  wait_until("the node is ready or has ended",
             [&] { return node.exit() || answers(url, "/readyz"); });
  return !node.exit();
}

void stop_cleanly(Cluster& cluster, const NodeName& name) {
  const int code = cluster.terminate(name);
  if (code == 0) return;
  throw std::runtime_error("node " + name + " stopped with code " + std::to_string(code));
}

std::int64_t metric(const Cluster& cluster, const NodeName& name, std::string_view metric) {
  const Value reply = or_throw(cluster.admin(name, "admin.metrics"));
  return static_cast<std::int64_t>(reply["metrics"][metric]["value"].number().value());
}

Value disk_of(const Cluster& cluster, const NodeName& name, const NodeName& via) {
  const Value status = or_throw(cluster.admin(via, "admin.status"));
  for (const Value& node : status["nodes"].as<Array>()) {
    if (node["name"] == Value(name)) return node["disk"];
  }
  throw std::runtime_error("the status has no node " + name);
}

void await_first_scrub(const Cluster& cluster, const NodeName& name) {
  wait_until("node " + name + " has scrubbed its store",
             [&] { return metric(cluster, name, "tenure_scrub_passes_total") > 0; });
}

void await_rest(const Cluster& cluster) {
  wait_until("no actor is due", [&] { return !has_due_alarm(cluster); });
}

void await_eviction(const Cluster& cluster) {
  await_rest(cluster);
  wait_until("no actor but the code and the bans is in memory", [&] {
    std::int64_t actors = 0;
    for (const NodeName& name : cluster.names()) actors += metric(cluster, name, "tenure_actors");
    return actors <= 2;
  });
}

Words preloading(const std::string& library, const std::string& setting) {
  return {"LD_PRELOAD=" + build_path("tests/disks/lib" + library + ".so").string(), setting};
}

}  // namespace tenure::testing
