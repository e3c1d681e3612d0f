// One running node: its store, its coordinator, its sockets and its actors. For one thread.
#pragma once

#include <functional>
#include <memory>

#include "cluster-config/config.hpp"
#include "game/code/catalog.hpp"

namespace tenure::actors {

struct NodeOptions {
  config::Config config;
  NodeName name;
  game::Catalog games;
  // Anyone may use the admin operations.
  bool open_admin = false;
  // Called from any thread, perhaps more than once, when the node can no longer serve safely. It
  // has then stopped answering, and the process should exit.
  std::function<void(Error)> on_fatal;
  // Called once, from any thread, when the node has been removed from its cluster and should stop.
  std::function<void()> on_removed;
  // For games that are deployed.
  game::BundleLoader load_code;
  // At the start, `games` win over deployed games with their ids. For `tenure dev`.
  bool folder_wins = false;
};

class Node {
 public:
  // Opens the store and the ports, and starts the managed etcd member if there is one. The gateway
  // answers /healthz from here on, and holds requests until the node has joined.
  static Result<std::unique_ptr<Node>> open(NodeOptions options);

  // Stops at once. That is safe at any moment: to the others it is a crash.
  virtual ~Node() = default;

  // Reads the leases and starts to serve. After `unavailable`, call it again.
  virtual Status join() = 0;
  // Hands the shards to other nodes and answers the requests in hand, for a few seconds at most.
  virtual void drain() = 0;
  // Reads the gateway's certificate again, and logs the outcome. A failure keeps the old one.
  virtual void reload_certificate() = 0;
};

}  // namespace tenure::actors
