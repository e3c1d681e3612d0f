// Tenure's protocol, over a WebSocket or HTTP. Calls block, and a Client is for one thread at a
// time. After `unavailable` or `timeout` the outcome of a write is unknown.
#pragma once

#include <deque>

#include "clients/cpp/connection.hpp"
#include "wire/value.hpp"

namespace tenure::client {

enum class Encoding { json, msgpack };

// An empty field is not sent.
struct Identity {
  UserId user;
  std::string token;
};

// The `result` of a reply, or its `error`.
Result<Value> result_of(const Value& reply);

// Sends one operation by HTTP. Gives the whole reply, whether or not it is `ok`.
Result<Value> post(const Url& url, const Identity& identity, std::string_view op, const Map& fields,
                   Millis timeout = default_timeout);

class Client {
 public:
  // Connects and says `hello`.
  static Result<Client> connect(const Url& url, const Identity& identity,
                                Encoding encoding = Encoding::json);
  // Says nothing yet.
  Client(WebSocket socket, Encoding encoding) : socket_(std::move(socket)), encoding_(encoding) {}

  // Sends a request and waits for its result. Other messages are kept for `receive`.
  Result<Value> call(std::string_view op, Map fields = {}, Millis timeout = default_timeout);

  // Sends a request without waiting for the reply, and gives its id.
  Result<std::int64_t> send(std::string_view op, Map fields = {}, Millis timeout = default_timeout);
  // The next reply or push, whole. After a `timeout` the connection is still good.
  Result<Value> receive(Millis timeout = default_timeout);

  WebSocket& socket() { return socket_; }

 private:
  Result<Value> read(Millis timeout);

  WebSocket socket_;
  Encoding encoding_;
  std::int64_t last_id_ = 0;
  std::deque<Value> kept_;
};

}  // namespace tenure::client
