// Stage: a node's actor system, and the threads that its actors run on. No handle of an actor may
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

class Stage {
 public:
  // `to_node` is called only once there are durable actors.
  Stage(const config::Runtime& runtime, Post<NodeInput> to_node);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  // Waits for every actor to end, and ends the threads. Nothing is sent after it.
  void stop();

  caf::actor_system& system() { return system_; }
  Workers& workers() { return *workers_; }
  NodeThread& node_thread() { return *node_thread_; }
  TurnTray& turns() { return turns_; }
  Place& node_place() { return node_place_; }
  // Null if durable actors run on CAF's scheduler.
  Place* durable_place() { return steals_ ? nullptr : &workers_place_; }

  // From a durable actor.
  void hand_in(Turn turn);
  void fail(Error error) const { to_node_(std::move(error)); }

 private:
  void announce_turns();

  bool steals_;
  Post<NodeInput> to_node_;
  caf::actor_system_config config_;
  caf::actor_system system_;
  TurnTray turns_;
  Place node_place_;
  Place workers_place_;
  std::unique_ptr<NodeThread> node_thread_ = std::make_unique<NodeThread>();
  std::unique_ptr<Workers> workers_;
};

}  // namespace tenure::actors
