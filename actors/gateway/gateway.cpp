#include "actors/gateway/gateway.hpp"

#include "actors/gateway/admin.hpp"
#include "actors/gateway/operations.hpp"
#include "actors/gateway/replies.hpp"
#include "wire/fields.hpp"
#include "wire/json.hpp"
#include "wire/msgpack.hpp"
#include "wire/random.hpp"

namespace tenure::actors {
namespace {

constexpr std::string_view op_path = "/v1/";
constexpr std::size_t max_token_bytes = 8192;

Millis steady_now() {
  return std::chrono::duration_cast<Millis>(std::chrono::steady_clock::now().time_since_epoch());
}

transport::HttpResponse wrong_method(const transport::HttpRequest& request, const char* allowed) {
  transport::HttpResponse response =
      reply_response(Error{Code::bad_request, quote(request.path) + " takes " + allowed + ", not " +
                                                  quote(request.method)});
  response.status = 405;
  response.headers.emplace_back("Allow", allowed);
  return response;
}

}  // namespace

Gateway::Gateway(GatewaySetup setup)
    : setup_(std::move(setup)),
      relay_(setup_.config, {setup_.node, random_bits()},
             [this](const Origin& origin, const Answer& answer) { deliver(origin, answer); }) {}

void Gateway::on_request(transport::ConnectionId connection, transport::HttpRequest request) {
  transport::Server& server = setup_.server;
  const bool is_probe = request.path == "/healthz" || request.path == "/readyz";
  if (is_probe && request.method != "GET" && request.method != "HEAD") {
    return server.respond(connection, wrong_method(request, "GET"));
  }
  if (request.path.starts_with(op_path) && request.method != "POST") {
    return server.respond(connection, wrong_method(request, "POST"));
  }
  if (const std::optional<Answer> answer = serve_http({connection, true}, request)) {
    server.respond(connection, reply_response(*answer));
  }
}

std::optional<Answer> Gateway::serve_http(const Origin& origin,
                                          const transport::HttpRequest& request) {
  if (request.path == "/readyz" && (draining_ || !is_ready(relay_.view()))) {
    return Error{Code::unavailable,
                 draining_ ? "this node is stopping" : "a shard has no serving owner within reach"};
  }
  if (request.path == "/healthz" || request.path == "/readyz") {
    return to_msgpack(Map{{"node", setup_.node}});
  }
  if (!request.path.starts_with(op_path)) {
    return Error{Code::unknown_op, "nothing is at " + quote(request.path) +
                                       "; use POST /v1/<op>, or a WebSocket at /v1/ws"};
  }
  const Result<Caller> caller = caller_of(request);
  if (!caller) return caller.error();
  const bool is_blank = request.body.find_first_not_of(" \t\r\n") == std::string::npos;
  Result<Value> input = is_blank ? Map{} : decode(request.body, false);
  if (!input) return input.error();
  const std::string op = request.path.substr(op_path.size());
  if (op == "hello") return to_msgpack(Map{{"user", caller->user}, {"node", setup_.node}});
  return serve(origin, *caller, op, *std::move(input), request.body.size());
}

Result<Caller> Gateway::caller_of(const transport::HttpRequest& request) const {
  const Value headers = Map{{"X-Tenure-User", request.user.empty() ? Value() : request.user}};
  Fields fields(headers);
  const std::optional<UserId> user =
      fields.optional_id("X-Tenure-User", setup_.config.limits.id_bytes);
  if (const Status read = fields.status(); !read) return read.error();
  const Result<std::optional<std::string>> token = bearer_token(request.authorization);
  if (!token) return token.error();
  if (setup_.open_admin && request.path.starts_with("/v1/admin.")) return Caller{};
  return sign_in(setup_.config.auth, user, *token);
}

void Gateway::on_open(transport::ConnectionId connection) {
  sessions_.emplace(connection.value, Session{});
}

// What the client has sent still takes effect; only the answers are dropped.
void Gateway::on_close(transport::ConnectionId connection) {
  sessions_.erase(connection.value);
}

void Gateway::on_frame(transport::ConnectionId connection, bool binary, std::string_view payload) {
  Session& session = sessions_.at(connection.value);
  if (!session.binary) session.binary = binary;
  Origin origin{connection};
  Result<Value> request = decode(payload, binary);
  const std::optional<Answer> answer =
      request ? serve_frame(origin, session, *std::move(request), payload.size()) : request.error();
  if (answer) {
    setup_.server.send(connection, *session.binary,
                       reply_frame(origin.id, *answer, *session.binary));
  }
}

Result<Value> Gateway::decode(std::string_view bytes, bool binary) const {
  const DecodeLimits limits{setup_.config.limits.frame_bytes, setup_.config.limits.nesting};
  Result<Value> request = binary ? from_msgpack(bytes, limits) : from_json(bytes, limits);
  if (!request || request->kind() == Value::Kind::map) return request;
  return Error{Code::bad_request,
               "a request must be a map, not " + std::string(describe(request->kind()))};
}

std::optional<Answer> Gateway::serve_frame(Origin& origin, Session& session, Value request,
                                           std::size_t bytes) {
  const config::Limits& limits = setup_.config.limits;
  Fields fields(request);
  if (!fields.any("id").number()) fields.optional_text("id", limits.id_bytes);
  if (fields.status()) origin.id = fields.any("id");
  const std::string op = fields.id("op", limits.id_bytes);
  if (const Status read = fields.status(); !read) return read.error();

  if (op == "hello") return to_answer(hello(session, request));
  if (!session.caller) return Error{Code::unauthenticated, "send hello first"};
  if (session.in_flight >= limits.requests_in_flight) {
    return Error{Code::overloaded, "this connection has " + std::to_string(session.in_flight) +
                                       " requests in flight (limits.requests_in_flight)"};
  }
  ++session.in_flight;
  std::optional<Answer> answer = serve(origin, *session.caller, op, std::move(request), bytes);
  if (answer) --session.in_flight;
  return answer;
}

Result<Value> Gateway::hello(Session& session, const Value& request) const {
  Fields fields(request);
  const std::optional<UserId> user = fields.optional_id("user", setup_.config.limits.id_bytes);
  const std::optional<std::string> token = fields.optional_text("token", max_token_bytes);
  if (const Status read = fields.status(); !read) return read.error();
  const Result<Caller> caller = sign_in(setup_.config.auth, user, token);
  if (!caller) return caller.error();
  if (session.caller && session.caller->user != caller->user) {
    return Error{Code::unauthenticated, "this connection is signed in as " +
                                            quote(session.caller->user) +
                                            "; open another one for another user"};
  }
  session.caller = *caller;
  return Map{{"user", caller->user}, {"node", setup_.node}};
}

std::optional<Answer> Gateway::serve(const Origin& origin, const Caller& caller,
                                     const std::string& op, Value input, std::size_t bytes) {
  if (op.starts_with("admin.")) {
    if (!caller.admin && !setup_.open_admin) {
      return Error{Code::forbidden, "admin operations need the admin token"};
    }
    return to_answer(run_admin(op, input, setup_.config, setup_.node, relay_.view()));
  }
  Result<Call> call = to_call(op, std::move(input), bytes, caller, setup_.config.limits);
  if (!call) return call.error();
  if (draining_) return Error{Code::unavailable, "this node is stopping; use another gateway"};
  relay_.submit(*std::move(call), origin, steady_now());
  // Behind the other sockets that are ready, whose requests so travel in the same message.
  if (!std::exchange(flush_posted_, true)) {
    setup_.server.post([this] {
      flush_posted_ = false;
      flush();
    });
  }
  return std::nullopt;
}

void Gateway::deliver(const Origin& origin, const Answer& answer) {
  if (origin.http) return setup_.server.respond(origin.connection, reply_response(answer));
  const auto found = sessions_.find(origin.connection.value);
  if (found == sessions_.end()) return;
  Session& session = found->second;
  --session.in_flight;
  setup_.server.send(origin.connection, *session.binary,
                     reply_frame(origin.id, answer, *session.binary));
}

void Gateway::receive(GatewayInput input) {
  if (const auto* replies = std::get_if<std::vector<Reply>>(&input)) {
    for (const Reply& reply : *replies) relay_.receive(reply);
  } else if (auto* view = std::get_if<ClusterView>(&input)) {
    relay_.set_view(std::move(*view));
  } else if (auto* drain = std::get_if<Drain>(&input)) {
    draining_ = true;
    drained_ = std::move(drain->done);
  } else {
    relay_.tick(steady_now());
  }
  flush();
  if (drained_ && relay_.is_idle()) std::exchange(drained_, {})();
}

void Gateway::flush() {
  std::vector<Request> requests = relay_.take_requests();
  if (!requests.empty()) setup_.to_node(std::move(requests));
}

}  // namespace tenure::actors
