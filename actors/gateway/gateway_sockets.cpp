// Gateway: requests over WebSockets.
#include "actors/gateway/gateway.hpp"
#include "actors/gateway/replies.hpp"
#include "actors/gateway/traffic.hpp"
#include "actors/protocol/clocks.hpp"
#include "wire/fields.hpp"
#include "wire/msgpack.hpp"

namespace tenure::actors {
namespace {

constexpr std::size_t max_token_bytes = 8192;

}  // namespace

void Gateway::on_open(transport::ConnectionId connection) {
  sessions_.emplace(connection.value, std::make_shared<Session>(Session{connection}));
}

// What the client has sent still takes effect; only the answers are dropped.
void Gateway::on_close(transport::ConnectionId connection) {
  const auto node = sessions_.extract(connection.value);
  node.mapped()->open = false;
  if (node.mapped()->caller) sockets_.give_back(node.mapped()->holder);
  subscriptions_.close_all(*node.mapped());
  flush_soon();
}

void Gateway::on_frame(transport::ConnectionId connection, bool binary, std::string_view payload) {
  const std::shared_ptr<Session>& session = sessions_.at(connection.value);
  if (session->is_signed_out) return;
  if (!session->binary) session->binary = binary;
  if (binary && session->caller && !session->caller->user.empty() && !draining_) {
    if (std::optional<RequestHead> head = read_head(payload, setup_.config.limits)) {
      return on_frequent_frame(session, *std::move(head));
    }
  }
  Incoming request{.session = session, .caller = session->caller, .bytes = payload.size()};
  Status status;
  if (Result<Value> decoded = decode(payload, binary)) {
    request.input = *std::move(decoded);
    Fields fields(request.input);
    if (!fields.any("id").number()) fields.optional_text("id", setup_.config.limits.id_bytes);
    if (fields.status()) request.id = fields.any("id");
    request.op = fields.id("op", setup_.config.limits.id_bytes);
    status = fields.status();
  } else {
    status = decoded.error();
  }

  const auto asked_at = count_request(request.op);
  if (Status in_time = check_rate(*session, asked_at); !in_time) status = std::move(in_time);
  const std::optional<Answer> own = status ? serve_on_socket(request) : status.error();
  Relay::Done reply = expect_reply(session, request.op, request.id,
                                   request.input["quiet"] == Value(true), asked_at);
  own ? reply(*own) : serve(std::move(request), std::move(reply));
  flush_soon();
}

void Gateway::on_frequent_frame(const std::shared_ptr<Session>& session, RequestHead head) {
  const Operation& operation = *head.operation;
  const auto asked_at = count_request(operation.name);
  Status status = check_rate(*session, asked_at);
  if (status) status = check_may_send(*session);
  Relay::Done reply = expect_reply(session, operation.name, head.id, head.is_quiet, asked_at);
  if (!status) return reply(status.error());
  // No one waits for a quiet pose, so it goes with the next request or tick. Waking a worker for
  // each would cost several times what the pose does.
  const bool can_wait = head.is_quiet && head.id.is_null() && operation.kind == ActorKind::presence;
  if (!can_wait) flush_soon();
  const Millis deadline = std::chrono::duration_cast<Millis>(asked_at.time_since_epoch()) +
                          setup_.config.timing.request_timeout;
  start(session, {}, operation.mode, to_call(std::move(head), *session->caller), std::move(reply),
        deadline);
}

Relay::Done Gateway::expect_reply(const std::shared_ptr<Session>& session, std::string_view op,
                                  Value id, bool asks_for_quiet,
                                  metrics::Clock::time_point asked_at) {
  ++session->in_flight;
  // Frames acknowledge inputs and show poses, so a client may do without their replies. A quiet
  // sync has a result only if there is something to tell.
  const bool is_unwanted = id.is_null() && op == "input.send";
  const bool is_quiet = asks_for_quiet && id.is_null() && op == "presence.sync";
  return
      [this, session, is_unwanted, is_quiet, id = std::move(id), asked_at](const Answer& answer) {
        // An input may have waited for its tick, which says nothing of the node's health.
        if (!answer || !is_unwanted) count_answer(answer, asked_at);
        --session->in_flight;
        if (!session->open) return;
        if (answer && (is_unwanted || (is_quiet && Unpacker(*answer).null()))) return;
        setup_.server.send(session->connection, *session->binary,
                           reply_frame(id, answer, *session->binary));
      };
}

Status Gateway::check_rate(const Session& session, metrics::Clock::time_point asked_at) {
  if (session.caller && session.caller->admin) return {};
  return rates_.admit_socket(session.connection.value, asked_at);
}

Status Gateway::check_may_send(const Session& session) const {
  if (session.caller && session.caller->expires_at && session.has_expired(wall_now())) {
    return Error{Code::token_expired, "the token has expired; send hello with a fresh one"};
  }
  if (session.in_flight < setup_.config.limits.requests_in_flight) return {};
  return Error{Code::overloaded, "this connection has " + std::to_string(session.in_flight) +
                                     " requests in flight (limits.requests_in_flight)"};
}

std::optional<Answer> Gateway::serve_on_socket(const Incoming& request) {
  Session& session = *request.session;
  if (request.op == "hello") return to_answer(hello(session, request.input));
  if (request.op == "ping") return to_msgpack(Map{{"ready", probe("/readyz").ok()}});
  if (request.op == "unsubscribe") {
    if (request.input["sub"].is_null()) return Error{Code::bad_request, R"("sub" is missing)"};
    subscriptions_.close(session, request.input["sub"]);
    return to_msgpack(Map{});
  }
  const Status allowed = check_may_send(session);
  return allowed ? std::nullopt : std::optional<Answer>(allowed.error());
}

Result<Value> Gateway::hello(Session& session, const Value& request) {
  Fields fields(request);
  const std::optional<UserId> user = fields.optional_id("user", setup_.config.limits.id_bytes);
  const std::optional<std::string> token = fields.optional_text("token", max_token_bytes);
  if (const Status read = fields.status(); !read) return read.error();
  const Result<Caller> caller = setup_.sign_in.check(user, token, wall_now());
  if (!caller) return caller.error();
  if (session.caller && session.caller->user != caller->user) {
    return Error{Code::unauthenticated, "this connection is signed in as " +
                                            quote(session.caller->user) +
                                            "; open another one for another user"};
  }
  if (!session.caller) {
    session.holder = caller->admin ? privileged : holder_of(caller->user);
    if (!sockets_.has_share(session.holder, setup_.config.limits.connections)) {
      return Error{Code::overloaded,
                   "you have too many sockets here (limits.connections); close some"};
    }
    sockets_.take(session.holder);
  }
  session.caller = *caller;
  setup_.server.mark_signed_in(session.connection, session.holder);
  return welcome(caller->user);
}

}  // namespace tenure::actors
