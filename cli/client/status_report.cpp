#include "cli/client/status_report.hpp"

#include <spdlog/fmt/fmt.h>
#include <algorithm>

#include "cli/store/store_tools.hpp"
#include "cli/table.hpp"
#include "wire/json.hpp"

namespace tenure::cli {
namespace {

std::string status_cell(const Value& value) {
  if (const auto* text = value.get_if<std::string>()) return text->empty() ? "-" : *text;
  return value.is_null() ? "-" : to_json(value);
}

const char* shard_state(const Value& shard, const Value& status) {
  if (shard["changing_owner"] == Value(true)) return "changing owner";
  if (shard["serving"] != Value(true)) return "not serving";
  const auto copies = static_cast<double>(items_in(shard["in_sync"]).size());
  return copies < status["copies"].number() ? "serving, short of copies" : "serving";
}

std::string damage_lines(const Value& status) {
  std::string lines;
  for (const Value& node : items_in(status["nodes"])) {
    const Value& disk = node["disk"];
    const std::string name = status_cell(node["name"]);
    for (const Value& what : items_in(disk["corrupt"])) {
      lines += fmt::format("Damaged on node {}: {}.\n", name, status_cell(what));
    }
    if (const auto* at = disk["last_damage"]["at"].get_if<std::int64_t>()) {
      lines += fmt::format("Node {} last found damage at {}: {}. Repairs since it started: {}.\n",
                           name, utc_time(*at), status_cell(disk["last_damage"]["what"]),
                           status_cell(disk["repairs"]));
    }
  }
  const auto is_refilling = [](const Value& node) {
    return node["disk"]["state"] == Value("refilling");
  };
  if (status["health"]["state"] == Value("not_ready") &&
      std::ranges::any_of(items_in(status["nodes"]), is_refilling)) {
    lines +=
        "A shard with no whole copy on a running node is not refilled. Start any node that is "
        "down, or see \"docs/operate/disks.md\" in the manual.\n";
  }
  return lines.empty() ? "" : "\n" + lines;
}

std::string health_line(const Value& status) {
  const Value& health = status["health"];
  std::string verdict = status_cell(health["state"]);
  if (verdict == "healthy") verdict = "ready and healthy";
  if (verdict == "degraded") verdict = "ready but degraded";
  if (verdict == "not_ready") verdict = "not ready";
  std::vector<std::string> causes;
  for (const Value& cause : items_in(health["causes"])) causes.push_back(status_cell(cause));
  return fmt::format("Cluster {} is {}, as node {} sees it{}{}.\n", status_cell(status["cluster"]),
                     verdict, status_cell(status["node"]), causes.empty() ? "" : ": ",
                     fmt::join(causes, "; "));
}

std::string node_state(const Value& node) {
  std::string state = node["up"] == Value(true) ? "up" : "down";
  for (const std::string word : {"drained", "leaving", "gone"}) {
    if (node[word] == Value(true)) state.append(", ").append(word);
  }
  const Value& disk = node["disk"]["state"];
  if (!disk.is_null() && disk != Value("sound")) state.append(", ").append(status_cell(disk));
  return state;
}

Row node_load(const Value& metrics) {
  const std::optional<double> lag = metrics["tenure_replication_lag_seconds"]["value"].number();
  const std::optional<double> free = metrics["tenure_disk_free_bytes"]["value"].number();
  return {status_cell(metrics["tenure_connections"]["value"]),
          status_cell(metrics["tenure_actors"]["value"]),
          lag ? fmt::format("{:.0f} ms", *lag * 1000) : "-",
          free ? fmt::format("{:.1f} GiB", *free / 0x1p30) : "-"};
}

std::string nodes_table(const Value& status, const Value& metrics) {
  const Array& nodes = items_in(status["nodes"]);
  const bool has_zones =
      std::ranges::any_of(nodes, [](const Value& node) { return !node["zone"].is_null(); });
  std::vector<Row> rows{
      {"NODE", "GATEWAY", "STATE", "OWNS", "HOLDS", "CLIENTS", "ACTORS", "LAG", "DISK FREE"}};
  if (has_zones) rows.back().emplace_back("ZONE");
  for (const Value& node : nodes) {
    const std::string name = status_cell(node["name"]);
    Row row{name, status_cell(node["gateway"]), node_state(node), status_cell(node["owns"]),
            status_cell(node["holds"])};
    std::ranges::move(node_load(metrics[name]), std::back_inserter(row));
    if (has_zones) row.push_back(status_cell(node["zone"]));
    rows.push_back(std::move(row));
  }
  return to_table(rows);
}

// Shards that are alike share a row.
std::string shards_table(const Value& status) {
  std::map<Row, int> counts;
  for (const Value& shard : items_in(status["shards"])) {
    Row copies;
    for (const Value& name : items_in(shard["in_sync"])) copies.push_back(status_cell(name));
    std::ranges::sort(copies);
    ++counts[{status_cell(shard["owner"]), status_cell(fmt::format("{}", fmt::join(copies, " "))),
              shard_state(shard, status)}];
  }
  std::vector<Row> rows{{"SHARDS", "OWNER", "IN SYNC", "STATE"}};
  for (const auto& [kind, count] : counts) {
    rows.push_back({std::to_string(count), kind[0], kind[1], kind[2]});
  }
  return to_table(rows);
}

}  // namespace

std::string status_report(const Value& status, const Value& metrics) {
  std::string report =
      health_line(status) + "\n" + nodes_table(status, metrics) + "\n" + shards_table(status);
  const std::ptrdiff_t moving = std::ssize(items_in(status["moves"]));
  if (moving > 0) {
    report += fmt::format("\n{} {} moving.\n", moving, moving == 1 ? "shard is" : "shards are");
  }
  return report + damage_lines(status);
}

}  // namespace tenure::cli
