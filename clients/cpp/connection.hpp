// Blocking HTTP requests and WebSocket frames, with deadlines. An object is for one thread at a
// time. A missed deadline is `timeout`, and any other failure of the network is `unavailable`.
#pragma once

#include <memory>
#include <vector>

#include "clients/cpp/url.hpp"
#include "wire/ids.hpp"

namespace tenure::client {

// Longer than a gateway holds a request by default, so that its own answer comes first.
inline constexpr Millis default_timeout{30000};
// The largest frame or body that is read.
inline constexpr std::size_t reply_bytes_limit = std::size_t{256} << 20;

using Headers = std::vector<std::pair<std::string, std::string>>;

struct HttpReply {
  int status = 0;
  std::string content_type;
  std::string body;
};

// Each request has a connection of its own.
Result<HttpReply> http_get(const Url& url, std::string_view path, const Headers& headers = {},
                           Millis timeout = default_timeout);
Result<HttpReply> http_post(const Url& url, std::string_view path, std::string body,
                            const Headers& headers = {}, Millis timeout = default_timeout);

struct Frame {
  bool binary = false;
  std::string payload;

  bool operator==(const Frame&) const = default;
};

struct CloseReason {
  // 1006 if the connection ended with no close frame.
  std::uint16_t code = 0;
  std::string text;
};

// It answers pings only inside `receive`, so a gateway closes one that is left alone for long.
class WebSocket {
 public:
  static Result<WebSocket> connect(const Url& url, Millis timeout = default_timeout);
  WebSocket(WebSocket&& other) noexcept;
  WebSocket& operator=(WebSocket&& other) noexcept;
  // Drops the connection, with no close frame.
  ~WebSocket();

  // A failure ends the connection.
  Status send(const Frame& frame, Millis timeout = default_timeout);
  // After a `timeout` the connection is still good.
  Result<Frame> receive(Millis timeout = default_timeout);
  // Sends a close frame, and waits for the gateway's.
  Status close(Millis timeout = default_timeout);
  // Set once `receive` has met the end of the connection.
  const std::optional<CloseReason>& close_reason() const;

 private:
  struct State;
  explicit WebSocket(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace tenure::client
