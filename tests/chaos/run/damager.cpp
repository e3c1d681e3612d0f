#include "tests/chaos/run/damager.hpp"

#include <algorithm>

#include "tests/cluster/harness/damage.hpp"

namespace tenure::chaos {
namespace {

using Files = std::vector<std::filesystem::path>;

constexpr int most_attempts = 40;

testing::Harm::Kind harm_of(FaultKind kind) {
  using enum testing::Harm::Kind;
  if (kind == FaultKind::flip_bit) return flip_bit;
  if (kind == FaultKind::zero_page) return zero_page;
  return kind == FaultKind::cut_file ? cut : remove;
}

Files files_of(DamagePlan::Target target, const std::filesystem::path& store) {
  switch (target) {
    case DamagePlan::Target::log:
      return testing::files_like(store, "log-");
    case DamagePlan::Target::mark:
      return {store / mark_file};
    case DamagePlan::Target::identity:
      return testing::files_like(store, "NODE");
    case DamagePlan::Target::table:
      return testing::files_like(store, "", ".sst");
    case DamagePlan::Target::manifest:
      return testing::files_like(store, "MANIFEST-");
    case DamagePlan::Target::current:
      return testing::files_like(store, "CURRENT");
  }
  return {};
}

// Most of a table's bytes are dead, so one bit or page in one of them would seldom matter.
std::vector<testing::Harm> choose_harms(const Fault& fault, const Files& files,
                                        std::mt19937_64& random) {
  if (files.empty()) return {};
  const bool is_small = fault.kind == FaultKind::flip_bit || fault.kind == FaultKind::zero_page;
  if (!is_small || fault.damage.target != DamagePlan::Target::table) {
    return {testing::random_harm(harm_of(fault.kind), files, random)};
  }
  std::vector<testing::Harm> harms;
  for (const auto& file : files) {
    harms.push_back(testing::random_harm(harm_of(fault.kind), {file}, random));
  }
  return harms;
}

}  // namespace

std::vector<NodeName> Damager::victims() const {
  if (fault_->damage.hits_both) return {fault_->node, fault_->other};
  return {fault_->node};
}

NodeName Damager::bystander() const {
  const std::vector<NodeName> others = testbed_->cluster().others(fault_->node);
  return others.front() == fault_->other ? others.back() : others.front();
}

void Damager::inflict(const Fault& fault) {
  watch_.await_sound();
  check_stores_set_aside();
  fault_ = fault;
  random_.seed(fault.dice);
  const bool is_flushed = fault.damage.moment == DamagePlan::Moment::stopped;
  if (fault.damage.target == DamagePlan::Target::table && !is_flushed) fill_tables();
  if (fault.damage.moment == DamagePlan::Moment::running) return harm_running();
  harm_stopped();
}

// A young store has all its state in memory, until a clean stop flushes it.
void Damager::fill_tables() {
  take_down(true);
  testbed_->heal();
  watch_.await_sound();
}

void Damager::take_down(bool cleanly) {
  watch_.read_counters();
  for (const NodeName& node : victims()) {
    if (cleanly) testbed_->stop(node);
    testbed_->cluster().kill(node);
  }
}

// On a busy machine the bystander may be dropped for being slow just as the others go.
void Damager::harm_stopped() {
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    take_down(fault_->damage.moment == DamagePlan::Moment::stopped);
    if (watch_.is_in_sync(bystander())) return harm_victims();
    tell_("node " + bystander() + " is not in sync, so the harm waits");
    testbed_->heal();
    watch_.await_sound();
  }
  throw std::runtime_error("node " + bystander() + " never stayed in sync");
}

void Damager::harm_running() {
  const std::int64_t refilled = watch_.shards_refilled();
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    harm_victims();
    if (!fault_->damage.insists) return;
    watch_.await_scrub(victims());
    watch_.await_sound();
    if (watch_.shards_refilled() > refilled) return;
  }
  throw std::runtime_error("no harm to its tables made node " + fault_->node + " refill a shard");
}

void Damager::harm_victims() {
  const testing::Cluster& cluster = testbed_->cluster();
  for (const NodeName& node : victims()) {
    const Files files = files_of(fault_->damage.target, cluster.data(node) / "store");
    for (testing::Harm& harm : choose_harms(*fault_, files, random_)) {
      harm.inflict();
      ++harms_;
      harm.file = harm.file.lexically_relative(cluster.data(node).parent_path());
      tell_(harm.describe());
    }
  }
}

// Only a start reads every file. Without one, harm could lie unseen until a later fault had taken
// the last whole copy.
void Damager::see_mended() {
  if (!fault_) return;
  if (fault_->damage.moment == DamagePlan::Moment::running) {
    if (fault_->damage.restarts_late) {
      watch_.await_scrub(victims());
      watch_.await_sound();
    }
    testbed_->await("node " + bystander() + " is in sync",
                    [&] { return watch_.is_in_sync(bystander()); });
    const bool cleanly = random_() % 2 == 0;
    tell_(cleanly ? "a stop and a start" : "a kill and a start");
    take_down(cleanly);
    testbed_->heal();
  }
  watch_.await_first_scrub(victims());
  watch_.await_sound();
  explained_ = watch_.stores_set_aside();
  fault_.reset();
}

void Damager::check_stores_set_aside() const {
  if (watch_.stores_set_aside() == explained_) return;
  throw std::runtime_error("a node set its store aside, though nothing had damaged it");
}

std::vector<Effect> Damager::effects() {
  check_stores_set_aside();
  std::vector<Effect> effects = watch_.effects();
  effects.insert(effects.begin(), {"harms to files", harms_});
  return effects;
}

}  // namespace tenure::chaos
