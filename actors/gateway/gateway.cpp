#include "actors/gateway/gateway.hpp"

#include "actors/admin/verdict.hpp"
#include "actors/gateway/http_front.hpp"
#include "actors/protocol/clocks.hpp"

namespace tenure::actors {

namespace {

metrics::Gauge& held_bytes_gauge =
    metrics::gauge("tenure_held_bytes", "Requests held until they are answered.");

}  // namespace

Gateway::Gateway(GatewaySetup setup)
    : setup_(std::move(setup)),
      requester_(setup_.config, setup_.origin, steady_now, setup_.budgets.held),
      flows_{setup_.config, setup_.kinds, requester_, std::bind_front(&Gateway::amend, this),
             setup_.budgets.creations},
      subscriptions_(setup_.config, setup_.server, requester_, setup_.budgets.subscriptions),
      intake_(setup_, flows_, subscriptions_),
      sockets_(setup_, intake_, subscriptions_),
      awaits_bans_(setup_.auth.bans.is_awaited()) {
  flows_.sign_in = &intake_.authenticator;
  if (awaits_bans_ && setup_.origin.loop == 0)
    ban_watch_.emplace(setup_.auth.bans, requester_, setup_.config.timing.request_timeout / 2);
}

void Gateway::on_request(transport::ConnectionId connection, transport::HttpRequest request) {
  serve_http(setup_, intake_, connection, std::move(request));
  flush_soon();
}

void Gateway::on_frame(transport::ConnectionId connection, bool binary, std::string_view payload) {
  if (sockets_.receive(connection, binary, payload)) flush_soon();
}

void Gateway::on_close(transport::ConnectionId connection) {
  sockets_.close(connection);
  flush_soon();
}

void Gateway::submit(Call call, Requester::Done done) {
  requester_.submit(std::move(call), std::move(done));
  flush_soon();
}

void Gateway::receive(GatewayInput input) {
  std::visit([this](auto& message) { on(std::move(message)); }, input);
  follow_bans();
  flush();
  if (drained_ && requester_.is_idle()) std::exchange(drained_, {})();
}

void Gateway::on(const Replies& replies) {
  for (const Reply& reply : replies.replies) {
    if (reply.origin.run != requester_.origin().run) continue;
    if (const auto* push = std::get_if<Push>(&reply.response)) {
      subscriptions_.receive(*push);
    } else {
      requester_.receive(reply);
    }
  }
}

void Gateway::on(ClusterView view) {
  if (view.membership != requester_.view().membership) {
    intake_.gateways = announced_gateways(setup_.config, view);
    std::vector<config::Url> urls;
    std::ranges::transform(list_gateways(setup_.config, view), std::back_inserter(urls),
                           &ListedGateway::url);
    setup_.server.set_gateways(urls);
  }
  note_handovers(view, requester_.view(), steady_now());
  subscriptions_.rerouted(requester_.set_view(std::move(view)));
}

void Gateway::on(Tick /*tick*/) {
  held_bytes_gauge.set(requester_.held_bytes());
  requester_.tick();
  flows_.tick();
  intake_.authenticator.tick();
  if (ban_watch_) ban_watch_->tick(steady_now());
  subscriptions_.tick(steady_now());
}

void Gateway::on(const SignOut& order) {
  sockets_.sign_out(order);
  if (!order.kick_reason) intake_.authenticator.forget(order.user);
}

void Gateway::follow_bans() {
  const BanList& bans = setup_.auth.bans;
  if (awaits_bans_ && !bans.is_awaited()) {
    awaits_bans_ = false;
    requester_.send_again([&](const Call& call) {
      return call.admin ? Status() : bans.check(call.user, wall_now());
    });
  }
  const std::uint64_t generation = bans.generation();
  if (std::exchange(seen_bans_, generation) != generation) sockets_.close_banned();
}

void Gateway::on(Drain drain) {
  intake_.is_draining = true;
  drained_ = std::move(drain.done);
}

void Gateway::amend(replication::Amendment amendment, std::function<void(Status)> done) const {
  // Moved out on the transport's thread, since it holds what only that thread may release.
  const auto reply = std::make_shared<std::function<void(Status)>>(std::move(done));
  const auto on_amended = [&server = setup_.server, reply](const auto& outcome) {
    server.post([reply, status = outcome ? Status() : outcome.error()] {
      std::exchange(*reply, {})(status);
    });
  };
  setup_.to_node(Amend{std::move(amendment), on_amended});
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
  // The requester keeps them, as it does in a failover.
  if (awaits_bans_) std::erase_if(requests, [](const Request& each) { return !each.call->admin; });
  if (!requests.empty()) setup_.to_node(std::move(requests));
}

}  // namespace tenure::actors
