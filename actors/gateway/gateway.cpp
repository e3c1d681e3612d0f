#include "actors/gateway/gateway.hpp"

#include "actors/admin/moves.hpp"
#include "actors/admin/node_metrics.hpp"
#include "actors/admin/status.hpp"
#include "actors/admin/stores/store_admin.hpp"
#include "actors/admin/verdict.hpp"
#include "actors/gateway/replies.hpp"
#include "actors/protocol/clocks.hpp"
#include "wire/json.hpp"
#include "wire/msgpack.hpp"
#include "wire/random.hpp"

namespace tenure::actors {
namespace {

// Starts the requests that waited for an admission, until one of them is an admission too.
void release_waiting(Client& client, const std::string& world) {
  auto queue = std::move(client.waiting.extract(world).mapped());
  for (; !queue.empty(); queue.pop_front()) {
    if (const auto again = client.waiting.find(world); again != client.waiting.end()) {
      return again->second.splice(again->second.end(), queue);
    }
    queue.front()();
  }
}

}  // namespace

Gateway::Gateway(GatewaySetup setup)
    : setup_(std::move(setup)),
      requester_(setup_.config, {setup_.node, random_bits()}, steady_now),
      flows_(setup_.config, requester_),
      subscriptions_(setup_.config, setup_.server, requester_) {}

Result<Value> Gateway::decode(std::string_view bytes, bool binary) const {
  const DecodeLimits limits{setup_.config.limits.frame_bytes, setup_.config.limits.nesting};
  Result<Value> request = binary ? from_msgpack(bytes, limits) : from_json(bytes, limits);
  if (!request || request->kind() == Value::Kind::map) return request;
  return Error{Code::bad_request,
               "a request must be a map, not " + std::string(describe(request->kind()))};
}

Map Gateway::welcome(const UserId& user) const {
  Array gateways;
  for (const ListedGateway& gateway : gateways_) {
    gateways.emplace_back(Map{{"node", gateway.node}, {"url", gateway.url.to_string()}});
  }
  return {{"user", user},
          {"node", setup_.node},
          {"gateways", std::move(gateways)},
          {"now", wall_now()}};
}

Result<Caller> Gateway::authorize(const Incoming& request, const Operation* operation) const {
  Caller caller = request.caller.value_or(Caller{});
  const bool for_admins = request.op.starts_with("admin.");
  caller.admin = caller.admin || (for_admins && setup_.open_admin);
  const bool is_public = operation != nullptr && operation->access == Operation::Access::anyone;
  if (!request.caller && !caller.admin && !is_public) {
    return Error{Code::unauthenticated,
                 request.client ? "send hello first"
                                : "say who you are, by the Authorization or X-Tenure-User header"};
  }
  if (for_admins && !caller.admin)
    return Error{Code::forbidden, "admin operations need the admin token"};
  return caller;
}

void Gateway::serve(Incoming request, Requester::Done done) {
  const Operation* operation = find_operation(request.op);
  const Result<Caller> caller = authorize(request, operation);
  if (!caller) return done(caller.error());
  if (request.op == "hello") return done(to_msgpack(welcome(caller->user)));
  if (request.op == "admin.metrics") return ask_for_metrics(request.input, requester_, done);
  if (is_store_admin(request.op))
    return run_store_admin(request.op, request.input, setup_.config, requester_, done);
  if (operation == nullptr) {
    if (!caller->admin)
      return done(Error{Code::unknown_op, "there is no operation " + quote(request.op)});
    if (is_move_operation(request.op))
      return run_move_operation(request.op, request.input, setup_, requester_.view(),
                                std::move(done));
    return done(to_answer(
        run_admin(request.op, request.input, setup_.config, setup_.node, requester_.view())));
  }
  if (operation->mode == Operation::Mode::subscription && !request.client) {
    return done(
        Error{Code::bad_request, request.op + " is a subscription; use a WebSocket at /v1/ws"});
  }
  Result<Call> call =
      to_call(*operation, std::move(request.input), request.bytes, *caller, setup_.config.limits);
  if (!call) return done(call.error());
  if (draining_)
    return done(Error{Code::unavailable, "this node is stopping; use another gateway"});
  if (!request.client) return flows_.run(*std::move(call), std::move(done));
  start(request.client, request.id, operation->mode, *std::move(call), std::move(done),
        steady_now() + setup_.config.timing.request_timeout);
}

void Gateway::wait_for_admission(const std::shared_ptr<Client>& client, const Value& id,
                                 Operation::Mode mode, Call call, Requester::Done done,
                                 Millis deadline) {
  if (!waiting_.has_room(holder_of(call), setup_.config.limits.held_bytes))
    return done(gateway_is_full());
  const bool subscribes = mode == Operation::Mode::subscription;
  if (subscribes) client->unopened.insert(to_json(id));
  auto& queue = client->waiting.at(call.actor.partition);
  waiting_.take(holder_of(call), call.weight);
  queue.emplace_back([=, this, next = std::move(call), reply = std::move(done)]() mutable {
    waiting_.give_back(holder_of(next), next.weight);
    if (subscribes && !client->unopened.extract(to_json(id))) return reply(to_msgpack(Map{}));
    if (steady_now() >= deadline) {
      return reply(Error{Code::unavailable,
                         "the request did not run: it waited too long behind a "
                         "create, join or leave of its world"});
    }
    start(client, id, mode, std::move(next), std::move(reply), deadline);
  });
}

void Gateway::start(const std::shared_ptr<Client>& client, const Value& id, Operation::Mode mode,
                    Call call, Requester::Done done, Millis deadline) {
  if (client->waiting.contains(call.actor.partition)) {
    wait_for_admission(client, id, mode, std::move(call), std::move(done), deadline);
  } else if (mode == Operation::Mode::subscription) {
    subscriptions_.open(client, id, std::move(call), std::move(done));
  } else if (mode == Operation::Mode::admission && call.actor.kind != ActorKind::lobby) {
    const std::string world = call.actor.partition;
    client->waiting.try_emplace(world);
    flows_.run(std::move(call), [client, world, reply = std::move(done)](const Answer& answer) {
      reply(answer);
      release_waiting(*client, world);
    });
  } else {
    flows_.run(std::move(call), std::move(done));
  }
}

void Gateway::receive(GatewayInput input) {
  std::visit([this](auto& message) { on(std::move(message)); }, input);
  flush();
  if (drained_ && requester_.is_idle()) std::exchange(drained_, {})();
}

void Gateway::on(const Replies& replies) {
  for (const Reply& reply : replies.replies) {
    const auto* push = std::get_if<Push>(&reply.outcome);
    if (reply.origin == requester_.origin())
      push != nullptr ? subscriptions_.receive(*push) : requester_.receive(reply);
  }
}

void Gateway::on(std::vector<Errand> errands) {
  for (Errand& errand : errands) {
    Receipt receipt{errand.sender, errand.call.actor.key()};
    requester_.submit(std::move(errand.call), [this, receipt](const Answer& answer) {
      receipts_.emplace_back(receipt).delivered = answer.ok();
    });
  }
}

void Gateway::on(ClusterView view) {
  if (view.membership != requester_.view().membership) {
    gateways_ = list_gateways(setup_.config, view);
    std::vector<config::Url> urls;
    urls.reserve(gateways_.size());
    for (const ListedGateway& gateway : gateways_) urls.push_back(gateway.url);
    setup_.server.set_gateways(urls);
  }
  note_handovers(view, requester_.view(), steady_now());
  subscriptions_.rerouted(requester_.set_view(std::move(view)));
}

void Gateway::on(Tick /*tick*/) {
  requester_.tick();
  flows_.tick();
  subscriptions_.tick(steady_now());
}

void Gateway::on(Drain drain) {
  draining_ = true;
  drained_ = std::move(drain.done);
}

// Frames that have arrived already are no longer the user's.
void Gateway::on(const SignOut& order) {
  constexpr std::uint16_t user_deleted = 4001;
  std::vector<std::shared_ptr<Client>> theirs;
  for (const auto& [number, client] : clients_) {
    const std::optional<Caller>& caller = client->caller;
    if (caller && caller->user == order.user && !caller->admin) theirs.push_back(client);
  }
  for (const std::shared_ptr<Client>& client : theirs) {
    client->is_signed_out = true;
    setup_.server.close(client->connection, user_deleted, "the user has been deleted");
  }
}

// Behind the other sockets that are ready, whose requests so travel in the same message.
void Gateway::flush_soon() {
  if (std::exchange(flush_posted_, true)) return;
  setup_.server.post([this] {
    flush_posted_ = false;
    flush();
  });
}

void Gateway::flush() {
  std::vector<Request> requests = requester_.take_requests();
  if (!requests.empty()) setup_.to_node(std::move(requests));
  if (!receipts_.empty()) setup_.to_node(std::exchange(receipts_, {}));
}

}  // namespace tenure::actors
