#include "storage/lease/managed/ports.hpp"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <array>

#include "wire/json.hpp"

namespace tenure::lease {
namespace {

using Resolved = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

// Null unless the host is an IP address.
Resolved resolve_ip(const config::Address& address) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int failure =
      getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found);
  return {failure == 0 ? found : nullptr, freeaddrinfo};
}

bool becomes_readable(const process::Descriptor& socket, Millis within) {
  pollfd wanted{socket.get(), POLLIN};
  return poll(&wanted, 1, static_cast<int>(within.count())) > 0;
}

}  // namespace

config::Address bound_address(const config::Address& address) {
  if (resolve_ip(address)) return address;
  return {address.is_loopback() ? "127.0.0.1" : "0.0.0.0", address.port};
}

Result<process::Descriptor> listen_on(const config::Address& address) {
  const Resolved ip = resolve_ip(bound_address(address));
  if (!ip) return Error{Code::bad_request, "it cannot be resolved"};
  process::Descriptor listener(
      socket(ip->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int on = 1;
  if (listener.get() >= 0 &&
      setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
      bind(listener.get(), ip->ai_addr, ip->ai_addrlen) == 0 &&
      listen(listener.get(), SOMAXCONN) == 0) {
    return listener;
  }
  return Error{errno == EADDRINUSE ? Code::unavailable : Code::bad_request,
               std::generic_category().message(errno)};
}

Placeholder::Placeholder(process::Descriptor listener, const Value& body)
    : listener_(std::move(listener)),
      answer_("HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Length: " +
              std::to_string(to_json(body).size()) + "\r\n\r\n" + to_json(body)),
      thread_([this](const std::stop_token& stop) { serve(stop); }) {}

Placeholder::~Placeholder() {
  thread_.request_stop();
  shutdown(listener_.get(), SHUT_RDWR);
}

void Placeholder::serve(const std::stop_token& stop) const {
  constexpr Millis longest_wait{100};
  while (!stop.stop_requested()) {
    if (!becomes_readable(listener_, longest_wait)) continue;
    const process::Descriptor client(
        accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (stop.stop_requested() || !becomes_readable(client, longest_wait)) continue;
    // Closing with the request unread would reset the connection, and lose the answer.
    std::array<char, 4096> request{};
    if (recv(client.get(), request.data(), request.size(), 0) <= 0) continue;
    send(client.get(), answer_.data(), answer_.size(), MSG_NOSIGNAL);
  }
}

}  // namespace tenure::lease
