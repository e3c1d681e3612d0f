// This node's member of a managed etcd, run as a child process by a thread of its own. The member
// is restarted when it exits, replaced when its data is gone, and dies with this process.
#pragma once

#include <memory>

#include "cluster-config/config.hpp"

namespace tenure::lease {

// The path of `etcd.program`, or an error that says how to install it.
Result<std::filesystem::path> find_etcd_program(const config::Etcd& etcd);

class ManagedEtcd {
 public:
  // Gives the node its keys (etcd_keys.hpp), and is null for one that runs no member. Fails, with
  // nothing started, if the program is missing, a port stays busy for two seconds, or the keys or
  // the log cannot be written. Waits for no other member.
  // The data is in <node.data>/etcd, and the output in <node.data>/etcd.log.
  // A new etcd is founded without waiting for the members of the `lost` nodes.
  static Result<std::unique_ptr<ManagedEtcd>> start(const config::Config& config,
                                                    const config::Node& node,
                                                    const std::vector<NodeName>& lost = {});

  // Stops the member, in about half a second at most.
  virtual ~ManagedEtcd() = default;

  // The member's process id, or 0 while it is not running. From any thread.
  virtual int pid() const = 0;
  // Waits up to two seconds for the member to be started with TLS on both its ports. The error is
  // `unavailable`, and says what that waits for. From any thread.
  virtual Status await_start() const = 0;
};

}  // namespace tenure::lease
