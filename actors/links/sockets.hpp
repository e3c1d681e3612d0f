// Opens the TCP sockets of node links.
#pragma once

#include <sys/socket.h>
#include <utility>

#include "cluster-config/config.hpp"

namespace tenure::actors {

// Closes its descriptor, unless that has been released.
class Socket {
 public:
  explicit Socket(int descriptor = -1) : descriptor_(descriptor) {}
  Socket(Socket&& other) noexcept : descriptor_(other.release()) {}
  Socket& operator=(Socket&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~Socket();

  explicit operator bool() const { return descriptor_ >= 0; }
  int get() const { return descriptor_; }
  int release() { return std::exchange(descriptor_, -1); }

 private:
  int descriptor_;
};

struct Endpoint {
  sockaddr_storage address{};
  socklen_t size = 0;
};

// May block on a name server.
Result<Endpoint> resolve(const config::Address& address);
Result<Socket> listen_on(const config::Address& address);
// Starts to connect and returns at once. The socket is empty if that has failed already.
Socket dial(const Endpoint& endpoint);

}  // namespace tenure::actors
