// The socket of one link, with the bytes that the kernel has not taken yet. No call blocks. For one
// thread at a time.
#pragma once

#include "actors/links/sockets.hpp"

namespace tenure::actors {

class PeerSocket {
 public:
  explicit PeerSocket(Socket socket);

  const Socket& socket() const { return socket_; }
  // The other end's host, for a log line.
  std::string address() const;

  // Sends what it can of what was waiting and of `bytes`. A failure shows in the next read.
  void write(std::string bytes);

  static constexpr std::size_t most_read = std::size_t{64} << 10;
  // Good until the thread's next read. Empty if nothing has come, and absent once it has closed.
  std::optional<std::string_view> read() const;

 private:
  Socket socket_;
  std::string unsent_;
  // Of `unsent_`.
  std::size_t sent_ = 0;
};

}  // namespace tenure::actors
