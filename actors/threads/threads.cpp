#include "actors/threads/threads.hpp"

namespace tenure::actors {
namespace {

// Unbounded, a busy actor would keep its thread for as long as it has mail.
constexpr std::size_t durable_messages_per_resume = 4;
constexpr std::size_t node_messages_per_resume = 32;

std::size_t threads_of(const config::Runtime& runtime) {
  return runtime.threads != 0 ? runtime.threads : std::max(2U, std::thread::hardware_concurrency());
}

caf::actor_system_config& with_scheduler(caf::actor_system_config& caf, bool steals,
                                         std::size_t threads) {
  caf.set("scheduler.policy", steals ? caf::atom("stealing") : caf::atom("sharing"));
  caf.set("scheduler.max-threads", steals ? threads : 1);
  caf.set("scheduler.max-throughput", durable_messages_per_resume);
  return caf;
}

}  // namespace

Threads::Threads(const config::Runtime& runtime, Post<NodeInput> to_node)
    : steals_(runtime.scheduler == config::Runtime::Scheduler::stealing),
      to_node_(std::move(to_node)),
      system_(with_scheduler(config_, steals_, threads_of(runtime))),
      node_executor_(system_, node_messages_per_resume,
                     [this](std::function<void()> task) { node_thread_->post(std::move(task)); }),
      workers_executor_(system_, durable_messages_per_resume,
                        [this](std::function<void()> task) { workers_->post(std::move(task)); }),
      workers_(std::make_unique<Workers>(steals_ ? 1 : threads_of(runtime),
                                         [this] { announce_turns(); })) {}

void Threads::stop() {
  system_.await_all_actors_done();
  workers_.reset();
  node_thread_.reset();
}

void Threads::hand_in(Turn turn) {
  turns_.add(std::move(turn));
  if (steals_) announce_turns();
}

void Threads::announce_turns() {
  if (turns_.announce()) node_thread_->lend([this] { to_node_(std::vector<Request>()); });
}

}  // namespace tenure::actors
