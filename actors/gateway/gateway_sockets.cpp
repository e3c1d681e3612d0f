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
  clients_.emplace(connection.value, std::make_shared<Client>(Client{connection}));
}

// What the client has sent still takes effect; only the answers are dropped.
void Gateway::on_close(transport::ConnectionId connection) {
  const auto node = clients_.extract(connection.value);
  node.mapped()->open = false;
  if (node.mapped()->caller) sockets_.give_back(node.mapped()->holder);
  subscriptions_.close_all(*node.mapped());
  flush_soon();
}

void Gateway::on_frame(transport::ConnectionId connection, bool binary, std::string_view payload) {
  const std::shared_ptr<Client>& client = clients_.at(connection.value);
  if (client->is_signed_out) return;
  if (!client->binary) client->binary = binary;
  if (binary && client->caller && !client->caller->user.empty() && !draining_) {
    if (std::optional<RequestHead> head = read_head(payload, setup_.config.limits)) {
      return on_frequent_frame(client, *std::move(head));
    }
  }
  Incoming request{.client = client, .caller = client->caller, .bytes = payload.size()};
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
  if (Status in_time = check_rate(*client, asked_at); !in_time) status = std::move(in_time);
  const std::optional<Answer> own = status ? serve_on_socket(request) : status.error();
  Requester::Done reply =
      expect_reply(client, request.op, request.id, request.input["quiet"] == Value(true), asked_at);
  own ? reply(*own) : serve(std::move(request), std::move(reply));
  flush_soon();
}

void Gateway::on_frequent_frame(const std::shared_ptr<Client>& client, RequestHead head) {
  const Operation& operation = *head.operation;
  const auto asked_at = count_request(operation.name);
  Status status = check_rate(*client, asked_at);
  if (status) status = check_may_send(*client);
  Requester::Done reply = expect_reply(client, operation.name, head.id, head.is_quiet, asked_at);
  if (!status) return reply(status.error());
  // No one waits for a quiet pose, so it goes with the next request or tick. Waking a worker for
  // each would cost several times what the pose does.
  const bool can_wait = head.is_quiet && head.id.is_null() && operation.kind == ActorKind::presence;
  if (!can_wait) flush_soon();
  const Millis deadline = std::chrono::duration_cast<Millis>(asked_at.time_since_epoch()) +
                          setup_.config.timing.request_timeout;
  start(client, {}, operation.mode, to_call(std::move(head), *client->caller), std::move(reply),
        deadline);
}

Requester::Done Gateway::expect_reply(const std::shared_ptr<Client>& client, std::string_view op,
                                      Value id, bool asks_for_quiet,
                                      metrics::Clock::time_point asked_at) {
  ++client->in_flight;
  // Frames acknowledge inputs and show poses, so a client may do without their replies. A quiet
  // sync has a result only if there is something to tell.
  const bool is_unwanted = id.is_null() && op == "input.send";
  const bool is_quiet = asks_for_quiet && id.is_null() && op == "presence.sync";
  return [this, client, is_unwanted, is_quiet, id = std::move(id), asked_at](const Answer& answer) {
    // An input may have waited for its tick, which says nothing of the node's health.
    if (!answer || !is_unwanted) count_answer(answer, asked_at);
    --client->in_flight;
    if (!client->open) return;
    if (answer && (is_unwanted || (is_quiet && Unpacker(*answer).null()))) return;
    setup_.server.send(client->connection, *client->binary,
                       reply_frame(id, answer, *client->binary));
  };
}

Status Gateway::check_rate(const Client& client, metrics::Clock::time_point asked_at) {
  if (client.caller && client.caller->admin) return {};
  return rates_.admit_socket(client.connection.value, asked_at);
}

Status Gateway::check_may_send(const Client& client) const {
  if (client.caller && client.caller->expires_at && client.has_expired(wall_now())) {
    return Error{Code::token_expired, "the token has expired; send hello with a fresh one"};
  }
  if (client.in_flight < setup_.config.limits.requests_in_flight) return {};
  return Error{Code::overloaded, "this connection has " + std::to_string(client.in_flight) +
                                     " requests in flight (limits.requests_in_flight)"};
}

std::optional<Answer> Gateway::serve_on_socket(const Incoming& request) {
  Client& client = *request.client;
  if (request.op == "hello") return to_answer(hello(client, request.input));
  if (request.op == "ping") return to_msgpack(Map{{"ready", probe("/readyz").ok()}});
  if (request.op == "unsubscribe") {
    if (request.input["sub"].is_null()) return Error{Code::bad_request, R"("sub" is missing)"};
    subscriptions_.close(client, request.input["sub"]);
    return to_msgpack(Map{});
  }
  const Status allowed = check_may_send(client);
  return allowed ? std::nullopt : std::optional<Answer>(allowed.error());
}

Result<Value> Gateway::hello(Client& client, const Value& request) {
  Fields fields(request);
  const std::optional<UserId> user = fields.optional_id("user", setup_.config.limits.id_bytes);
  const std::optional<std::string> token = fields.optional_text("token", max_token_bytes);
  if (const Status read = fields.status(); !read) return read.error();
  const Result<Caller> caller = setup_.sign_in.check(user, token, wall_now());
  if (!caller) return caller.error();
  if (client.caller && client.caller->user != caller->user) {
    return Error{Code::unauthenticated, "this connection is signed in as " +
                                            quote(client.caller->user) +
                                            "; open another one for another user"};
  }
  if (!client.caller) {
    client.holder = caller->admin ? privileged : holder_of(caller->user);
    if (!sockets_.has_share(client.holder, setup_.config.limits.connections)) {
      return Error{Code::overloaded,
                   "you have too many sockets here (limits.connections); close some"};
    }
    sockets_.take(client.holder);
  }
  client.caller = *caller;
  setup_.server.mark_signed_in(client.connection, client.holder);
  return welcome(caller->user);
}

}  // namespace tenure::actors
