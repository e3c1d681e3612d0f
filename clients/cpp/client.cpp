#include "clients/cpp/client.hpp"

#include "wire/json.hpp"
#include "wire/msgpack.hpp"
#include "wire/text.hpp"

namespace tenure::client {
namespace {

constexpr std::size_t most_kept = 65536;

std::string text_of(const Value& value) {
  const auto* text = value.get_if<std::string>();
  return text != nullptr ? *text : std::string();
}

}  // namespace

Result<Value> result_of(const Value& reply) {
  if (reply["ok"] == Value(true)) return reply["result"];
  const Value& error = reply["error"];
  if (error.is_null()) return Error{Code::internal, "not a reply: " + quote(to_json(reply))};
  return Error{code_named(text_of(error["code"])).value_or(Code::internal),
               text_of(error["message"]), text_of(error["reason"])};
}

Result<Value> post(const Url& url, const Identity& identity, std::string_view op, const Map& fields,
                   Millis timeout) {
  if (op.empty() || op.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._") != op.npos) {
    return Error{Code::unknown_op, quote(op) + " is not an operation; they look like world.get"};
  }
  Headers headers;
  if (!identity.user.empty()) headers.emplace_back("X-Tenure-User", identity.user);
  if (!identity.token.empty()) headers.emplace_back("Authorization", "Bearer " + identity.token);
  const auto answer = http_post(url, "/v1/" + std::string(op), to_json(fields), headers, timeout);
  if (!answer) return answer.error();
  auto reply = from_json(answer->body, trusted_limits);
  if (reply && (*reply)["ok"].kind() == Value::Kind::boolean) return reply;
  return Error{Code::unavailable, url.authority() + " is not a Tenure gateway: it answered " +
                                      std::to_string(answer->status) + " " + quote(answer->body)};
}

Result<Client> Client::connect(const Url& url, const Identity& identity, Encoding encoding) {
  auto socket = WebSocket::connect(url);
  if (!socket) return socket.error();
  Client client(*std::move(socket), encoding);
  Map hello;
  if (!identity.user.empty()) hello["user"] = identity.user;
  if (!identity.token.empty()) hello["token"] = identity.token;
  if (const auto greeted = client.call("hello", std::move(hello)); !greeted) return greeted.error();
  return client;
}

Result<Value> Client::call(std::string_view op, Map fields, Millis timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  const auto id = send(op, std::move(fields), timeout);
  if (!id) return id.error();
  while (kept_.size() < most_kept) {
    auto message = read(std::chrono::ceil<Millis>(deadline - std::chrono::steady_clock::now()));
    if (!message) return message;
    if ((*message)["id"] == Value(*id)) return result_of(*message);
    kept_.push_back(*std::move(message));
  }
  return Error{Code::overloaded,
               std::to_string(most_kept) + " messages are waiting; take them with receive()"};
}

Result<std::int64_t> Client::send(std::string_view op, Map fields, Millis timeout) {
  fields["id"] = ++last_id_;
  fields["op"] = op;
  const Value request(std::move(fields));
  const bool binary = encoding_ == Encoding::msgpack;
  const Status sent =
      socket_.send({binary, binary ? to_msgpack(request) : to_json(request)}, timeout);
  if (!sent) return sent.error();
  return last_id_;
}

Result<Value> Client::receive(Millis timeout) {
  if (kept_.empty()) return read(timeout);
  Value message = std::move(kept_.front());
  kept_.pop_front();
  return message;
}

Result<Value> Client::read(Millis timeout) {
  const auto frame = socket_.receive(timeout);
  if (!frame) return frame.error();
  return frame->binary ? from_msgpack(frame->payload, trusted_limits)
                       : from_json(frame->payload, trusted_limits);
}

}  // namespace tenure::client
