#include "actors/links/peer_socket.hpp"

#include <netdb.h>
#include <netinet/tcp.h>
#include <array>

namespace tenure::actors {

PeerSocket::PeerSocket(Socket socket) : socket_(std::move(socket)) {
  const int on = 1;
  setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

std::string PeerSocket::address() const {
  Endpoint other{.size = sizeof(sockaddr_storage)};
  auto* raw = reinterpret_cast<sockaddr*>(&other.address);
  std::array<char, NI_MAXHOST> host{};
  const bool is_known =
      getpeername(socket_.get(), raw, &other.size) == 0 &&
      getnameinfo(raw, other.size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST) == 0;
  return is_known ? host.data() : "an unknown address";
}

void PeerSocket::write(std::string bytes) {
  if (sent_ > unsent_.size() / 2) unsent_.erase(0, std::exchange(sent_, 0));
  if (unsent_.empty()) {
    unsent_ = std::move(bytes);
  } else {
    unsent_ += bytes;
  }
  while (sent_ < unsent_.size()) {
    const ssize_t count =
        send(socket_.get(), unsent_.data() + sent_, unsent_.size() - sent_, MSG_NOSIGNAL);
    if (count <= 0) return;
    sent_ += static_cast<std::size_t>(count);
  }
  std::string().swap(unsent_);
  sent_ = 0;
}

std::optional<std::string_view> PeerSocket::read() const {
  thread_local std::string landing(most_read, '\0');
  const ssize_t count = recv(socket_.get(), landing.data(), landing.size(), 0);
  if (count > 0) return std::string_view(landing.data(), static_cast<std::size_t>(count));
  if (count < 0 && errno == EAGAIN) return std::string_view();
  return std::nullopt;
}

}  // namespace tenure::actors
