// Poller: a thread that waits on the links' sockets, and says which have become ready. Each change
// is told once, so read until a socket is drained, and write until it is full.
#pragma once

#include <thread>

#include "actors/links/sockets.hpp"
#include "actors/node/node_messages.hpp"

namespace tenure::actors {

class Poller {
 public:
  static Result<std::unique_ptr<Poller>> open();
  Poller(process::Descriptor events, process::Descriptor stop)
      : events_(std::move(events)), stop_(std::move(stop)) {}
  Poller(const Poller&) = delete;
  Poller& operator=(const Poller&) = delete;
  // Not from `tell`.
  ~Poller();

  // What has become ready, after at most `timeout_ms`; -1 is no limit. Absent once the poller is
  // being destroyed. After `start`, only its own thread may call this.
  std::optional<std::vector<SocketEvent>> wait(int timeout_ms) const;
  // Once. `tell` is called on the poller's thread.
  void start(Post<std::vector<SocketEvent>> tell);
  // From any thread, until the socket is closed. `id` is not 0.
  [[nodiscard]] bool watch(const Socket& socket, std::uint64_t id) const;

 private:
  process::Descriptor events_;
  process::Descriptor stop_;
  std::thread thread_;
};

}  // namespace tenure::actors
