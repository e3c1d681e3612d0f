// Threads: a node's actor system, and the threads that its actors run on. No handle of an actor may
// outlive it.
#pragma once

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>

#include "actors/node/node_messages.hpp"
#include "actors/threads/mailbox.hpp"
#include "actors/threads/node_thread.hpp"
#include "actors/threads/turn_queue.hpp"
#include "actors/threads/workers.hpp"
#include "cluster-config/config.hpp"

namespace tenure::actors {

class Threads {
 public:
  // `to_node` is called only once there are durable actors.
  Threads(const config::Runtime& runtime, Post<NodeInput> to_node);
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;

  // Waits for every actor to end, and ends the threads. Nothing is sent after it.
  void stop();

  caf::actor_system& system() { return system_; }
  Workers& workers() { return *workers_; }
  NodeThread& node_thread() { return *node_thread_; }
  TurnQueue& turns() { return turns_; }
  Executor& node_executor() { return node_executor_; }
  // Null if durable actors run on CAF's scheduler.
  Executor* durable_executor() { return steals_ ? nullptr : &workers_executor_; }

  // From a durable actor.
  void hand_in(Turn turn);
  void fail(Error error) const { to_node_(std::move(error)); }

 private:
  void announce_turns();

  bool steals_;
  Post<NodeInput> to_node_;
  caf::actor_system_config config_;
  caf::actor_system system_;
  TurnQueue turns_;
  Executor node_executor_;
  Executor workers_executor_;
  std::unique_ptr<NodeThread> node_thread_ = std::make_unique<NodeThread>();
  std::unique_ptr<Workers> workers_;
};

}  // namespace tenure::actors
