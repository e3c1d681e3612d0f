#include "tests/cluster/games/receiver.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>
#include <array>
#include <sstream>
#include <stdexcept>

#include "tests/support/sandbox.hpp"

namespace tenure::testing {

Receiver::Receiver()
    : port_(free_port()), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const int on = 1;
  setsockopt(listener_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  const sockaddr_in address{AF_INET, htons(port_), {htonl(INADDR_LOOPBACK)}};
  if (bind(listener_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener_, SOMAXCONN) != 0) {
    throw std::runtime_error("the receiver cannot listen");
  }
  thread_ = std::thread([this] { serve(); });
}

Receiver::~Receiver() {
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
}

std::vector<Receiver::Post> Receiver::posts() const {
  const std::scoped_lock lock(mutex_);
  return posts_;
}

void Receiver::serve() {
  std::vector<int> hung;
  for (int connection = 0;
       (connection = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    take(connection) ? hung.push_back(connection) : void(close(connection));
  }
  for (const int connection : hung) close(connection);
}

bool Receiver::take(int connection) {
  std::string bytes;
  const auto read_more = [&] {
    std::array<char, 4096> buffer{};
    const ssize_t size = recv(connection, buffer.data(), buffer.size(), 0);
    if (size > 0) bytes.append(buffer.data(), static_cast<std::size_t>(size));
    return size > 0;
  };
  while (bytes.find("\r\n\r\n") == std::string::npos) {
    if (!read_more()) return false;
  }
  const std::size_t body_at = bytes.find("\r\n\r\n") + 4;
  Post post;
  std::istringstream head(bytes.substr(0, body_at));
  for (std::string line; std::getline(head, line, '\r') && head.ignore();) {
    const std::size_t colon = line.find(": ");
    if (colon != std::string::npos) post.headers[line.substr(0, colon)] = line.substr(colon + 2);
  }
  while (bytes.size() < body_at + std::stoul(post.headers.at("Content-Length"))) {
    if (!read_more()) return false;
  }
  post.body = bytes.substr(body_at);
  const int status = post.status = status_;
  {
    const std::scoped_lock lock(mutex_);
    posts_.push_back(std::move(post));
  }
  if (status == hang) return true;
  const std::string answer =
      "HTTP/1.1 " + std::to_string(status) + " X\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
  send(connection, answer.data(), answer.size(), MSG_NOSIGNAL);
  return false;
}

}  // namespace tenure::testing
