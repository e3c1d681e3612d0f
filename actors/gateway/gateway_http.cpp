// Gateway: requests over HTTP.
#include "actors/gateway/gateway.hpp"
#include "actors/gateway/replies.hpp"
#include "actors/gateway/traffic.hpp"
#include "actors/protocol/clocks.hpp"
#include "wire/fields.hpp"
#include "wire/msgpack.hpp"

namespace tenure::actors {
namespace {

constexpr std::string_view op_path = "/v1/";

}  // namespace

void Gateway::on_request(transport::ConnectionId connection, transport::HttpRequest request) {
  const auto respond = [this, connection](const Answer& answer) {
    setup_.server.respond(connection, reply_response(answer));
  };
  if (request.path == "/healthz" || request.path == "/readyz") {
    if (request.method == "GET") return respond(probe(request.path));
    return setup_.server.respond(connection, wrong_method(request, "GET"));
  }
  if (!request.path.starts_with(op_path)) {
    return respond(Error{Code::unknown_op, "nothing is at " + quote(request.path) +
                                               "; use POST /v1/<op>, or a WebSocket at /v1/ws"});
  }
  if (request.method != "POST")
    return setup_.server.respond(connection, wrong_method(request, "POST"));
  const auto asked_at = count_request(std::string_view(request.path).substr(op_path.size()));
  const auto reply = [respond, asked_at](const Answer& answer) {
    count_answer(answer, asked_at);
    respond(answer);
  };
  Result<Incoming> incoming = read_http(request);
  if (!incoming || !incoming->caller || !incoming->caller->admin) {
    const Status in_time = rates_.admit_address(request.address, asked_at);
    if (!in_time) return reply(in_time.error());
  }
  if (!incoming) return reply(incoming.error());
  const bool is_blank = request.body.find_first_not_of(" \t\r\n") == std::string::npos;
  Result<Value> input = is_blank ? Map{} : decode(request.body, false);
  if (!input) return reply(input.error());
  incoming->input = *std::move(input);
  serve(*std::move(incoming), reply);
  flush_soon();
}

Answer Gateway::probe(std::string_view path) const {
  if (path == "/healthz" || (!draining_ && is_ready(requester_.view()))) {
    return to_msgpack(Map{{"node", setup_.node}});
  }
  return Error{Code::unavailable,
               draining_ ? "this node is stopping" : "a shard has no serving owner within reach"};
}

Result<Gateway::Incoming> Gateway::read_http(const transport::HttpRequest& request) const {
  Incoming incoming{.op = request.path.substr(op_path.size()), .bytes = request.body.size()};
  const Value headers = Map{{"X-Tenure-User", request.user.empty() ? Value() : request.user}};
  Fields fields(headers);
  const auto user = fields.optional_id("X-Tenure-User", setup_.config.limits.id_bytes);
  if (const Status read = fields.status(); !read) return read.error();
  const Result<std::optional<std::string>> token = bearer_token(request.authorization);
  if (!token) return token.error();
  if (user || *token) {
    const Result<Caller> caller = setup_.sign_in.check(user, *token, wall_now());
    if (!caller) return caller.error();
    incoming.caller = *caller;
  }
  return incoming;
}

}  // namespace tenure::actors
