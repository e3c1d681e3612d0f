// The ports of a managed member, before etcd has them.
#pragma once

#include <thread>

#include "cluster-config/config.hpp"
#include "support/process/descriptor.hpp"
#include "wire/value.hpp"

namespace tenure::lease {

// etcd binds only IP addresses. A host name may resolve differently here than elsewhere, so it
// stands for every interface.
config::Address bound_address(const config::Address& address);

// Listens on `bound_address`. The error is the cause alone: `unavailable` for a port in use.
Result<process::Descriptor> listen_on(const config::Address& address);

// Answers every connection with status 503 and a JSON body, in plain HTTP, from its own thread.
class Placeholder {
 public:
  Placeholder(process::Descriptor listener, const Value& body);
  ~Placeholder();

 private:
  void serve(const std::stop_token& stop) const;

  process::Descriptor listener_;
  std::string answer_;
  std::jthread thread_;
};

}  // namespace tenure::lease
