#include "actors/links/poller.hpp"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <array>
#include <cstring>

namespace tenure::actors {

Result<std::unique_ptr<Poller>> Poller::open() {
  process::Descriptor events(epoll_create1(EPOLL_CLOEXEC));
  process::Descriptor stop(eventfd(0, EFD_CLOEXEC));
  epoll_event stopping{EPOLLIN, {.u64 = 0}};
  if (!events || !stop || epoll_ctl(events.get(), EPOLL_CTL_ADD, stop.get(), &stopping) != 0) {
    return Error{Code::unavailable, std::string("cannot wait for peers: ") + std::strerror(errno)};
  }
  return std::make_unique<Poller>(std::move(events), std::move(stop));
}

Poller::~Poller() {
  eventfd_write(stop_.get(), 1);
  if (thread_.joinable()) thread_.join();
}

bool Poller::watch(const Socket& socket, std::uint64_t id) const {
  epoll_event wanted{EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, {.u64 = id}};
  return epoll_ctl(events_.get(), EPOLL_CTL_ADD, socket.get(), &wanted) == 0;
}

std::optional<std::vector<SocketEvent>> Poller::wait(int timeout_ms) const {
  std::array<epoll_event, 64> ready{};
  const int count = epoll_wait(events_.get(), ready.data(), ready.size(), timeout_ms);
  std::vector<SocketEvent> events;
  for (const epoll_event& event : std::span(ready).first(std::max(count, 0))) {
    if (event.data.u64 == 0) return std::nullopt;
    events.push_back({event.data.u64, (event.events & EPOLLIN) != 0,
                      (event.events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR)) != 0});
  }
  return events;
}

void Poller::start(Post<std::vector<SocketEvent>> tell) {
  thread_ = std::thread([this, post = std::move(tell)] {
    pthread_setname_np(pthread_self(), "tenure-links");
    while (std::optional<std::vector<SocketEvent>> events = wait(-1)) {
      if (!events->empty()) post(*std::move(events));
    }
  });
}

}  // namespace tenure::actors
