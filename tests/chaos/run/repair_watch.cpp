#include "tests/chaos/run/repair_watch.hpp"

#include <algorithm>

namespace tenure::chaos {
namespace {

std::int64_t metric_in(const std::string& page, const std::string& name) {
  const std::size_t line = page.find("\n" + name + " ");
  if (line == std::string::npos) throw std::runtime_error("/metrics has no " + name);
  return static_cast<std::int64_t>(std::stod(page.substr(line + name.size() + 2, 32)));
}

}  // namespace

bool RepairWatch::is_in_sync(const NodeName& node) const {
  const Result<Value> status = testbed_->cluster().admin(node, "admin.status");
  return status && std::ranges::all_of((*status)["shards"].as<Array>(), [&](const Value& shard) {
           return std::ranges::count(shard["in_sync"].as<Array>(), Value(node)) == 1;
         });
}

auto RepairWatch::counters_of(const NodeName& node) -> std::optional<Counters> {
  const testing::Cluster& cluster = testbed_->cluster();
  const auto reply = client::http_get(cluster.url(node), "/metrics", {}, client_patience);
  if (!reply || reply->status != 200) return std::nullopt;
  return counters_[cluster.pid(node)] = {metric_in(reply->body, "tenure_damage_found_total"),
                                         metric_in(reply->body, "tenure_repairs_total"),
                                         metric_in(reply->body, "tenure_shards_damaged"),
                                         metric_in(reply->body, "tenure_scrub_passes_total")};
}

void RepairWatch::read_counters() {
  for (const NodeName& node : testbed_->cluster().names()) counters_of(node);
}

std::int64_t RepairWatch::await_passes(const NodeName& node, std::int64_t least) {
  std::optional<Counters> counters;
  testbed_->await("node " + node + " has scrubbed its store", [&] {
    counters = counters_of(node);
    return counters && counters->scrub_passes >= least;
  });
  return counters->scrub_passes;
}

// The pass that ends next may have begun already.
void RepairWatch::await_scrub(const std::vector<NodeName>& nodes) {
  std::map<NodeName, std::int64_t> before;
  for (const NodeName& node : nodes) before[node] = await_passes(node, 0);
  for (const NodeName& node : nodes) await_passes(node, before[node] + 2);
}

void RepairWatch::await_first_scrub(const std::vector<NodeName>& nodes) {
  for (const NodeName& node : nodes) await_passes(node, 1);
}

// The status follows the gauge with a delay.
bool RepairWatch::is_sound(const NodeName& node) {
  const std::optional<Counters> counters = counters_of(node);
  if (!counters || counters->damaged_shards > 0) return false;
  const Result<Value> status = testbed_->cluster().admin(node, "admin.status");
  return status && std::ranges::all_of((*status)["nodes"].as<Array>(), [](const Value& each) {
           return each["disk"]["state"] == Value("sound");
         });
}

void RepairWatch::await_sound() {
  const testing::Cluster& cluster = testbed_->cluster();
  testbed_->await("every disk is sound, with every shard in sync", [&] {
    return std::ranges::all_of(cluster.names(), [&](const NodeName& node) {
      return is_sound(node) && cluster.is_settled(node);
    });
  });
}

std::int64_t RepairWatch::times_logged(std::string_view words) const {
  testing::Cluster& cluster = testbed_->cluster();
  std::int64_t times = 0;
  for (const NodeName& node : cluster.names()) {
    const bool runs = cluster.program(node) != nullptr;
    const std::string log = cluster.past_log(node) + (runs ? cluster.log(node) : "");
    for (auto at = log.find(words); at != std::string::npos; at = log.find(words, at + 1)) ++times;
  }
  return times;
}

// The metrics do not tell one way of repair from another.
std::int64_t RepairWatch::stores_set_aside() const {
  return times_logged("the store is now");
}

std::int64_t RepairWatch::shards_refilled() const {
  return times_logged("is replaced by a whole copy");
}

std::vector<Effect> RepairWatch::effects() {
  read_counters();
  Counters sum;
  for (const auto& [process, counters] : counters_) {
    sum.found += counters.found;
    sum.repairs += counters.repairs;
  }
  using enum FaultKind;
  return {{"damage found", sum.found, {flip_bit, zero_page, cut_file, delete_file}},
          {"repairs", sum.repairs, {flip_bit, zero_page, cut_file, delete_file}},
          {"stores set aside", stores_set_aside(), {zero_page, cut_file, delete_file}},
          {"shards refilled", shards_refilled(), {flip_bit}},
          {"log files given up", times_logged("the node saves what it held")},
          {"states moved", times_logged("all readable state has moved")}};
}

}  // namespace tenure::chaos
